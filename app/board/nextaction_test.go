package board_test

import (
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

func TestAPauseNamesWhoMadeItAndTheCommandThatEndsIt(t *testing.T) {
	for want, pause := range map[string]rule.Pause{
		"a maintainer to resume the repository, which `ada` has paused, in the console or with `drover resume acme/app`": {By: "ada"},
		"the operator to resume the service, which the operator has paused, in the console or with `drover resume`":      {By: forge.Operator, OfService: true},
		"which the token `ci` has paused": {By: forge.TokenLogin("ci")},
		"which someone has paused":        {},
	} {
		repo := board.Repo{Name: "acme/app", Standing: board.Active, Paused: true, Pause: pause}
		has(t, "the wait", board.Admit(board.Job{}, board.Load{Repo: repo}, time.Time{}).NextAction, want)
	}
}

func TestARedCheckIsNamedAtEveryStage(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.finish(1, b.passed())
	b.Report(b.Issues[1].Branch, "slow", forge.CheckPending)
	b.ci(forge.CheckFailed)
	b.expect(board.InReview, "", "Waiting for `slow` to finish, before Drover deals with the failure of `test`.")
	same(t, "the failed checks", b.cards[1].Status.FailedChecks, []string{"test"})

	b.Report(b.Issues[1].Branch, "slow", forge.CheckPassed)
	b.turnRed()
	b.expect(board.InReview, "", "Waiting for a free runner to mend the failure of `test`.")
	b.claim(1)
	b.expect(board.InReview, "", "has started to mend the failure of `test`.")
}

func TestAFailedRefinementIsToldUntilSomeoneActs(t *testing.T) {
	for name, result := range map[string]job.Result{"a failure": failed(job.CoderFailed), "a useless draft": {Draft: &job.Draft{}}} {
		for move, act := range map[string]func(*bench){
			"another try": func(b *bench) { b.say("/drover refine") },
			"an edit":     func(b *bench) { b.Edit(maintainer, 1, "We need it soon.") },
			"an approval": func(b *bench) { b.say("/drover ready") },
		} {
			t.Run(name+", then "+move, func(t *testing.T) {
				b := newBench(t, "")
				b.Open(maintainer, "Add a.txt", "We need it.")
				b.say("/drover refine")
				b.finish(1, result)
				b.expect(board.Backlog, "", "No draft was made: ")
				act(b)
				b.settle()
				same(t, "the failure", b.cards[1].FailedDraft, nil)
			})
		}
	}
}

func TestInvalidDefaultsAreToBeMendedWhereTheyAre(t *testing.T) {
	repo := board.Repo{Name: "acme/app", Policy: board.PolicyFiles{Defaults: "atuo: true\n", Own: "gaet: make\n"}}
	var homes []forge.RepoName
	for _, mistake := range repo.PolicyMistakes() {
		homes = append(homes, mistake.Home)
	}
	same(t, "the homes of the mistakes", homes, []forge.RepoName{"acme/.github", "acme/app"})
}

func TestAFailedLookupHoldsAJobOnlyForAMoment(t *testing.T) {
	now := time.Unix(1000, 0)
	waiting := board.Job{Order: job.Order{Kind: job.Verify}, WaitReason: board.LookupFailed("the siblings", now)}
	load := board.Load{Repo: board.Repo{Standing: board.Active}, Runners: []board.Runner{{Runner: job.Runner{Kinds: []job.Kind{job.Verify}}}}}
	wait := board.Admit(waiting, load, now)
	has(t, "the wait", wait.NextAction, "GitHub, which failed when Drover looked up the siblings")
	same(t, "the wait afterwards", board.Admit(waiting, load, wait.Until), board.WaitReason{})
}

func TestWhoeverIsAskedToMergeHearsOfAnUnfinishedDependency(t *testing.T) {
	b := newBench(t, stacking+"ci: false\n")
	b.file("task")
	b.finish(1, job.Result{Deliverable: "Done."})
	dependent := b.fileAfter(1)
	b.finish(dependent, b.passed())
	b.expectOf(dependent, board.InReview, "", "auto-merge is off. It depends on #1, which should be done first.")

	b.say("/drover approve")
	b.settle()
	same(t, "a warning", strings.Contains(b.cards[dependent].Status.NextAction, "depends"), false)
}

func TestABotsPullRequestIsApprovedByThePolicy(t *testing.T) {
	b := withBump(t, "")
	b.settle()
	same(t, "the approver", b.cards[1].Approval.Approver(), forge.Policy)
}
