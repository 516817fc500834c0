package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/rule"
)

// withEpicUnderWay has a runner building the first feature of an approved epic.
func withEpicUnderWay(t tester) *bench {
	b := withIdea(t)
	b.finish(idea, outline())
	b.Comment(maintainer, epic, "/drover approve")
	b.claim(firstFeature)
	b.wait(time.Minute)
	return b
}

func TestWithdrawingAnEpicStopsItsFeatures(t *testing.T) {
	b := withEpicUnderWay(t)
	b.Unlabel(maintainer, epic, "ready")
	b.expectOf(firstFeature, board.Backlog, "", "`ready`")
	same(t, "jobs", len(b.jobs), 0)
}

func TestEpicDoesNotCoverAStrangersIssue(t *testing.T) {
	b := withIdea(t)
	b.finish(idea, outline())
	smuggled := b.Open(outsider, "And this", "Mine.", "backlog")
	b.Issues[smuggled].Parent = milestone
	b.Comment(maintainer, epic, "/drover approve")
	b.expectOf(smuggled, board.Backlog, "", "`ready`")
	same(t, "the advice", b.cards[milestone].Status.Advice, []string{"The epic's approval does not cover #6, which needs its own."})
}

func TestEpicThatIsNoneAnyMoreLetsItsFeaturesGo(t *testing.T) {
	b := withEpicUnderWay(t)
	b.Unlabel(maintainer, epic, "epic")
	b.expectOf(firstFeature, board.Backlog, "", "`ready`")
	same(t, "its progress", b.cards[epic].Progress, board.Progress{})
}

func TestBlockingAnEpicStopsItsFeaturesUntilARetry(t *testing.T) {
	b := withIdea(t)
	b.finish(idea, outline())
	for _, command := range []string{"approve", "block not this week", "retry"} {
		b.wait(time.Minute)
		b.Comment(maintainer, epic, "/drover "+command)
		b.settle()
		same(t, "whether a feature has a job after "+command, b.jobs[firstFeature] != nil, command != "block not this week")
	}
}

// attach files a maintainer's issue below another.
func (b *bench) attach(parent int, file string) int {
	child := b.Open(maintainer, "Add "+file, boardtest.Text(file), "backlog")
	b.Issues[child].Parent = parent
	return child
}

func TestEpicThatWaitsForABlockerCoversNoLaterIssue(t *testing.T) {
	b := newBench(t, "")
	blocker := b.file("ready")
	waiting := b.Open(maintainer, "Files", "Depends on #1", "epic", "backlog")
	early := b.attach(waiting, "early.txt")
	b.Comment(maintainer, waiting, "/drover approve")
	b.expectOf(waiting, board.Ready, "", "Waiting for #1")
	late := b.attach(waiting, "late.txt")

	b.finish(blocker, b.passed())
	b.MergePull(blocker)
	b.claim(early)
	b.expectOf(late, board.Backlog, "", "`ready`")

	b.wait(time.Minute)
	b.Comment(maintainer, waiting, "/drover approve")
	b.claim(late)
}

func TestEpicThatWaitsForItsBaseCoversNoLaterIssue(t *testing.T) {
	b := newBench(t, "")
	base := b.Base
	b.Base = ""
	waiting := b.Open(maintainer, "Files", "All of them.", "epic", "backlog")
	early := b.attach(waiting, "early.txt")
	b.Comment(maintainer, waiting, "/drover approve")
	b.expectOf(waiting, board.Ready, rule.BlockPolicy, "does not exist")
	late := b.attach(waiting, "late.txt")

	b.Base = base
	b.claim(early)
	b.expectOf(late, board.Backlog, "", "`ready`")
}

func TestEpicThatIsApprovedAgainWhileItWaitsCanStillBeWithdrawn(t *testing.T) {
	b := withEpicUnderWay(t)
	base := b.Base
	b.Base = ""
	b.Comment(maintainer, epic, "/drover approve")
	b.settle()
	b.wait(time.Minute)
	b.Unlabel(maintainer, epic, "ready")
	b.settle()
	b.Base = base
	b.expectOf(firstFeature, board.Backlog, "", "`ready`")
}

