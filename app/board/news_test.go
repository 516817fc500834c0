package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/rule/ruletest"
)

// This file is the contract of the order in which news is taken in, as rules_test.go is for rules.

func TestTheOrderOfResultNews(t *testing.T) {
	ruletest.Check(t, board.ResultNews, []ruletest.Row{
		{
			Rule: "dropLapsedAdvice",
			Free: "A run behind other cars answers no bot.",
			Story: func(t ruletest.T) {
				b := inReview(t, "trust: {reviewers: [CodeRabbit]}")
				b.remark(rabbit, "Close the file.")
				b.claim(1)
				b.jobs[1].State = board.Lapsed
				b.jobs[1].Attempts = 5
				b.expect(board.InReview, "", "")
			},
		},
		{
			Rule:   "takeTrainRun",
			Before: "A run that ends after those ahead are merged is a verdict at once.",
			Story:  lateRunIsAVerdict,
		},
		{
			Rule:  "takeTrainVerdict",
			Free:  "Only a run behind other cars gives such a verdict, and that has been taken.",
			Story: lateRunIsAVerdict,
		},
		{
			Rule:   "takeResult",
			Before: "What is put before people comes from the result.",
			Story:  earlierApprovalIsRefused,
		},
		{
			Rule:  "dateOffer",
			Story: earlierApprovalIsRefused,
		},
	})
}

func lateRunIsAVerdict(t ruletest.T) {
	b := inLine(t, 2)
	late := b.passed()
	b.claim(2)
	b.finish(1, b.passed())
	b.report(2, late)
	same(t, "the merges", b.merged(), []int{1, 2})
}

func TestTheOrderOfCommandNews(t *testing.T) {
	ruletest.Check(t, board.CommandNews, []ruletest.Row{
		{
			Rule: "hearRemoval",
			Free: "takeRequests only queues commands, and the removal is heard before any is obeyed.",
			Story: func(t ruletest.T) {
				b := inReview(t, "")
				ready := b.press(board.VerbReady, "")
				b.wait(time.Minute)
				b.Unlabel(maintainer, 1, "ready")
				b.send(ready)
				b.expect(board.Backlog, "", "add the `ready` label")
			},
		},
		{
			Rule:   "takeRequests",
			Before: "A request is obeyed before the comments that came after it.",
			Story: func(t ruletest.T) {
				b := inReview(t, "")
				b.send(b.press(board.VerbFix, "First."))
				b.wait(time.Minute)
				b.say("/drover fix Second.")
				same(t, "the fixes", b.fixes(), []string{"First.", "Second."})
			},
		},
		{
			Rule:   "hearCommands",
			Before: "A comment is obeyed before the requests that came after it.",
			Story: func(t ruletest.T) {
				b := inReview(t, "")
				b.say("/drover fix First.")
				b.wait(time.Minute)
				b.send(b.press(board.VerbFix, "Second."))
				same(t, "the fixes", b.fixes(), []string{"First.", "Second."})
			},
		},
		{
			Rule: "obeyRequests",
			Free: "Progress comes from GitHub's list of sub-issues, which no command changes.",
			Story: func(t ruletest.T) {
				b := inReview(t, "")
				b.send(b.press(board.VerbBlock, "Not now."))
				b.expect(board.InReview, rule.BlockManual, "Not now.")
			},
		},
		{
			Rule: "observeProgress",
			Free: "An issue can either be read or not.",
			Story: func(t ruletest.T) {
				b := newBench(t, "")
				child := b.attach(b.Open(maintainer, "Files", "", "ready", "epic"), "a.txt")
				b.settle()
				b.SetOpen(child, false)
				b.expect(board.Done, "", "1 of 1 done")
			},
		},
		{
			Rule: "takeLossOfAccess",
			Free: "An issue can either be read or not.",
			Story: func(t ruletest.T) {
				b := inReview(t, "")
				b.Repo.Standing = board.Removed
				b.settle()
				same(t, "the approval", b.cards[1].Approval, nil)
			},
		},
		{
			Rule: "takeMendedBase",
			Story: func(t ruletest.T) {
				b := mendingCard(t)
				b.claim(1)
				b.redBases = nil
				b.expect(board.Done, "", "no longer has a failing check")

				b = mendingCard(t)
				b.settle()
				b.redBases = nil
				b.say("/drover cancel")
				b.expect(board.Cancelled, "", "closed")
			},
		},
	})
}

