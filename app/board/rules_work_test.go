package board_test

import (
	"fmt"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/rule/ruletest"
)

func TestTheOrderOfBuildRules(t *testing.T) {
	ruletest.Check(t, board.BuildRules, []ruletest.Row{
		{
			Rule: "blockClosedPull",
			Free: "A pull request is either closed or open.",
			Story: func(t ruletest.T) {
				b := inReview(t, "")
				b.ClosePull(1)
				b.expect(board.InReview, rule.BlockClosed, "closed")
			},
		},
		{
			Rule:   "requireTrustedPull",
			Before: "Drover writes nothing to a pull request that a stranger has opened.",
			Story: func(t ruletest.T) {
				b := inReview(t, "")
				b.ClosePull(1)
				b.ReopenPull(outsider, 1)
				b.cards[1].Build.Summary = "Reworded."
				b.expect(board.InReview, rule.BlockApproval, "opened by outsider")
				has(t, "the body", b.pull().Body, "NOT Reworded.")
			},
		},
		{
			Rule:   "describePull",
			Before: "The body stays true however long the rules after it wait.",
			Story: func(t ruletest.T) {
				b := heldBuild(t)
				b.say("/drover approve")
				b.settle()
				b.say("/drover fix Go on.")
				b.claim(1)
				b.report(1, b.passed())
				b.cards[1].Build.Summary = "Reworded."
				b.pass(1)
				has(t, "the body", b.pull().Body, "Reworded.")
			},
		},
		{
			Rule:   "screenWork",
			Before: "A branch starts workflows.",
			Story:  func(t ruletest.T) { heldBuild(t).expectHeld() },
		},
		{
			Rule: "publishCommit",
			Free: "A commit is staged only once its job is over.",
			Story: func(t ruletest.T) {
				b := newBench(t, "")
				b.Rules.SignedCommits = true
				b.finish(b.file(), b.passed())
				b.expect(board.InReview, "", "")
			},
		},
		{
			Rule:  "followJob",
			Free:  "No job is open while an answer is awaited.",
			Story: runningJobGoesOn("ready"),
		},
		{
			Rule:  "awaitAnswer",
			Free:  "A coder runs, and so asks, only once a retry's pause is over.",
			Story: questionHoldsTheCard("ready"),
		},
		{
			Rule:   "awaitRetry",
			Before: "A failure shows until its pause is over, whatever else then holds the card.",
			Story:  pauseOutlastsAnEdit("ready"),
		},
		{
			Rule:   "requireReady",
			Before: "People can mend the text while the blockers are being built.",
			Story: func(t ruletest.T) {
				b := stackOf(t, 2, "")
				b.setPolicy(strict)
				b.SetOpen(1, false)
				b.Edit(maintainer, 2, "Depends on #1\n\n## Acceptance criteria\n- It shall be other.")
				b.expectOf(2, board.Backlog, rule.BlockSpec, "not ready")
			},
		},
		{
			Rule:   "followStack",
			Before: "A card that is to be built again says what has become of the one that it is built on.",
			Story: func(t ruletest.T) {
				b := stackOf(t, 2, "")
				b.SetOpen(1, false)
				other := b.Open(maintainer, "Another blocker", "")
				b.Edit(maintainer, 2, fmt.Sprintf("Depends on #%d\n\n%s", other, boardtest.Text("b.txt")))
				b.expectOf(2, board.InReview, rule.BlockDependency, "stacked on #1")
			},
		},
		{
			Rule:   "awaitBlockers",
			Before: "Work starts only on what it depends on.",
			Story:  dependentStartsNoJob("ready"),
		},
		{
			Rule: "startBuild",
			Free: "A card either lacks a build or has one.",
			Story: func(t ruletest.T) {
				b := newBench(t, "")
				same(t, "the job", b.claim(b.file()).Kind, job.Build)
			},
		},
		{
			Rule: "openPull",
			Story: func(t ruletest.T) {
				b := inReview(t, "")
				same(t, "the pull requests", len(b.Issues[1].Pulls), 1)
			},
		},
	})
}

