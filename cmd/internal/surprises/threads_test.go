package surprises

import (
	"reflect"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/hub"
)

// heard are the comments of the card's open job.
func (w *world) heard() []job.Comment {
	w.Helper()
	w.poll(3)
	open := must(w.db.LoadCard(w.Context(), w.card().Key)).Job
	if open == nil {
		w.Fatalf("there is no job, and the card says %q", said(w.card()))
	}
	return open.Order.Feedback.Comments
}

func (w *world) change(files hub.Files) {
	w.head = must(w.maintainer.Push(repo, board.Key{Number: w.issue}.Branch(), "Change", files))
}

func TestACommentComesWithItsLinesAndItsCode(t *testing.T) {
	w := newWorld(t, byHand, hub.Files{"old.txt": "keep\ngone\n"})
	w.propose()
	w.change(hub.Files{"old.txt": "keep\n", "new.txt": "1\n2\n3\n4\n5\n6\n7\n8\n"})
	check(w.maintainer.Review(repo, w.pull, "",
		hub.LineComment{Path: "new.txt", StartLine: 5, Line: 6, Body: "```suggestion\r\n<five>\r\n```"},
		hub.LineComment{Path: "new.txt", StartLine: 1, Line: 2, Body: "Outdated."},
		hub.LineComment{Path: "old.txt", Line: 2, Side: hub.Left, Body: "Keep this."},
		hub.LineComment{Path: "new.txt", Body: "Move the file."},
	))
	w.change(hub.Files{"new.txt": "zero\none\ntwo\n3\n4\n5\n6\n7\n8\n"})

	heard := w.heard()
	var places []job.DiffPlace
	for _, comment := range heard {
		places = append(places, comment.DiffPlace)
	}
	want := []job.DiffPlace{
		{Path: "new.txt", StartLine: 6, Line: 7, Code: "+2\n+3\n+4\n+5\n+6"},
		{Path: "new.txt", StartLine: 1, Line: 2, Outdated: true, Code: "+1\n+2"},
		{Path: "old.txt", Line: 2, OnBase: true, Code: " keep\n-gone"},
		{Path: "new.txt", Outdated: true},
	}
	if !reflect.DeepEqual(places, want) || heard[0].Body != "```suggestion\n<five>\n```" {
		t.Fatalf("the round hears %+v", heard)
	}

	check(w.maintainer.EditReviewComment(repo, must(w.maintainer.ReviewComments(repo, w.pull))[2].GetID(), "Keep both."))
	if edited := w.heard()[2]; edited.Body != "Keep both." || edited.ID == heard[2].ID {
		t.Errorf("after an edit, it hears %+v", edited)
	}
}

func TestTheWaitForAReviewerStartsWhenACommentIsPublished(t *testing.T) {
	w := newWorld(t, byHand)
	w.propose()
	w.hub.SetQuirks(hub.Quirks{DraftTime: time.Hour})
	check(w.maintainer.Review(repo, w.pull, "", hub.LineComment{Path: "notes1.md", Line: 1, Body: "Say more."}))
	w.poll(1)
	if says := said(w.card()); says != "Waiting a minute for `maintainer` to finish commenting. Submitting a review starts the round at once." {
		t.Errorf("the card says %q", says)
	}
	w.expectHeld("runner")
}

func TestAThreadIsResolvedUnderEitherKindOfRule(t *testing.T) {
	for name, classic := range map[string]bool{"ruleset": false, "classic": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, autoMerge)
			check(w.hub.SetRules(repo, "main", hub.Rules{ResolveThreads: true, Classic: classic}))
			w.propose()
			check(w.maintainer.Review(repo, w.pull, "", hub.LineComment{Path: "notes1.md", Line: 1, Body: "Nice!"}))
			w.green()
			w.poll(1)
			w.expectMerged()
		})
	}
}

func TestCopilotIsAwaitedAndHeardUnderItsEverydayName(t *testing.T) {
	w := newWorld(t, autoMerge+"trust: {reviewers: [Copilot]}\n")
	copilot := w.hub.AsBot("copilot-pull-request-reviewer")
	w.propose()
	check(copilot.Request(repo, w.pull))
	w.green()
	w.expectHeld("for the review of")
	check(copilot.Review(repo, w.pull, "COMMENT", "It adds notes.", hub.LineComment{Path: "notes1.md", Line: 1, Body: "They are empty."}))
	check(copilot.Reply(repo, w.pull, must(w.maintainer.ReviewComments(repo, w.pull))[0].GetID(), "Quite empty."))
	if heard := w.heard(); len(heard) != 1 || heard[0].Body != "They are empty." || !heard[0].Advisory {
		t.Fatalf("the round hears %+v", heard)
	}
	check(w.maintainer.ResolveThreads(repo, w.pull))
	w.expectMerged()
}