func TestTheOrderOfApprovalNews(t *testing.T) {
	ruletest.Check(t, board.ApprovalNews, []ruletest.Row{
		{
			Rule: "adoptPull",
			Free: "An adopted pull request was built to no text, so an approval changes nothing about it.",
			Story: func(t ruletest.T) {
				b := newBench(t, "proof: false\n")
				b.Push(b.file(), "", b.Commit())
				b.Propose(maintainer, 1, false)
				b.expect(board.InReview, "", "review and merge")
				same(t, "the jobs", len(b.orders), 0)
			},
		},
		{
			Rule:   "takeBotApproval",
			Before: "The policy's approval is held to the edits that a person's is.",
			Story: func(t ruletest.T) {
				b := withBump(t, "")
				b.Edit(outsider, 1, "Mine.")
				b.pass(1)
				has(t, "why the approval is void", b.cards[1].Approval.Void, "edited by outsider")
			},
		},
		{
			Rule:   "takeApproval",
			Before: "Pushes are judged by the time of the approval.",
			Story: func(t ruletest.T) {
				b := withGuest(t, "", maintainer)
				b.pass(1)
				same(t, "the covered head", b.cards[1].Approval.Covers.Head, b.Issues[1].Branch)
			},
		},
		{
			Rule: "reviewAdopted",
			Free: "An adopted pull request is never stacked.",
			Story: func(t ruletest.T) {
				b := redGuest(t, "setup: exit 1", outsider)
				b.finish(1, failed(job.SetupFailed))
				b.setPolicy("setup: exit 0")
				b.pushAs(outsider)
				b.expect(board.Backlog, rule.BlockApproval, "pushed by outsider")
				same(t, "whether the block stays", b.cards[1].StickyBlock != nil, true)
			},
		},
		{
			Rule:   "takeStack",
			Before: "A setup that has failed on the card below may pass on the base.",
			Story: func(t ruletest.T) {
				b := newBench(t, stacking)
				b.fileAfter(b.file())
				b.passOn(1, job.Build, "main")
				b.finish(2, failed(job.SetupFailed))
				b.expectOf(2, board.Ready, rule.BlockSetup, "")
				b.MergePull(1)
				b.pass(1)
				b.pass(2)
				same(t, "whether the block stays", b.cards[2].StickyBlock != nil, false)
			},
		},
		{
			Rule: "liftMendedSetup",
			Story: func(t ruletest.T) {
				b := withMendedSetup(t)
				b.expect(board.Ready, "", "free runner")
			},
		},
	})
}

func earlierApprovalIsRefused(t ruletest.T) {
	b := withTask(t)
	approval := b.press(board.VerbApprove, "")
	b.wait(time.Minute)
	b.finish(1, job.Result{Deliverable: "The first."})
	b.send(approval)
	b.expect(board.InReview, "", "read the deliverable")
}

// fixes are the comments of the card's next round.
func (b *bench) fixes() (texts []string) {
	for _, comment := range b.claim(1).Feedback.Comments {
		texts = append(texts, comment.Body)
	}
	return texts
}

// withMendedSetup has a card that its setup has blocked, and a policy that no pass has read yet.
func withMendedSetup(t tester) *bench {
	b := newBench(t, "setup: exit 1")
	b.finish(b.file(), failed(job.SetupFailed))
	b.setPolicy("setup: exit 0")
	return b
}
