package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/rule"
)

// passOver makes one pass for which GitHub answers as it was.
func (b *bench) passOver(past *boardtest.GitHub) {
	present := b.GitHub
	b.GitHub = past
	b.pass(1)
	b.GitHub = present
}

func TestAStaleReadRenewsNoBudget(t *testing.T) {
	for name, story := range map[string]func(b *bench, before, labelled *boardtest.GitHub){
		"without the issue": func(b *bench, _, _ *boardtest.GitHub) { b.passOver(boardtest.New(func() time.Time { return b.now })) },
		"without the label": func(b *bench, before, _ *boardtest.GitHub) { b.passOver(before) },
		"with a label that is gone": func(b *bench, _, labelled *boardtest.GitHub) {
			b.Unlabel(maintainer, 1, "ready")
			b.settle()
			b.passOver(labelled)
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, "")
			b.Open(maintainer, "A", boardtest.Text("a.txt"))
			before := b.Snapshot()
			b.Label(maintainer, 1, "ready")
			labelled := b.Snapshot()
			b.finish(1, b.passed())
			story(b, before, labelled)
			b.settle()
			same(t, "the runs spent", b.cards[1].Spent.Runs, 1)
		})
	}
}

func TestAHistoryThatHasShrunkIsBelievedInTheEnd(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.settle()
	b.Issues[1].Labels, b.Issues[1].Labellings = nil, nil // The label is deleted from the repository.
	b.expect(board.Ready, "", "free runner")
	b.wait(time.Minute)
	b.expect(board.Backlog, "", "add the `ready` label")
}

func TestASlowReadDoesNotDoubleAComment(t *testing.T) {
	b := newBench(t, "")
	b.file()
	before := b.Snapshot()
	b.pass(1)
	b.wait(time.Second)
	b.readTakes = time.Minute
	b.passOver(before)
	same(t, "the status comments that were posted", len(writesOf[forge.PostComment](b)), 1)
}

func TestAHoldDequeuesThoughTheQueuesAnswerWasLost(t *testing.T) {
	b := inReview(t, autoMerge)
	b.Queue, b.losesAnswer = true, func(write forge.Write) bool { _, enqueues := write.(forge.Enqueue); return enqueues }
	b.ci(forge.CheckPassed)
	b.expect(board.InReview, "", "Waiting for the merge queue.")
	b.Label(maintainer, 1, "merge-hold")
	b.expect(board.InReview, "", "`merge-hold`")
	same(t, "whether it is in the queue", b.Issues[1].Pull().Queue.Entered, false)
}

func TestABranchThatDoesNotShowIsAwaitedAndThenGivenUp(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.claim(1)
	b.report(1, b.passed())
	b.Push(1, b.Issues[1].Branch, "")
	b.expect(board.InProgress, "", "show the card's branch")
	b.wait(2 * time.Minute)
	b.expect(board.Ready, rule.BlockUnpublishable, "deleted")
}