func TestEpicThatWaitsForItsLabelCoversNoLaterIssue(t *testing.T) {
	b := newBench(t, "")
	waiting := b.Open(maintainer, "Files", "All of them.", "epic", "backlog")
	early := b.attach(waiting, "early.txt")
	b.Comment(maintainer, waiting, "/drover approve")
	b.pass(waiting)
	late := b.attach(waiting, "late.txt")
	b.claim(early)
	b.expectOf(late, board.Backlog, "", "`ready`")
}

func TestEpicThatIsApprovedAgainWaitsForItsBlocker(t *testing.T) {
	b := newBench(t, "")
	blocker := b.file()
	empty := b.Open(maintainer, "Files", "All of them.", "epic", "ready")
	b.expectOf(empty, board.Ready, "", "to add sub-issues")
	b.wait(time.Minute)
	b.Edit(maintainer, empty, "Depends on #1")
	child := b.attach(empty, "child.txt")
	b.Comment(maintainer, empty, "/drover approve")
	b.expectOf(child, board.Backlog, "", "`ready`")

	b.finish(blocker, b.passed())
	b.MergePull(blocker)
	b.claim(child)
}

func TestEpicRecallsAFeatureThatWasClosedAtItsSecondApproval(t *testing.T) {
	b := newBench(t, "")
	files := b.Open(maintainer, "Files", "All of them.", "epic", "ready")
	paused := b.attach(files, "paused.txt")
	b.attach(files, "other.txt")
	b.claim(paused)
	b.SetOpen(paused, false)
	b.wait(time.Minute)
	b.Comment(maintainer, files, "/drover approve")
	b.settle()
	b.wait(time.Minute)
	b.SetOpen(paused, true)
	b.Unlabel(maintainer, files, "ready")
	b.expectOf(paused, board.Backlog, "", "`ready`")
}

func TestEveryFreshApprovalOfAnEpicCoversWhatItHasThen(t *testing.T) {
	lead := forge.TokenLogin("lead")
	for name, test := range map[string]struct {
		approve func(*bench)
		by      forge.Login
	}{
		"by another": {by: lead, approve: func(b *bench) {
			b.requests[epic] = []board.Request{{Key: "again", Verb: board.VerbApprove, By: lead, At: b.now}}
		}},
		"by the label": {by: maintainer, approve: func(b *bench) {
			b.Unlabel(maintainer, epic, "ready")
			b.Label(maintainer, epic, "ready")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			b := withEpicUnderWay(t)
			late := b.attach(epic, "late.txt")
			b.Edit(maintainer, late, boardtest.Text("later.txt"))
			b.settle()
			b.wait(time.Minute)
			test.approve(b)
			b.claim(late)
			same(t, "who approved it", b.cards[late].Approval.By, test.by)
		})
	}
}

func TestApprovingABlockedEpicAgainLiftsNoBlock(t *testing.T) {
	b := withEpicUnderWay(t)
	for _, command := range []string{"block not this week", "approve"} {
		b.wait(time.Minute)
		b.Comment(maintainer, epic, "/drover "+command)
		b.expectOf(firstFeature, board.Backlog, "", "`ready`")
	}
}

func TestEpicStaysOpenWhileItIsRearranged(t *testing.T) {
	b := newBench(t, "")
	done := b.file("ready")
	b.finish(done, b.passed())
	b.MergePull(done)
	filled := b.Open(maintainer, "Files", "All of them.", "epic", "backlog")
	b.Issues[done].Parent = filled
	b.expectOf(filled, board.Backlog, "", "in case a sub-issue is yet to be added: 1 of 1 done")

	b.wait(9 * time.Minute)
	replaced := b.attach(filled, "replaced.txt")
	b.Comment(maintainer, filled, "/drover approve")
	b.wait(time.Hour)
	b.expectOf(filled, board.InProgress, "", "to be done: 1 of 2 done")

	b.Issues[replaced].Parent = 0
	b.settle()
	b.wait(9 * time.Minute)
	b.expectOf(filled, board.InProgress, "", "in case a sub-issue is yet to be added")
	same(t, "the time until the next look", b.again[filled].Sub(b.now), time.Minute)
	b.wait(time.Minute)
	b.expectOf(filled, board.Done, "", "1 of 1 done")
}
