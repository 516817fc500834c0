package prompt

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
)

func TestACommentIsShownAsItsAuthorSawIt(t *testing.T) {
	at := job.DiffPlace{Path: "a.go", StartLine: 2, Line: 3, Outdated: true, Code: " one\n+two\n+three"}
	text := Task{Order: job.Order{Kind: job.Fix, Feedback: job.Feedback{Comments: []job.Comment{
		{
			ID: "1", Author: "ada", Body: "No, this:\n```suggestion\nlimit\n```", DiffPlace: at,
			Before: []job.Turn{{Author: "ada", Body: "Rename it."}, {Ours: true, Body: "Done."}, {}},
		},
		{ID: "2", Author: "bob", Body: "Agreed.", DiffPlace: job.DiffPlace{Path: "a.go", Line: 3}, Follows: "1"},
		{ID: "3", Author: "bot[bot]", Body: "Split it.", DiffPlace: job.DiffPlace{Path: "b.go"}, Advisory: true},
	}}}}.Fix()
	for _, part := range []string{
		"where it differs from the issue, it holds", "c1 by ada on a.go:2-3", "has changed since", ">  one\n> +two\n> +three", "ada wrote:\n\n> Rename it.", "you replied:\n\n> Done.", "not shown to you",
		"> No, this:", "in place of those lines", "c2 by bob", "follows c1", "c3 by bot[bot] on b.go\n", "whole file", "reviewing bot", "`- c1: no reply`",
	} {
		var found bool
		if _, text, found = strings.Cut(text, part); !found {
			t.Fatalf("%q is missing, or out of its order", part)
		}
	}
}

func TestARepliesOutcomeIsReadAsModelsWriteIt(t *testing.T) {
	for row, want := range map[string]job.Reply{
		"done — Renamed it.":        {Outcome: job.CommentDone, Text: "Renamed it."},
		"Done.":                     {Outcome: job.CommentDone, Text: "Done."},
		"**Answered:** It is fast.": {Outcome: job.CommentAnswered, Text: "It is fast."},
		"answered—`a` is fast.":     {Outcome: job.CommentAnswered, Text: "`a` is fast."},
		"**declined** - It leaks.":  {Outcome: job.CommentDeclined, Text: "It leaks."},
		"Declined because it leaks": {Outcome: job.CommentDeclined, Text: "because it leaks"},
		"No reply needed (thanks)":  {Outcome: job.CommentIsTalk},
		"`no reply`":                {Outcome: job.CommentIsTalk},
		"Done in part only.":        {Text: "Done in part only."},
		"No reply is sent by it.":   {Text: "No reply is sent by it."},
	} {
		got := ReadReplies(nil, []job.Comment{{MayBeTalk: true}}, []string{"## Replies\n- c1: " + row})
		if len(got) != 1 || got[0] != want {
			t.Errorf("%q is read as %+v", row, got)
		}
	}
	for _, row := range []string{"no reply", "declined"} {
		if got := ReadReplies(nil, []job.Comment{{}}, []string{"- c1: " + row}); got != nil {
			t.Errorf("a command is put off with %+v", got)
		}
	}
}
