package landing

import (
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
)

const (
	// maxTurnsBytes bounds a run of comments that are shown only as background.
	maxTurnsBytes = 2*MaxCommentBytes + 1000
	maxCodeBytes  = 6000
	maxCodeLine   = 400
	// leadingLines are shown above those that a comment is about, as GitHub shows them.
	leadingLines = 3
)

// A comment on the diff is named with its thread, so that a result is enough to reply by.
const threadSeparator = " "

func inThread(thread forge.NodeID, comment forge.ThreadComment) job.CommentID {
	return wordingID(string(thread)+threadSeparator+string(comment.ID), comment.Writing)
}

// threadOf is empty for a comment that is not on the diff.
func threadOf(id job.CommentID) forge.NodeID {
	thread, _, threaded := strings.Cut(string(id), threadSeparator)
	if !threaded {
		return ""
	}
	return forge.NodeID(thread)
}

// threadWords are a thread's unheard comments, with all else that may be shown of it between them.
func (in view) threadWords(s State, thread forge.Thread) []word {
	unheard := in.unheardIn(s, thread)
	if len(unheard) == 0 {
		return nil
	}
	var words []word
	var turns []job.Turn
	strangerSpoke := false
	for i, comment := range thread.Comments {
		voice := in.voiceOf(comment.Writing)
		// A bot answers anyone, so a stranger could put words in its mouth.
		if voice == stranger || voice == advisory && strangerSpoke {
			strangerSpoke = true
			turns = append(turns, job.Turn{})
			continue
		}
		body := threadText(comment.Body, voice)
		switch {
		case body == "":
		case slices.Contains(unheard, i):
			said := wordOf(inThread(thread.ID, comment), comment.Writing)
			said.Body = body
			said.Advisory = voice == advisory
			said.DiffPlace = placeOf(thread)
			said.Before = fitTurns(turns)
			if len(words) > 0 {
				said.Follows = words[len(words)-1].ID
				said.Code = ""
			}
			words = append(words, said)
			turns = nil
		default:
			turns = append(turns, job.Turn{Author: string(comment.By), Body: body, Ours: voice == ours, Advisory: voice == advisory})
		}
	}
	if len(words) > 0 {
		words[len(words)-1].After = fitTurns(turns)
	}
	return words
}

// unheardIn gives the indexes of the comments that call for a round.
func (in view) unheardIn(s State, thread forge.Thread) (indexes []int) {
	known := s.Threads[thread.ID]
	for i, comment := range thread.Comments {
		withdrawn := thread.Resolved && !lastWritten(comment.Writing).After(known.ClosedUpTo)
		if withdrawn || slices.Contains(s.AnsweredComments, inThread(thread.ID, comment)) || onlyThanks(thread, i) {
			continue
		}
		// A bot is heard where it starts a thread. To answer its replies could go on for ever.
		if voice := in.voiceOf(comment.Writing); voice == trusted || voice == advisory && i == 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func threadText(body string, voice voice) string {
	if voice == advisory {
		return botComment(body)
	}
	return visibleText(body)
}

// fitTurns keeps the first and the newest. One empty turn stands for each run that is left out.
func fitTurns(turns []job.Turn) []job.Turn {
	if len(turns) == 0 {
		return nil
	}
	size := len(turns[0].Body)
	for i := len(turns) - 1; i > 0; i-- {
		size += len(turns[i].Author) + len(turns[i].Body)
		if size > maxTurnsBytes {
			turns[i] = job.Turn{}
		}
	}
	return slices.CompactFunc(turns, func(a, b job.Turn) bool { return a.Body == "" && b.Body == "" })
}

func placeOf(thread forge.Thread) job.DiffPlace {
	place := job.DiffPlace{Path: thread.Path, Line: thread.Line, Outdated: thread.Outdated, OnBase: thread.OnBase, Code: codeOf(thread)}
	if thread.StartLine < thread.Line {
		place.StartLine = thread.StartLine
	}
	return place
}

// codeOf is the end of the thread's hunk, which for a new file starts at its first line.
func codeOf(thread forge.Thread) string {
	_, hunk, _ := strings.Cut(spec.Printable(thread.Hunk), "\n")
	otherSide := "-"
	if thread.OnBase {
		otherSide = "+"
	}
	wanted := thread.Line - thread.StartLine + 1 + leadingLines
	var rows []string
	size := 0
	for _, row := range slices.Backward(strings.Split(hunk, "\n")) {
		row = markdown.Cut(row, maxCodeLine)
		size += len(row) + 1
		if wanted == 0 || size > maxCodeBytes {
			break
		}
		rows = append(rows, row)
		if !strings.HasPrefix(row, otherSide) {
			wanted--
		}
	}
	slices.Reverse(rows)
	return strings.Join(rows, "\n")
}
