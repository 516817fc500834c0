package board_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

func withTask(t tester) *bench {
	b := newBench(t, "")
	b.Open(maintainer, "Compare the parsers", "Which is faster?\n\n## Acceptance criteria\n- It shall name one.\n- It shall give figures.", "task", "ready")
	return b
}

func TestTaskIsRejectedOnceThenApproved(t *testing.T) {
	b := withTask(t)
	b.finish(1, job.Result{Deliverable: "The first, @everyone.", Ledger: []job.Disposition{{ID: "r1", State: job.Done}}})
	b.expect(board.InReview, "", "read the deliverable")
	same(t, "the advice", b.cards[1].Status.Advice, []string{"r2 is still open: It shall give figures."})
	same(t, "live mentions", len(b.comments(1, " @everyone")), 0)

	b.say("/drover reject Give figures.")
	order := b.finish(1, job.Result{Deliverable: "The first, by 3 ms."})
	same(t, "the feedback", []string{order.Feedback.Comments[0].Body, order.Feedback.Rejected}, []string{"Give figures.", "The first, @everyone."})
	same(t, "open requirements", len(b.cards[1].Status.Advice), 2)

	b.Comment(outsider, 1, "/drover approve")
	b.expect(board.InReview, "", "read the deliverable")
	b.say("/Drover APPROVE")
	b.expect(board.Done, "", "delivered by the coder coder and verified by maintainer")
	same(t, "deliveries posted", len(b.comments(1, "### Deliverable")), 2)
	same(t, "whether the issue is open", b.Issues[1].Open, false)
}

func TestDeliveries(t *testing.T) {
	t.Run("an empty one is a failed run", func(t *testing.T) {
		b := withTask(t)
		b.finish(1, job.Result{Deliverable: " <!-- nothing --> "})
		b.expect(board.Ready, rule.BlockNoDiff, "delivered nothing")
	})
	t.Run("one stands though its run then fails", func(t *testing.T) {
		b, result := withTask(t), failed(job.Timeout)
		result.Deliverable = "The first."
		b.finish(1, result)
		b.expect(board.InReview, "", "read the deliverable")
	})
	t.Run("a repeat does nothing, and another is refused", func(t *testing.T) {
		b := withTask(t)
		b.claim(1)
		for _, text := range []string{"https://example.com/report", "https://example.com/report", "Something else"} {
			b.say("/drover deliver " + text)
			b.settle()
		}
		same(t, "deliveries and refusals", []int{len(b.comments(1, "### Deliverable")), len(b.comments(1, "already has another"))}, []int{1, 1})
		same(t, "jobs left", len(b.jobs), 0)
		b.say("/drover approve")
		b.expect(board.Done, "", "`self-verified`")
	})
	t.Run("one that is too long is refused whole", func(t *testing.T) {
		b := withTask(t)
		b.say("/drover deliver " + strings.Repeat("x", job.MaxDeliverable+1))
		b.settle()
		same(t, "refusals", len(b.comments(1, "longer than")), 1)
		same(t, "the deliverable", b.cards[1].Deliverable, nil)
	})
	t.Run("an assignee is waited for", func(t *testing.T) {
		b := withTask(t)
		b.Issues[1].Assignees = []forge.Login{maintainer}
		b.expect(board.Ready, "", "`maintainer`, to whom it is assigned")
		same(t, "orders", len(b.orders), 0)
	})
}

func TestChangesOfKind(t *testing.T) {
	t.Run("a stranger cannot add one", func(t *testing.T) {
		b := newBench(t, "")
		b.file()
		b.claim(1)
		b.Label(outsider, 1, "plan")
		b.Label(outsider, 1, "task")
		b.expect(board.InProgress, "", "to build it")
	})
	for _, kind := range []board.Kind{board.Task, board.Epic, board.Plan} {
		t.Run("a stranger cannot have a "+string(kind)+" built", func(t *testing.T) {
			b := newBench(t, "")
			b.file(string(kind))
			for _, change := range []func(forge.Login, int, string){b.Unlabel, b.Label} {
				b.settle()
				b.wait(time.Second)
				change(outsider, 1, string(kind))
				b.settle()
				same(t, "the kind", b.cards[1].Kind, kind)
			}
		})
	}
	t.Run("an approval covers the labels that it finds", func(t *testing.T) {
		b := newBench(t, "")
		b.Open(outsider, "Add a.txt", boardtest.Text("a.txt"), "ready", "task")
		b.settle()
		b.say("/drover ready")
		same(t, "the job", b.claim(1).Kind, job.Task)
	})
	t.Run("a commit that is yet to be signed is work to show", func(t *testing.T) {
		b := newBench(t, "")
		b.Rules.SignedCommits = true
		b.file()
		b.claim(1)
		b.report(1, b.passed())
		b.pass(1)
		b.Label(maintainer, 1, "plan")
		b.expect(board.InReview, "", "CI")
	})
}

func TestRefine(t *testing.T) {
	draft := &job.Draft{Spec: "Reworded.", Criteria: []string{"It shall be there."}, Files: []job.File{{Path: "a.txt", New: true}}}
	start := func(t tester) *bench {
		b := newBench(t, strict)
		b.Open(maintainer, "Add a.txt", "We need it.", "ready")
		b.expect(board.Backlog, rule.BlockSpec, "`/drover refine`")
		b.say("/drover refine")
		same(t, "the job", b.finish(1, job.Result{Draft: draft}).Kind, job.Refine)
		b.expect(board.Backlog, "", "accept the draft")
		return b
	}
	t.Run("an accepted draft adds what is missing, and work starts", func(t *testing.T) {
		b := start(t)
		b.say("/drover approve")
		brief := b.claim(1).Brief
		same(t, "the brief", []string{brief.Spec, brief.Requirements[0].Text, brief.Files[0]}, []string{"We need it.", "It shall be there.", "a.txt"})
	})
	t.Run("a draft does not overwrite an edit", func(t *testing.T) {
		b := start(t)
		b.Edit(maintainer, 1, "We need it soon.")
		b.say("/drover approve")
		b.settle()
		same(t, "the body", b.Issues[1].Body, "We need it soon.")
		same(t, "notices", len(b.comments(1, "the draft is dropped")), 1)
	})
	t.Run("one that has no approval can be retried, and called off", func(t *testing.T) {
		b := newBench(t, "")
		b.Open(maintainer, "Add a.txt", "We need it.")
		b.say("/drover refine\n/drover block Not now.")
		b.expect(board.Backlog, rule.BlockManual, "`/drover retry`")
		b.say("/drover retry")
		b.claim(1)
		b.say("/drover reject")
		b.expect(board.Backlog, "", "add the `ready` label")
	})
}

func TestTwoTimeoutsOfferASplit(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.finish(1, failed(job.Timeout))
	b.say("/drover retry")
	b.finish(1, failed(job.Timeout))
	b.expect(board.Ready, rule.BlockTooWide, "add the `plan` label")
	b.wait(time.Second)
	b.Label(maintainer, 1, "plan")
	b.claim(1)
	same(t, "whether it is planned", slices.ContainsFunc(b.orders, func(o job.Order) bool { return o.Kind == job.Plan }), true)
}
