package board_test

import (
	"slices"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/retro"
	"github.com/drover/drover/app/rule"
)

func withTrigger(b *bench, trigger board.Trigger) *bench {
	filing := board.Filing{Issue: board.NewIssue{Title: "A", Body: boardtest.Text("a.txt"), By: forge.Policy, Approved: true, Trigger: trigger}}
	b.requests[b.Open("drover[bot]", filing.Issue.Title, filing.Write().Body)] = []board.Request{filing.Request(b.now)}
	return b
}

func TestARoutinesRunWithNothingToChangeClosesQuietly(t *testing.T) {
	b := withTrigger(newBench(t, ""), board.Trigger{Routine: "tidy"})
	result := job.Result{Failure: &job.Failure{Class: job.NoDiff, Words: "All is tidy, @maintainer."}}
	order := b.finish(1, result)
	b.expect(board.Done, "", "found nothing to change")
	same(t, "whether the issue is open", b.Issues[1].Open, false)
	same(t, "the alerts", b.cards[1].Alerts, 0)
	same(t, "whether its history says that nothing was merged", slices.ContainsFunc(b.events, board.Event.IsNeedless), true)
	same(t, "the comments with the coder's words", len(b.comments(1, "All is tidy, `@maintainer`.")), 1)
	same(t, "the retro's class", retro.OutcomeOf(order, result), "")
}

func TestNoChangeIsAFailureWhereThereWasWork(t *testing.T) {
	gaveUp := failed(job.NoDiff)
	gaveUp.Gate.Verdict = job.Failed
	b := withTrigger(newBench(t, ""), board.Trigger{Routine: "tidy"})
	b.finish(1, gaveUp)
	b.expect(board.Ready, rule.BlockNoDiff, "")

	b = mendingCard(t)
	b.finish(1, failed(job.NoDiff))
	b.expect(board.Ready, rule.BlockNoDiff, "")
}

func mendingCard(t tester) *bench {
	b := newBench(t, "merge: {auto: true}\ngate: ''\n")
	b.redBases = map[string]board.RedBase{"main": {Spell: 1, Card: 1, NextAction: "Waiting for #1."}}
	return withTrigger(b, board.Trigger{Base: "main", Spell: 1})
}

func TestTheBuildForARedBaseWaitsForNeitherPreflightNorReviewers(t *testing.T) {
	b := mendingCard(t)
	order := b.claim(1)
	same(t, "whether it has a preflight", order.Preflight, false)
	load := board.Load{
		Repo: b.Repo, Limits: b.policy().Limits, InReview: 99,
		Runners: []board.Runner{{Runner: job.Runner{Kinds: []job.Kind{job.Build}, Coders: []job.Coder{{Name: "coder", Tier: 1}}}}},
	}
	same(t, "its wait", board.Admit(board.Job{Order: order}, load, b.now).NextAction, "")
}

func TestTheFixOfARedBaseGetsARoundForWhatFailsThereToo(t *testing.T) {
	b := mendingCard(t)
	b.Report(b.Base, "test", forge.CheckFailed)
	b.finish(1, b.passed())
	for range 2 {
		b.ci(forge.CheckFailed)
		b.settle()
	}
	same(t, "the job", b.claim(1).Kind, job.Fix)
}
