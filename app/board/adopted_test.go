package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

// withGuest has someone's pull request, which the maintainer has just labelled.
func withGuest(t tester, policyText string, author forge.Login) *bench {
	b := newBench(t, policyText)
	b.OpenGuest(author, "Speed it up", "It was slow.\n\n## Acceptance criteria\n- It is fast.\n\n## Files to modify\n- a_test.go\n")
	b.wait(time.Minute)
	b.Label(maintainer, 1, "ready")
	b.wait(time.Second)
	return b
}

// redGuest has one whose check fails for good.
func redGuest(t tester, policyText string, author forge.Login) *bench {
	b := withGuest(t, policyText, author)
	b.turnRed()
	return b
}

// turnRed has the head's check fail, and its rerun too.
func (b *bench) turnRed() {
	b.ci(forge.CheckFailed)
	b.settle()
	b.ci(forge.CheckFailed)
	b.settle()
}

func (b *bench) pushAs(who forge.Login) {
	b.wait(time.Second)
	b.PushAs(who, 1, b.Commit(), false)
	b.wait(time.Second)
}

// turnGreen has the head pass CI, and the gate with the base if that is asked for.
func (b *bench) turnGreen() {
	b.ci(forge.CheckPassed)
	b.settle()
	if open := b.jobs[1]; open != nil && open.Order.Kind == job.Verify {
		b.finish(1, b.passed())
	}
}

func TestAnAdoptedPullRequestIsMendedAndMergedInItsAuthorsWords(t *testing.T) {
	b := redGuest(t, autoMerge, maintainer)
	b.onWrite = func(_ int, write forge.Write) {
		switch write := write.(type) {
		case forge.DescribePull, forge.CloseIssue, forge.DeleteBranch, forge.OpenPull:
			t.Errorf("Drover wants to %s", write.Purpose())
		case forge.PublishCommit:
			same(t, "the write", write, forge.PublishCommit{Commit: write.Commit, From: b.Issues[1].Branch, Branch: "topic-1", Guest: true})
		case forge.Merge:
			same(t, "the merge's words", write.Title+write.Message, "Speed it up (#1)")
		}
	}
	// No runner of ours reports these, and the service must not rely on that.
	meddling := b.passed()
	meddling.Title = "Mine now"
	meddling.Description = "Mine too."
	meddling.Rewording = &job.Rewording{Onto: b.Base}
	order := b.finish(1, meddling)
	same(t, "the round's guest", *order.Guest, job.Guest{Author: "maintainer"})
	same(t, "whether it stages", order.Stages(), true)
	same(t, "the files that excuse a changed test", order.Brief.Files, nil)
	b.turnGreen()
	b.expect(board.Done, "", "merged")
	same(t, "the card", [2]any{b.cards[1].Kind, b.cards[1].Pull}, [2]any{board.Adopted, 1})
}

func TestAnAdoptedPullRequestGetsRoundsForConflictsAndTrustedReviews(t *testing.T) {
	b := withGuest(t, "", outsider)
	b.ChangePull(1, func(pull *forge.Pull) { pull.Conflicts = true })
	same(t, "the job", b.finish(1, b.passed()).Kind, job.Resolve)
	b.Review(outsider, 1, "Mine.", true)
	b.Review(maintainer, 1, "Rename it.", true)
	same(t, "the round's comments", b.fixes(), []string{"Rename it."})
}

// retarget points the pull request at a release's branch.
func (b *bench) retarget() {
	b.Others = map[string]job.SHA{release: b.Commit()}
	b.ChangePull(1, func(pull *forge.Pull) { pull.Base = release })
}

func TestAPullRequestIntoAnotherBranchWaitsUntilALabelNamesThat(t *testing.T) {
	b := withGuest(t, "", maintainer)
	b.retarget()
	b.turnRed()
	b.expect(board.InReview, "", "add the label `base:"+release+"`")
	same(t, "the jobs", len(b.jobs), 0)
	b.Label(maintainer, 1, "base:"+release)
	b.turnRed()
	same(t, "the round's base", b.claim(1).Base, release)
}

func TestABaseLabelThatDoesNotFitIsToBeRemoved(t *testing.T) {
	b := withGuest(t, "", maintainer)
	b.Others = map[string]job.SHA{release: b.Commit()}
	b.Label(maintainer, 1, "base:"+release)
	b.expect(board.InReview, "", "remove the label `base:"+release+"`, or to point the pull request at `"+release+"`")

	b.Unlabel(maintainer, 1, "base:"+release)
	b.turnRed()
	same(t, "the round's base", b.claim(1).Base, boardtest.Main)
}

