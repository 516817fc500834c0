package board_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/rule"
)

const stacking = "ready: {after: review}\n"

func branchOf(number int) string { return board.Key{Number: number}.Branch() }

// fileAfter opens an issue that depends on others.
func (b *bench) fileAfter(blockers ...int) int {
	var body strings.Builder
	for _, blocker := range blockers {
		fmt.Fprintf(&body, "Depends on #%d\n\n", blocker)
	}
	return b.Open(maintainer, "Add more", body.String()+boardtest.Text("a.txt"), "ready")
}

// passOn has the runner do a card's job on the base that its order names, and checks what that is.
func (b *bench) passOn(number int, kind job.Kind, base string) job.Order {
	b.Helper()
	order := b.claim(number)
	same(b, fmt.Sprint("the job of #", number), []string{string(order.Kind), order.Base}, []string{string(kind), base})
	result := b.passed()
	result.Base = b.Ref(base).Head
	result.Gate.Base = result.Base
	return b.finish(number, result)
}

func (b *bench) pullOf(number int) *forge.Pull { return b.Issues[number].Pull() }

func (b *bench) pushTo(number int) { b.Push(number, b.Issues[number].Branch, b.Commit()) }

// stackOf has cards 1 to height in review, each on the branch of the one before.
func stackOf(t tester, height int, policyText string) *bench {
	b := newBench(t, stacking+policyText)
	b.file()
	for number := 1; number < height; number++ {
		b.fileAfter(number)
	}
	b.passOn(1, job.Build, boardtest.Main)
	for number := 2; number <= height; number++ {
		b.passOn(number, job.Build, branchOf(number-1))
	}
	return b
}

func TestAChainIsBuiltOvernightAndMergedInTheMorning(t *testing.T) {
	for _, deletesMerged := range []bool{false, true} {
		b := stackOf(t, 5, autoMerge+"review: {request: [maintainer]}\nbudget: {runs: 1}\n")
		b.DeletesMerged = deletesMerged
		b.Rules.RequiredChecks = []string{"test"} // CI runs only for main.
		b.wait(8 * time.Hour)
		b.ci(forge.CheckPassed)
		for number := 2; number <= 5; number++ {
			b.expectOf(number, board.InReview, "", fmt.Sprintf("the card below to be done: the pull request is stacked on #%d, and can be reviewed now", number-1))
			same(t, "the base", b.pullOf(number).Base, branchOf(number-1))
			has(t, "the body", b.pullOf(number).Body, fmt.Sprintf("**Stacked on #%d.**", b.pullOf(number-1).Number))
			b.Review(maintainer, number, "", false)
		}
		b.settle()
		same(t, "the merges", len(b.Merges), 0)

		b.Review(maintainer, 1, "", false)
		for number := 2; number <= 5; number++ {
			merged := b.Issues[number-1].Branch
			b.expectOf(number-1, board.Done, "", "merged")
			same(t, "the pull request", []string{string(b.pullOf(number).State), b.pullOf(number).Base}, []string{"OPEN", boardtest.Main})
			same(t, "what the base replaces", b.passOn(number, job.Restack, boardtest.Main).Stack.Replaced, []job.SHA{merged})
			has(t, "the body", b.pullOf(number).Body, "NOT Stacked")
			for above := number + 1; above <= 5; above++ {
				b.passOn(above, job.Restack, branchOf(above-1))
			}
			b.expectOf(number, board.InReview, "", "`test` to finish")
			b.Report(b.Issues[number].Branch, "test", forge.CheckPassed)
		}
		b.expectOf(5, board.Done, "", "merged")
	}
}

func TestAStackFollowsItsBlocker(t *testing.T) {
	b := stackOf(t, 2, "")
	first := b.Issues[1].Branch
	b.pushTo(1)
	same(t, "what the base replaces", b.claim(2).Stack.Replaced, []job.SHA{first, b.Issues[1].Branch})

	b.finish(2, failed(job.Conflict))
	b.passOn(2, job.Resolve, branchOf(1))
	b.expectOf(2, board.InReview, "", "stacked on #1")

	b.Review(maintainer, 2, "Rename it.", true)
	b.passOn(2, job.Fix, branchOf(1))
}