func TestTheOrderOfPullRules(t *testing.T) {
	ruletest.Check(t, board.PullRules, []ruletest.Row{
		{
			Rule:   "adviseOnBuild",
			Before: "Advice shows whatever the pull request waits for.",
			Story: func(t ruletest.T) {
				b := built(t, "", func(result *job.Result) { result.Gate.Verdict = job.GateNotFound })
				has(t, "the advice", b.advice(), "No gate was found")
			},
		},
		{
			Rule:   "landPull",
			Before: "A pull request is reviewed while its blockers are still open.",
			Story: func(t ruletest.T) {
				b := dependentInReview(t)
				b.expect(board.InReview, "", "Waiting for CI")
			},
		},
		{
			Rule: "awaitMergeOfBlockers",
			Free: "Either only holds the merge back.",
			Story: func(t ruletest.T) {
				b := dependentInReview(t)
				b.ci(forge.CheckPassed)
				b.expect(board.InReview, "", "on which it depends")
			},
		},
		{
			Rule: "screenMerge",
			Story: func(t ruletest.T) {
				b := exposedBump(t, autoMerge)
				b.turnGreen()
				b.expect(board.InReview, "", "read the diff")
			},
		},
	})
}

func TestTheOrderOfTaskRules(t *testing.T) {
	ruletest.Check(t, board.TaskRules, []ruletest.Row{
		{
			Rule:   "awaitVerdict",
			Before: "Whoever has delivered is not asked to deliver.",
			Story: func(t ruletest.T) {
				b := withTask(t)
				b.Issues[1].Assignees = []forge.Login{maintainer}
				b.say("/drover deliver The first.")
				b.expect(board.InReview, "", "read the deliverable")
			},
		},
		{
			Rule:   "awaitAssignee",
			Before: "Assigning a task takes it from a coder that has begun.",
			Story: func(t ruletest.T) {
				b := withTask(t)
				b.claim(1)
				b.Issues[1].Assignees = []forge.Login{maintainer}
				b.expect(board.Ready, "", "to whom it is assigned")
			},
		},
		{
			Rule:  "followJob",
			Free:  "No job is open while an answer is awaited.",
			Story: runningJobGoesOn("ready", "task"),
		},
		{
			Rule:  "awaitAnswer",
			Free:  "A coder runs, and so asks, only once a retry's pause is over.",
			Story: questionHoldsTheCard("ready", "task"),
		},
		{
			Rule:   "awaitRetry",
			Before: "A failure shows until its pause is over, whatever else then holds the card.",
			Story:  pauseOutlastsAnEdit("ready", "task"),
		},
		{
			Rule:   "requireReady",
			Before: "People can mend the text while the blockers are being built.",
			Story:  thinTextIsToldOfFirst("ready", "task"),
		},
		{
			Rule:   "awaitBlockers",
			Before: "Work starts only on what it depends on.",
			Story:  dependentStartsNoJob("ready", "task"),
		},
		{
			Rule: "startTask",
			Story: func(t ruletest.T) {
				b := withTask(t)
				same(t, "the job", b.claim(1).Kind, job.Task)
			},
		},
	})
}

func TestTheOrderOfPlanRules(t *testing.T) {
	ruletest.Check(t, board.PlanRules, []ruletest.Row{
		{
			Rule:   "screenWork",
			Before: "A branch starts workflows.",
			Story: func(t ruletest.T) {
				b := fromStranger(t, "", "plan")
				b.finish(idea, withDecision(outline()))
				b.expectHeld()
			},
		},
		{
			Rule: "publishCommit",
			Free: "A commit is staged only once its job is over.",
			Story: func(t ruletest.T) {
				b := withIdea(t)
				b.Rules.SignedCommits = true
				b.finish(idea, withDecision(outline()))
				b.expect(board.InReview, "", "`/drover approve` on")
			},
		},
		{
			Rule:  "followJob",
			Free:  "No job is open while an answer is awaited.",
			Story: runningJobGoesOn("plan"),
		},
		{
			Rule:  "awaitAnswer",
			Free:  "A coder runs, and so asks, only once a retry's pause is over.",
			Story: questionHoldsTheCard("plan"),
		},
		{
			Rule:   "awaitRetry",
			Before: "A failure shows until its pause is over, whatever else then holds the card.",
			Story:  pauseOutlastsAnEdit("plan"),
		},
		{
			Rule:   "awaitBlockers",
			Before: "Work starts only on what it depends on.",
			Story:  dependentStartsNoJob("plan"),
		},
		{
			Rule:   "startPlan",
			Before: "The rules after it read the outline.",
			Story: func(t ruletest.T) {
				b := withIdea(t)
				same(t, "the job", b.claim(idea).Kind, job.Plan)
			},
		},
		{
			Rule:   "awaitAcceptance",
			Before: "No decision is proposed for an outline that may yet be rejected.",
			Story: func(t ruletest.T) {
				b := withIdea(t)
				b.finish(idea, withDecision(outline("It is too big.")))
				b.expect(board.InReview, "", "weigh 1 objection")
				same(t, "the pull requests", len(b.Issues[idea].Pulls), 0)
			},
		},
		{
			Rule:   "proposeDecisions",
			Before: "The decisions do not wait until every issue is filed.",
			Story: func(t ruletest.T) {
				b := withIdea(t)
				b.claim(idea)
				b.report(idea, withDecision(outline()))
				b.pass(idea)
				same(t, "the pull requests", len(b.Issues[idea].Pulls), 1)
			},
		},
		{
			Rule:   "fileIssues",
			Before: "The issues are the children that it waits for.",
			Story: func(t ruletest.T) {
				b := withIdea(t)
				b.finish(idea, outline())
				same(t, "the issues", len(b.Issues), secondFeature)
			},
		},
		{
			Rule: "awaitChildren",
			Story: func(t ruletest.T) {
				b := withIdea(t)
				b.finish(idea, outline())
				b.expect(board.InReview, "", "0 of 2 done")
			},
		},
	})
}