func TestTakingTheLabelOffHandsItBack(t *testing.T) {
	b := redGuest(t, autoMerge, maintainer)
	b.claim(1)
	b.Unlabel(outsider, 1, "ready")
	b.expect(board.Cancelled, "", "handed back")
	same(t, "the jobs", len(b.jobs), 0)
	same(t, "the labels", len(b.Issues[1].Labels), 0)
	same(t, "the status comments", len(b.comments(1, "Drover: Handed back")), 1)

	b.say("/drover cancel")
	b.expect(board.Cancelled, "", "handed back")
	b.say("/drover ready")
	b.turnRed()
	same(t, "the job", b.claim(1).Kind, job.Fix)

	b.say("/drover backlog")
	b.settle()
	b.MergePull(1)
	b.expect(board.Cancelled, "", "merged while Drover did not have it")
}

func TestOnlyReadyMakesAPullRequestACard(t *testing.T) {
	b := newBench(t, "")
	b.OpenGuest(outsider, "Speed it up", "")
	b.Label(maintainer, 1, "backlog")
	b.Comment(outsider, 1, "/drover ready")
	b.say("/drover cancel")
	b.say("/drover fix An old wish.")
	b.expect("", "", "")

	b.say("/drover ready")
	b.expect(board.InReview, "", "review and merge")
	same(t, "the pending fixes", len(b.cards[1].PendingFixes), 0)
	b.say("/drover retry fresh")
	b.settle()
	same(t, "the refusals", len(b.comments(1, "cannot start it over")), 1)
}

func TestALabelFromBeforeTheInstallationAdoptsNothing(t *testing.T) {
	b := withGuest(t, "", maintainer)
	b.Repo.Since = b.now
	b.expect("", "", "")
}

func TestAnApprovalCoversTheHeadThatWasSeen(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*bench)
		void   string
	}{
		"a trusted push":   {func(b *bench) { b.pushAs(maintainer) }, ""},
		"the author's":     {func(b *bench) { b.pushAs(outsider) }, "pushed by outsider"},
		"an unnamed bot's": {func(b *bench) { b.pushAs("autofix[bot]") }, "pushed by autofix[bot]"},
		"a trusted push on top of the author's": {func(b *bench) {
			b.pushAs(outsider)
			b.pushAs(maintainer)
		}, "pushed by outsider"},
		"a push in the second of the label": {func(b *bench) {
			b.Unlabel(maintainer, 1, "ready")
			b.Label(maintainer, 1, "ready")
			b.PushAs(outsider, 1, b.Commit(), true)
		}, "pushed by outsider"},
		"an edit": {func(b *bench) { b.Edit(outsider, 1, "Other words.") }, "The pull request was edited by outsider"},
		"another base": {func(b *bench) {
			b.retarget()
			b.Label(maintainer, 1, "base:"+release)
		}, "was into `main`"},
		"a reopening": {func(b *bench) {
			b.ClosePull(1)
			b.ReopenPull(outsider, 1)
		}, "reopened by outsider"},
	} {
		t.Run(name, func(t *testing.T) {
			b := withGuest(t, "", outsider)
			b.expect(board.InReview, "", "review and merge")
			test.change(b)
			if test.void != "" {
				b.expect(board.Backlog, rule.BlockApproval, test.void)
				b.say("/drover ready")
			}
			b.expect(board.InReview, "", "review and merge")
			same(t, "the covered head", b.cards[1].Approval.Covers.Head, b.Issues[1].Branch)
		})
	}
}

func TestInAForkOnlyATrustedPersonsPushKeepsTheApproval(t *testing.T) {
	const workflow forge.Login = "github-actions[bot]"
	for name, test := range map[string]struct {
		fromFork bool
		push     forge.Act
		stands   bool
	}{
		"a maintainer's":             {true, forge.Act{By: maintainer}, true},
		"a trusted bot's":            {true, forge.Act{By: workflow}, false},
		"the App's":                  {true, forge.Act{By: "drover[bot]", Ours: true}, false},
		"that bot's, without a fork": {false, forge.Act{By: workflow}, true},
	} {
		t.Run(name, func(t *testing.T) {
			b := withGuest(t, "trust: {bots: [github-actions]}", outsider)
			b.Issues[1].Pull().FromFork = test.fromFork
			b.expect(board.InReview, "", "review and merge")
			b.pushAs(test.push.By)
			b.Issues[1].Pushes[0].Ours = test.push.Ours
			if test.stands {
				b.expect(board.InReview, "", "review and merge")
			} else {
				b.expect(board.Backlog, rule.BlockApproval, "pushed by "+string(test.push.By))
			}
		})
	}
}

func TestAnEarlierPushThatShowsOnlyAfterTheApprovalVoidsIt(t *testing.T) {
	b := withGuest(t, "", outsider)
	b.expect(board.InReview, "", "review and merge")
	b.pushAs(outsider)
	b.Issues[1].Pushes[0].At = b.cards[1].Approval.At.Add(-time.Second)
	b.expect(board.Backlog, rule.BlockApproval, "pushed by outsider")
}