func TestAStackIsReviewedOnceUntilItIsOnItsBase(t *testing.T) {
	b := newBench(t, stacking+"review: {gate: true}\n")
	b.file()
	b.fileAfter(1)
	b.passOn(1, job.Build, boardtest.Main)
	b.passOn(2, job.Build, branchOf(1))
	b.passOn(2, job.Review, branchOf(1))
	b.pushTo(1)
	b.passOn(2, job.Restack, branchOf(1))
	b.expectOf(2, board.InReview, "", "stacked on #1")
	b.MergePull(1)
	b.passOn(2, job.Restack, boardtest.Main)
	b.passOn(2, job.Review, boardtest.Main)
}

func TestWhatBecomesOfTheCardBelow(t *testing.T) {
	t.Run("it is closed", func(t *testing.T) {
		b := stackOf(t, 2, autoMerge)
		b.SetOpen(1, false)
		b.expectOf(2, board.InReview, rule.BlockDependency, "stacked on #1, which was closed without being merged")
		b.SetOpen(1, true)
		b.ClosePull(1)
		b.expectOf(2, board.InReview, rule.BlockDependency, "whose pull request was closed")
		has(t, "the body", b.pullOf(2).Body, "**Stacked on the work for issue #1,** which has no open pull request.")
		has(t, "the body", b.pullOf(2).Body, "NOT merge that first")

		b.Edit(maintainer, 2, boardtest.Text("a.txt"))
		b.expectOf(2, board.InReview, rule.BlockDependency, "stacked on #1") // Its branch still has that work.
		b.wait(time.Second)
		b.Comment(maintainer, 2, "/drover retry fresh")
		same(t, "the stack", b.passOn(2, job.Build, boardtest.Main).Stack, job.Stack{})
		same(t, "the base", b.pullOf(2).Base, boardtest.Main)
		b.expectOf(2, board.InReview, "", "Waiting for CI")
	})
	t.Run("it starts over", func(t *testing.T) {
		b := stackOf(t, 2, "")
		old := b.Issues[1].Branch
		b.say("/drover retry fresh")
		b.expectOf(2, board.InReview, "", "Waiting for #1")
		b.passOn(1, job.Build, boardtest.Main)
		same(t, "what the base replaces", b.passOn(2, job.Restack, branchOf(1)).Stack.Replaced, []job.SHA{old, b.Issues[1].Branch})
		same(t, "the pull requests", len(b.Issues[2].Pulls), 1)
		same(t, "the base", b.pullOf(2).Base, branchOf(1))
	})
	t.Run("it is merged, and a person deletes its branch", func(t *testing.T) {
		b := stackOf(t, 2, "")
		b.MergePull(1)
		b.Push(1, b.Issues[1].Branch, "")
		same(t, "the pull request", b.pullOf(2).State, forge.PullClosed)
		b.passOn(2, job.Restack, boardtest.Main)
		same(t, "the pull requests", len(b.Issues[2].Pulls), 1)
		b.expectOf(2, board.InReview, "", "review and merge")
	})
	t.Run("it is merged after a person has closed the one above", func(t *testing.T) {
		b := stackOf(t, 2, "")
		b.ClosePull(2)
		b.MergePull(1)
		b.expectOf(2, board.InReview, rule.BlockClosed, "closed")
	})
	t.Run("it is merged during the build", func(t *testing.T) {
		b := newBench(t, stacking)
		b.file()
		b.fileAfter(1)
		b.passOn(1, job.Build, boardtest.Main)
		b.claim(2)
		below := b.Issues[1].Branch
		b.MergePull(1)
		b.finish(2, job.Result{Base: below, Gate: job.Gate{Verdict: job.Passed, Base: below}})
		same(t, "what the base replaces", b.passOn(2, job.Restack, boardtest.Main).Stack.Replaced, []job.SHA{below})
		same(t, "the base", b.pullOf(2).Base, boardtest.Main)
	})
}

