package board_test

import (
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/job"
)

func TestAnApprovalIsOfWhatWasSeen(t *testing.T) {
	backlog := func(b *bench) { b.Open(outsider, "Add a.txt", "We need a.txt.", "backlog") }
	edit := func(b *bench) { b.Edit(outsider, 1, poison) }
	draft := func(b *bench, file string) {
		b.say("/drover refine")
		b.finish(1, job.Result{Draft: &job.Draft{Spec: "Add it.", Criteria: []string{"It shall be there."}, Files: []job.File{{Path: file, New: true}}}})
	}
	outline := func(b *bench, summary string) {
		result := b.outlined(summary)
		result.Outline.Objections = []string{"It is too much."}
		b.finish(1, result)
	}
	child := func(b *bench) {
		b.Issues[b.Open(maintainer, "A part", boardtest.Text("a.txt"), "backlog")].Parent = 1
	}
	for name, c := range map[string]struct {
		verb           board.Verb
		before, change func(*bench)
	}{
		"the body":   {board.VerbReady, backlog, edit},
		"the title":  {board.VerbReady, backlog, func(b *bench) { b.Issues[1].Title = poison }},
		"for refine": {board.VerbRefine, backlog, edit},
		"after a void approval": {board.VerbReady, func(b *bench) {
			b.file()
			b.settle()
			b.wait(time.Second)
			b.Edit(outsider, 1, "Harmless.")
		}, edit},
		"a draft": {board.VerbApprove, func(b *bench) { backlog(b); draft(b, "a.txt") }, func(b *bench) { draft(b, "b.txt") }},
		"a deliverable": {board.VerbApprove, func(b *bench) {
			b.file("task")
			b.finish(1, job.Result{Deliverable: "One."})
		}, func(b *bench) {
			b.say("/drover reject No.")
			b.finish(1, job.Result{Deliverable: "Two."})
		}},
		"an outline": {board.VerbApprove, func(b *bench) {
			b.Open(maintainer, "An idea", "We need much.", "plan")
			outline(b, "One.")
		}, func(b *bench) {
			b.say("/drover reject No.")
			outline(b, "Two.")
		}},
		"sub-issues": {board.VerbApprove, func(b *bench) {
			b.Open(maintainer, "An epic", "All of it.", "epic", "backlog")
			child(b)
		}, child},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, "")
			c.before(b)
			b.settle()
			answerTo := func(revision board.Revision) string {
				b.wait(5 * time.Second)
				request := b.press(c.verb, "")
				request.Revision = revision
				b.send(request)
				b.settle()
				return b.answers[request.Key]
			}
			seen := b.cards[1].Revision()
			b.wait(5 * time.Second)
			c.change(b)
			if answer := answerTo(seen); !strings.Contains(answer, "has changed") {
				t.Fatalf("the answer to an approval of what is gone is %q", answer)
			}
			same(t, "the text that is shown", b.cards[1].Text(), b.Issues[1].Body)
			same(t, "the answer to an approval of what is there", answerTo(b.cards[1].Revision()), "")
		})
	}
}

// outlined is the result of a plan with two features.
func (b *bench) outlined(summary string) job.Result {
	heading := job.Heading{Title: "All", Summary: "All of it."}
	feature := func(id job.FeatureID) job.Feature {
		draft := job.Draft{Spec: "Add it.", Criteria: []string{"It shall be there."}, Files: []job.File{{Path: string(id) + ".txt", New: true}}}
		return job.Feature{ID: id, Title: "Part " + string(id), Draft: draft}
	}
	milestone := job.Milestone{Heading: heading, Features: []job.Feature{feature("a"), feature("b")}}
	return job.Result{Outline: &job.Outline{Summary: summary, Epics: []job.Epic{{Heading: heading, Milestones: []job.Milestone{milestone}}}}}
}