func TestAPullRequestThatLeavesACardsBranchNeedsANewApproval(t *testing.T) {
	b := withGuest(t, autoMerge, maintainer)
	base := b.Issues[1].Pull().Base
	b.ChangePull(1, func(pull *forge.Pull) { pull.Base = "drover/issue-7" })
	b.settle()
	b.ChangePull(1, func(pull *forge.Pull) { pull.Base = base }) // As Drover does when that card starts over.
	b.turnGreen()
	b.expect(board.Backlog, rule.BlockApproval, "was into `drover/issue-7`")
	b.say("/drover ready")
	b.turnGreen()
	b.expect(board.Done, "", "merged")
}

func TestAPushBetweenTheLabelAndTheFirstPassVoidsIt(t *testing.T) {
	b := withGuest(t, autoMerge, outsider)
	b.pushAs(outsider)
	b.ci(forge.CheckPassed)
	b.expect(board.Backlog, rule.BlockApproval, "pushed by outsider")
	same(t, "the jobs", len(b.orders), 0)
}

func TestAButtonApprovesOnlyTheHeadThatItShowed(t *testing.T) {
	b := withGuest(t, "", outsider)
	b.pushAs(outsider)
	b.settle()
	approval := b.press(board.VerbReady, "")
	approval.Revision = b.cards[1].Revision()
	b.pushAs(outsider)
	b.send(approval)
	b.expect(board.Backlog, rule.BlockApproval, "pushed by outsider")
	has(t, "the answer", b.answers[approval.Key], "has changed since you read it")
}

func TestAHeadOfUnknownOriginNeedsAnApprovalThatIsSurelyLater(t *testing.T) {
	b := withGuest(t, "", outsider)
	b.Issues[1].Pushes = nil
	b.expect(board.InReview, "", "to show who pushed")
	b.wait(5 * time.Minute)
	b.expect(board.Backlog, rule.BlockApproval, "does not show who pushed")
	b.say("/drover ready")
	b.expect(board.InReview, "", "review and merge")
}

func TestOnlyTrustedPeoplesPullRequestsGetGrants(t *testing.T) {
	const servers = "mcp: [{name: docs, command: docs-server}]\n"
	order := redGuest(t, servers, maintainer).claim(1)
	same(t, "a maintainer's is foreign, and its servers", [2]any{order.IsForeign(), len(order.MCP)}, [2]any{false, 1})

	// Trusting strangers with CI's secrets gives them nothing of a runner's.
	order = redGuest(t, servers+"trust: {ci_secrets: ['*']}", outsider).claim(1)
	same(t, "a stranger's is foreign, and its servers", [2]any{order.IsForeign(), len(order.MCP)}, [2]any{true, 0})

	b := newBench(t, "")
	b.OpenGuest(maintainer, "Speed it up", "")
	b.pushAs("autofix[bot]")
	b.pushAs(maintainer)
	b.Label(maintainer, 1, "ready")
	b.turnRed()
	same(t, "one with a stranger's commit is foreign", b.claim(1).IsForeign(), true)
}

func TestWhereDroverCannotPushTheCardSaysSo(t *testing.T) {
	for where, arrange := range map[string]func(*bench){
		"cannot push to a fork":                      func(b *bench) { b.Issues[1].Pull().FromFork = true },
		"`topic-1`, which is a default or protected": func(b *bench) { b.Issues[1].Protected = true },
	} {
		b := withGuest(t, autoMerge, maintainer)
		arrange(b)
		b.turnRed()
		b.expect(board.InReview, "", where)
		same(t, "the alerts", len(b.comments(1, "cannot push to its branch")), 1)

		b.pushAs(maintainer)
		b.ci(forge.CheckPassed)
		b.say("/drover fix Rename it.")
		b.expect(board.InReview, "", "`/drover retry` has it go on")
		b.say("/drover retry")
		b.turnGreen()
		b.expect(board.Done, "", "merged")
		for _, order := range b.orders {
			same(t, "whether a job pushes", order.Kind.Pushes(), false)
		}
	}
}

func TestDroverDoesNotRaceAnAuthor(t *testing.T) {
	b := redGuest(t, "", maintainer)
	b.claim(1)
	b.pushAs(maintainer)
	b.settle()
	same(t, "the jobs", len(b.jobs), 0)
	b.turnRed()
	b.expect(board.InReview, "", "in case more is pushed")
	b.wait(10 * time.Minute)
	same(t, "the job", b.claim(1).Kind, job.Fix)
}

func TestAnAuthorsPushLiftsTheBlockOfAFailedRound(t *testing.T) {
	b := redGuest(t, "", maintainer)
	b.finish(1, failed(job.NoDiff))
	b.expect(board.InReview, rule.BlockNoDiff, "")
	b.pushAs(maintainer)
	b.expect(board.InReview, "", "review and merge")
}