func TestTheOrderOfEpicRules(t *testing.T) {
	ruletest.Check(t, board.EpicRules, []ruletest.Row{
		{
			Rule:   "awaitBlockers",
			Before: "Its sub-issues start only on what the epic depends on.",
			Story: func(t ruletest.T) {
				b := newBench(t, "")
				b.Open(maintainer, "Files", dependency, "ready", "epic")
				b.Open(maintainer, "The blocker", "")
				b.attach(1, "a.txt")
				b.expect(board.Ready, "", "on which it depends")
				same(t, "the jobs", len(b.jobs), 0)
			},
		},
		{
			Rule:   "readyChildren",
			Before: "The last rule always settles.",
			Story: func(t ruletest.T) {
				b := newBench(t, "")
				child := b.attach(b.Open(maintainer, "Files", "", "ready", "epic"), "a.txt")
				b.expectOf(child, board.Ready, "", "free runner")
			},
		},
		{
			Rule: "awaitChildren",
			Story: func(t ruletest.T) {
				b := newBench(t, "")
				b.attach(b.Open(maintainer, "Files", "", "ready", "epic"), "a.txt")
				b.expect(board.InProgress, "", "0 of 1 done")
			},
		},
	})
}

// dependency starts the text of a card that waits for the second issue.
const dependency = "Depends on #2\n\n"

// withBlocker opens a card with a text and labels, and a second issue that stays open.
func withBlocker(t tester, policyText, text string, labels ...string) *bench {
	b := newBench(t, policyText)
	b.Open(maintainer, "Add a.txt", text, labels...)
	b.Open(maintainer, "The blocker", "")
	return b
}

func dependentInReview(t tester) *bench {
	b := withBlocker(t, autoMerge, boardtest.Text("a.txt"), "ready")
	b.finish(1, b.passed())
	b.Edit(maintainer, 1, dependency+boardtest.Text("a.txt"))
	return b
}

func withDecision(result job.Result) job.Result {
	result.Outline.Decisions = []job.Decision{{Title: "Text", Context: "A format.", Options: []string{"txt", "md"}, Chosen: "txt", Because: "It is plain."}}
	return result
}

// These stories are for the rules that several kinds of card share. The labels choose the kind.

func runningJobGoesOn(labels ...string) func(ruletest.T) {
	return func(t ruletest.T) {
		b := withBlocker(t, "", boardtest.Text("a.txt"), labels...)
		b.claim(1)
		b.setPolicy("gate: make other")
		b.expect(board.InProgress, "", "has started")
	}
}

func pauseOutlastsAnEdit(labels ...string) func(ruletest.T) {
	return func(t ruletest.T) {
		b := withBlocker(t, strict, boardtest.Text("a.txt"), labels...)
		b.finish(1, failed(job.Infrastructure))
		b.Edit(maintainer, 1, dependency)
		b.expect(board.Ready, rule.BlockTransient, "try again")
	}
}

func thinTextIsToldOfFirst(labels ...string) func(ruletest.T) {
	return func(t ruletest.T) {
		b := withBlocker(t, strict, dependency, labels...)
		b.expect(board.Backlog, rule.BlockSpec, "not ready")
	}
}

func dependentStartsNoJob(labels ...string) func(ruletest.T) {
	return func(t ruletest.T) {
		b := withBlocker(t, "", dependency+boardtest.Text("a.txt"), labels...)
		b.expect(board.Ready, "", "on which it depends")
	}
}

func questionHoldsTheCard(labels ...string) func(ruletest.T) {
	return func(t ruletest.T) {
		b := newBench(t, "")
		b.Open(maintainer, "Add it", boardtest.Text("a.txt"), labels...)
		b.ask("Which one?")
		b.expect(board.Ready, rule.BlockQuestion, "to answer")
	}
}