func TestAPersonMergesIntoTheBranchBelow(t *testing.T) {
	b := stackOf(t, 3, "")
	b.MergePull(2)
	b.expectOf(2, board.InReview, "", "#1, into whose branch the pull request was merged")
	b.passOn(3, job.Restack, branchOf(1))
	b.MergePull(1)
	b.expectOf(2, board.Done, "", "merged")
	b.passOn(3, job.Restack, boardtest.Main)

	b = stackOf(t, 2, "")
	b.MergePull(1)
	b.wait(time.Second)
	b.MergePull(2)
	b.expectOf(2, board.InReview, rule.BlockDependency, "has not reached `main`")
}

func TestSeveralBlockers(t *testing.T) {
	b := newBench(t, stacking)
	b.file()
	b.fileAfter(1)
	b.fileAfter(1, 2)
	b.passOn(1, job.Build, boardtest.Main)
	b.passOn(2, job.Build, branchOf(1))
	b.passOn(3, job.Build, branchOf(2))

	b = newBench(t, stacking)
	b.file()
	b.file()
	b.fileAfter(1, 2)
	b.passOn(1, job.Build, boardtest.Main)
	b.passOn(2, job.Build, boardtest.Main)
	b.expectOf(3, board.Ready, "", "Waiting for #1 and #2")
	same(t, "the comments that say why", len(b.comments(3, "It cannot be stacked")), 1)
	b.wait(time.Minute)
	b.MergePull(1)
	b.expectOf(3, board.Ready, "", "Waiting for #2") // Its branch lacks #1.

	b.wait(time.Minute)
	later := b.file()
	dependent := b.fileAfter(1, later)
	b.passOn(later, job.Build, boardtest.Main)
	b.passOn(dependent, job.Build, branchOf(later))
}

func TestAStackPassesAStrangersHandOn(t *testing.T) {
	b := fromStranger(t, stacking, "ready")
	dependent := b.fileAfter(1)
	b.finish(1, b.passed())
	b.say("/drover approve")
	order := b.claim(dependent)
	same(t, "the order", []bool{order.IsStacked(), order.Untrusted, order.Preflight}, []bool{true, true, false})
}

func TestAStackedBranchIsNeverRebased(t *testing.T) {
	b := stackOf(t, 2, "merge: {auto: true, method: rebase}\n")
	b.ci(forge.CheckPassed)
	b.passOn(2, job.Restack, boardtest.Main)
	b.Report(b.Issues[2].Branch, "test", forge.CheckPassed)
	b.settle()
	var methods []policy.MergeMethod
	for _, write := range b.writes {
		if merge, merges := write.(forge.Merge); merges {
			methods = append(methods, merge.Method)
		}
	}
	same(t, "the methods", methods, []policy.MergeMethod{policy.Rebase, policy.Squash})
}

func TestOnlyBuildsForOneBaseOverlap(t *testing.T) {
	build := func(base string, stack job.Stack) board.Job {
		return board.Job{Order: job.Order{Kind: job.Build, Base: base, Stack: stack, Brief: job.Brief{Files: []string{"a.txt"}}}}
	}
	load := board.Load{
		Repo: board.Repo{Standing: board.Active}, Limits: policy.Default().Limits, Builds: []board.Footprint{build("main", job.Stack{}).Footprint()},
		Runners: []board.Runner{{Runner: job.Runner{Kinds: job.Kinds(), Coders: []job.Coder{{Name: "coder"}}}}},
	}
	admit := func(candidate board.Job) string { return board.Admit(candidate, load, time.Time{}).NextAction }
	same(t, "the wait of a backport", admit(build(release, job.Stack{})), "")
	has(t, "the wait in a stack", admit(build(branchOf(4), job.Stack{On: "abc", Trunk: "main"})), "`a.txt`")
}

func TestAFailureOfTheCardBelowGetsNoRoundAbove(t *testing.T) {
	b := stackOf(t, 2, "")
	for range 2 { // The second is the rerun.
		b.Report(b.Issues[1].Branch, "test", forge.CheckFailed)
		b.Report(b.Issues[2].Branch, "test", forge.CheckFailed)
		b.settle()
	}
	b.expectOf(2, board.InReview, "", "`drover/issue-1`, where `test` fails too")
}
