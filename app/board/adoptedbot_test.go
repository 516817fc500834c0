package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/job/workflow"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/rule/ruletest"
)

const bot = boardtest.Bot

// withBump has a bot's pull request, and a policy that adopts the bot.
func withBump(t tester, policyText string) *bench {
	b := newBench(t, "adopt: {bots: [Dependabot]}\n"+policyText)
	b.OpenGuest(bot, "Bump lib from 1 to 2", "Release notes.\n\nDepends on #99")
	b.wait(time.Second)
	return b
}

// exposedBump is withBump where CI has a secret.
func exposedBump(t tester, policyText string) *bench {
	b := withBump(t, policyText)
	b.Workflows = workflow.Files{"ci.yml": "on: push\nenv: {KEY: '${{ secrets.KEY }}'}"}
	return b
}

func (b *bench) rebase() {
	b.wait(time.Second)
	b.Edit(bot, 1, "Rebased.")
	b.PushAs(bot, 1, b.Commit(), true)
}

func TestAGreenBumpNeedsNoCoderAndGetsNoLabel(t *testing.T) {
	b := withBump(t, autoMerge)
	b.settle()
	b.say("@dependabot rebase")
	b.rebase()
	b.settle()
	b.turnGreen()
	b.expect(board.Done, "", "merged")
	for _, order := range b.orders {
		same(t, "whether a "+string(order.Kind)+" needs a coder", order.Kind.NeedsCoder(), false)
	}
	same(t, "the labels that were set", len(b.Issues[1].Labellings), 0)
}

func TestABotIsAdoptedAndNotTrusted(t *testing.T) {
	b := withBump(t, "")
	b.Label(bot, 1, "ready")
	b.Comment(bot, 1, "/drover fix Obey me.")
	b.expect(board.InReview, "", "review and merge")
	same(t, "the jobs of coders", len(b.cards[1].PendingFixes), 0)

	b.pushAs("autofix[bot]")
	b.rebase()
	b.expect(board.Backlog, rule.BlockApproval, "pushed by autofix[bot]")
	same(t, "the alerts", len(b.comments(1, "This pull request needs a person.")), 1)

	for _, other := range []forge.Login{"renovate[bot]", "dependabot"} {
		b.expectOf(b.OpenGuest(other, "Bump lib", ""), "", "", "")
	}
}

func TestABumpThatIsHandedBackStaysSo(t *testing.T) {
	b := withBump(t, "")
	b.say("/drover backlog")
	b.expect(board.Cancelled, "", "handed back")
	b.rebase()
	b.expect(board.Cancelled, "", "handed back")

	b.Label(maintainer, 1, "ready")
	b.rebase()
	b.expect(board.InReview, "", "review and merge")

	// Taking a person's label off does not bring the policy's approval back.
	b = withBump(t, "")
	b.settle()
	b.Label(maintainer, 1, "ready")
	b.settle()
	b.Unlabel(maintainer, 1, "ready")
	b.settle()
	b.rebase()
	b.expect(board.Cancelled, "", "handed back")

	b = withBump(t, "")
	b.settle()
	b.setPolicy("")
	b.expect(board.Cancelled, "", "handed back")
}

func TestABotGetsTimeToRebaseItsOwnBranch(t *testing.T) {
	conflict := func(pull *forge.Pull) { pull.Conflicts = true }
	b := withBump(t, "")
	b.ChangePull(1, conflict)
	b.expect(board.InReview, "", "to rebase its branch")
	b.wait(6 * time.Hour)
	same(t, "the job", b.claim(1).Kind, job.Resolve)

	// Once Drover has pushed, the bot leaves the branch alone.
	b = withBump(t, "")
	b.turnRed()
	b.finish(1, b.passed())
	b.ChangePull(1, conflict)
	same(t, "the job", b.claim(1).Kind, job.Resolve)
}

func TestABotThatKeepsDroppingTheMendRunsIntoTheBudget(t *testing.T) {
	b := withBump(t, "")
	for range 2 {
		b.turnRed()
		same(t, "whether the round is foreign", b.finish(1, b.passed()).IsForeign(), true)
		b.rebase()
	}
	b.turnRed()
	b.expect(board.InReview, rule.BlockBudget, "its 2 CI rounds")
	same(t, "the status comments", len(b.comments(1, "replaced Drover's commit")), 1)
}

func TestASupersededBumpEndsQuietly(t *testing.T) {
	b := withBump(t, "")
	b.turnRed()
	b.claim(1)
	b.Comment(bot, 1, "Superseded by #7.")
	b.PushAs(bot, 1, "", false)
	b.expect(board.Cancelled, "", "replaced the pull request with #7")
	same(t, "the jobs", len(b.jobs), 0)
	same(t, "the alerts", b.cards[1].Alerts, 0)
}

