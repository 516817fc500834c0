package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

// backUp returns what puts the store back as it is now.
func (b *bench) backUp() (restore func()) {
	cards, jobs, requests := stored(b.cards), stored(b.jobs), stored(b.requests)
	return func() {
		b.wait(time.Minute)
		b.cards, b.jobs, b.requests = stored(cards), stored(jobs), stored(requests)
	}
}

const restored = "restored from a backup"

func TestARestoreLosesNoStop(t *testing.T) {
	for name, stop := range map[string]func(*bench){
		"a comment":   func(b *bench) { b.say("/drover block Not yet.") },
		"the console": func(b *bench) { b.send(b.press(board.VerbBlock, "Not yet.")) },
		"a pause":     func(b *bench) { b.Repo.Paused = true; b.ci(forge.CheckPassed) },
		"a comment, with the status deleted": func(b *bench) {
			b.say("/drover block Not yet.")
			b.settle()
			b.Issues[1].Comments = b.Issues[1].Comments[1:]
		},
	} {
		for _, backup := range []string{"with the card", "without it"} {
			t.Run(name+"/"+backup, func(t *testing.T) {
				b := newBench(t, autoMerge)
				restore := b.backUp()
				b.file()
				b.finish(1, b.passed())
				if backup == "with the card" {
					restore = b.backUp()
				}
				b.wait(time.Minute)
				stop(b)
				if len(b.comments(1, "drover:status")) > 0 {
					b.settle()
				}
				restore()
				b.Repo.Paused = false
				b.ci(forge.CheckPassed)
				b.expect(board.InReview, rule.BlockRestored, restored)
				if name != "a pause" {
					same(t, "statuses that quote the block", len(b.comments(1, "Not yet.")), 1)
				}
				b.say("/drover retry")
				if backup == "without it" {
					b.finish(1, b.passed()) // The gate's verdict went with the card.
				}
				b.expect(board.Done, "", "merged")
			})
		}
	}
}

func TestACardThatDidNotMoveSinceTheBackupCarriesOn(t *testing.T) {
	b := inReview(t, autoMerge)
	restore := b.backUp()
	b.ci(forge.CheckPending)
	b.settle()
	restore()
	b.ci(forge.CheckPassed)
	b.expect(board.Done, "", "merged")
}

func TestARetryFromBeforeTheRestoreLiftsNothing(t *testing.T) {
	b := inReview(t, autoMerge)
	b.send(b.press(board.VerbRetry, ""))
	restore := b.backUp()
	b.settle()
	b.say("/drover block Not yet.")
	b.settle()
	restore()
	b.ci(forge.CheckPassed)
	b.expect(board.InReview, rule.BlockRestored, restored)
}

func TestARestoreRepeatsNoRound(t *testing.T) {
	b := inReview(t, "")
	b.send(b.press(board.VerbFix, "Rename it."))
	b.Review(maintainer, 1, "It is wrong.", true)
	b.Remark(maintainer, 1, "So is this.")
	restore := b.backUp()
	b.finish(1, b.passed())
	b.Remark(maintainer, 1, "This is new.")
	restore()
	b.settle()
	b.say("/drover retry")
	comments := b.claim(1).Feedback.Comments
	same(t, "comments in the next round", len(comments), 1)
	same(t, "the comment", comments[0].Body, "This is new.")
}

func TestARestoreFilesNoIssueTwice(t *testing.T) {
	for passes := range 5 {
		b := newBench(t, "")
		b.Open(maintainer, "An idea", "We need much.", "plan")
		b.claim(1)
		if passes > 0 {
			b.report(1, b.outlined("One."))
		}
		for range passes - 1 {
			b.pass(1)
		}
		restore := b.backUp()
		if passes == 0 {
			b.report(1, b.outlined("One."))
		}
		b.settle()
		restore()
		b.settle()
		b.say("/drover retry")
		b.settle()
		if b.jobs[1] != nil {
			b.finish(1, b.outlined("Two."))
		}
		same(t, "issues filed", len(b.OwnIssues()), 4)
		b.expect(board.InReview, "", "`/drover approve` on #2")
	}
}

func TestARestoreAcceptsNoDeliverableThatWasReplaced(t *testing.T) {
	b := newBench(t, "")
	b.file("task")
	b.finish(1, job.Result{Deliverable: "One."})
	restore := b.backUp()
	b.say("/drover reject No.")
	b.finish(1, job.Result{Deliverable: "Two."})
	restore()
	b.say("/drover approve")
	b.expect(board.Ready, rule.BlockRestored, restored)
	b.say("/drover retry")
	b.finish(1, job.Result{Deliverable: "Three."})
	same(t, "comments with the new deliverable", len(b.comments(1, "Three.")), 1)
}

func TestARestoreSwallowsNoAlert(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.settle()
	restore := b.backUp()
	b.finish(1, failed(job.NoDiff))
	restore()
	b.settle()
	same(t, "alerts", len(b.comments(1, "this card needs you")), 2)
}

func TestARestoreLeavesNothingHeldInTheMergeQueue(t *testing.T) {
	b := inReview(t, autoMerge)
	b.Queue = true
	restore := b.backUp()
	b.ci(forge.CheckPassed)
	b.expect(board.InReview, "", "Waiting for the merge queue.")
	restore()
	b.Label(maintainer, 1, "merge-hold")
	b.settle()
	same(t, "whether it is in the queue", b.Issues[1].Pull().Queue.Entered, false)
}