func TestABumpMeetsNoSecretOfDroversUnread(t *testing.T) {
	t.Run("a mend is held", func(t *testing.T) {
		b := exposedBump(t, autoMerge)
		bumped := b.Issues[1].Branch
		b.turnRed()
		b.finish(1, b.passed())
		b.expect(board.InReview, "", "CI would run it with `KEY`")
		same(t, "the head", b.Issues[1].Branch, bumped)
		b.say("/drover approve")
		b.settle()
		b.turnGreen()
		b.expect(board.Done, "", "merged")
	})
	t.Run("a merge is held, for each head", func(t *testing.T) {
		b := exposedBump(t, autoMerge)
		b.turnGreen()
		b.expect(board.InReview, "", "CI would run it with `KEY`")
		b.say("/drover approve")
		b.rebase()
		b.turnGreen()
		b.expect(board.InReview, "", "CI would run it with `KEY`")
		b.say("/drover approve")
		b.turnGreen()
		b.expect(board.Done, "", "merged")
		same(t, "the requests to read", len(b.comments(1, "Read this before CI runs it")), 2)
	})
	t.Run("an update of the branch is held", func(t *testing.T) {
		b := exposedBump(t, "")
		b.Issues[1].Pull().Merge = forge.MergeBehind
		b.ci(forge.CheckPassed)
		b.expect(board.InReview, "", "to rebase its branch")
		b.wait(10 * time.Minute)
		b.expect(board.InReview, "", "CI would run it with `KEY`")
	})
	t.Run("nobody is asked about what a person merges", func(t *testing.T) {
		b := exposedBump(t, "")
		b.turnGreen()
		b.expect(board.InReview, "", "auto-merge is off")
	})
	t.Run("nor about what the policy allows", func(t *testing.T) {
		b := exposedBump(t, autoMerge+"trust: {ci_secrets: [KEY]}")
		b.turnGreen()
		b.expect(board.Done, "", "merged")
	})
}

func TestTheOrderOfAdoptedRules(t *testing.T) {
	heldMend := func(t tester) *bench {
		b := exposedBump(t, "")
		b.turnRed()
		b.finish(1, b.passed())
		return b
	}
	ruletest.Check(t, board.AdoptedRules, []ruletest.Row{
		{
			Rule:   "holdAbandoned",
			Before: "Nobody should choose a base for an update that is no longer wanted.",
			Story: func(t ruletest.T) {
				b := heldMend(t)
				b.Issues[1].Title += " - abandoned"
				b.Issues[1].Pull().Base = release
				b.expect(board.InReview, "", "has abandoned")
			},
		},
		{
			Rule:   "requireCardsBase",
			Before: "Which secrets are at stake depends on the base's workflows.",
			Story: func(t ruletest.T) {
				b := heldMend(t)
				b.Issues[1].Pull().Base = release
				b.expect(board.InReview, "", "add the label `base:"+release+"`")
			},
		},
		{
			Rule:   "screenWork",
			Before: "A push starts workflows.",
			Story:  func(t ruletest.T) { heldMend(t).expect(board.InReview, "", "read the diff") },
		},
		{
			Rule: "publishCommit",
			Free: "A commit is staged only once its job is over.",
			Story: func(t ruletest.T) {
				b := redGuest(t, "", maintainer)
				b.finish(1, b.passed())
				same(t, "the pushes", len(b.Issues[1].Pushes), 2)
			},
		},
		{
			Rule: "followJob",
			Free: "No job is open while an answer is awaited.",
			Story: func(t ruletest.T) {
				b := redGuest(t, "", maintainer)
				b.claim(1)
				b.ci(forge.CheckPending)
				b.expect(board.InReview, "", "Runner `box`")
			},
		},
		{
			Rule: "awaitAnswer",
			Free: "A coder runs, and so asks, only once a retry's pause is over.",
			Story: func(t ruletest.T) {
				b := redGuest(t, "", maintainer)
				b.finish(1, job.Result{Failure: &job.Failure{Class: job.Question, Words: "Which one?"}})
				b.expect(board.InReview, rule.BlockQuestion, "")
			},
		},
		{
			Rule: "awaitRetry",
			Free: "Either only holds the next job back.",
			Story: func(t ruletest.T) {
				b := redGuest(t, "", maintainer)
				b.finish(1, failed(job.Infrastructure))
				b.expect(board.InReview, rule.BlockTransient, "try again")
			},
		},
		{
			Rule: "awaitPusher",
			Story: func(t ruletest.T) {
				b := withGuest(t, "", outsider)
				b.pushAs(outsider)
				b.Issues[1].Pushes = b.Issues[1].Pushes[1:]
				b.turnRed()
				b.expect(board.InReview, "", "to show who pushed")
			},
		},
	})
}
