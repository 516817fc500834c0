package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/rule/ruletest"
)

// This file and rules_work_test.go are the contract of the rules' order. Each
// row says why its rule comes before the next, with a story in which both apply.
// ruletest proves the rows.

const invalidPolicy = "no such key: true"

func TestTheOrderOfEndingRules(t *testing.T) {
	ruletest.Check(t, board.EndingRules, []ruletest.Row{
		{
			Rule:   "holdUnserved",
			Before: "Drover does nothing for an account that it does not serve, not even close an issue.",
			Story: func(t ruletest.T) {
				b := inReview(t, "")
				b.Repo.Standing = board.Unserved
				b.MergePull(1)
				b.expect(board.InReview, rule.BlockInstallation, "drover accounts add")
			},
		},
		{
			Rule:   "finish",
			Before: "A card that is done stays so, whatever becomes of its repository.",
			Story: func(t ruletest.T) {
				b := inReview(t, "")
				b.MergePull(1)
				b.settle()
				b.Repo.Standing = board.Archived
				b.expect(board.Done, "", "merged")
			},
		},
		{
			Rule:   "holdUnreachable",
			Before: "The rules after it read the issue.",
			Story: func(t ruletest.T) {
				b := withChore(t, "")
				b.settle()
				b.Repo.Standing = board.Archived
				b.expect(board.Ready, rule.BlockInstallation, "archived")
			},
		},
		{
			Rule:   "retractChore",
			Before: "No rule is asked once the card is cancelled.",
			Story: func(t ruletest.T) {
				b := withChore(t, "")
				b.finish(1, job.Result{})
				b.SetOpen(1, false)
				b.settle()
				same(t, "the pull request", b.pull().State, forge.PullClosed)
			},
		},
		{
			Rule: "cancelClosed",
			Story: func(t ruletest.T) {
				b := inReview(t, "")
				b.SetOpen(1, false)
				b.expect(board.Cancelled, "", "closed")
			},
		},
	})
}

func TestTheOrderOfRefineRules(t *testing.T) {
	ruletest.Check(t, board.RefineRules, []ruletest.Row{
		{
			Rule:   "awaitDraftVerdict",
			Before: "A draft that exists needs no policy to be accepted.",
			Story: func(t ruletest.T) {
				b := beingRefined(t)
				draft := job.Draft{Spec: "Add it.", Criteria: []string{"It shall be there."}, Files: []job.File{{Path: "a.txt", New: true}}}
				b.finish(1, job.Result{Draft: &draft})
				b.policyText = invalidPolicy
				b.expect(board.Backlog, "", "accept the draft")
			},
		},
		{
			Rule:   "holdOnBadPolicy",
			Before: "Corrected labels would start no draft under an invalid policy.",
			Story: func(t ruletest.T) {
				b := beingRefined(t)
				b.Label(maintainer, 1, "base:nowhere")
				b.policyText = invalidPolicy
				b.expect(board.Backlog, rule.BlockPolicy, "invalid")
			},
		},
		{
			Rule:   "requireChoices",
			Before: "A retry would start no draft without a base.",
			Story: func(t ruletest.T) {
				b := beingRefined(t)
				b.say("/drover block Not now.")
				b.Label(maintainer, 1, "base:nowhere")
				b.expect(board.Backlog, rule.BlockSpec, "does not exist")
			},
		},
		{
			Rule:   "awaitPerson",
			Before: "A blocked card must not promise to try again.",
			Story: func(t ruletest.T) {
				b := pausedDraft(t)
				b.say("/drover block Not now.")
				b.expect(board.Backlog, rule.BlockManual, "Not now.")
			},
		},
		{
			Rule:   "awaitDraftRetry",
			Before: "The pause is there to hold the job back.",
			Story: func(t ruletest.T) {
				b := pausedDraft(t)
				b.expect(board.Backlog, rule.BlockTransient, "try again")
			},
		},
		{
			Rule: "startDraft",
			Story: func(t ruletest.T) {
				b := beingRefined(t)
				same(t, "the job", b.claim(1).Kind, job.Refine)
			},
		},
	})
}

func TestTheOrderOfStartRules(t *testing.T) {
	ruletest.Check(t, board.StartRules, []ruletest.Row{
		{
			Rule:   "requireApproval",
			Before: "A card without approval is in the backlog, blocked or not.",
			Story: func(t ruletest.T) {
				b := inReview(t, "")
				b.say("/drover block Not now.")
				b.wait(time.Minute)
				b.say("/drover backlog")
				b.expect(board.Backlog, "", "add the `ready` label")
			},
		},
		{
			Rule:   "awaitPerson",
			Before: "A person's block stops a running job, which an invalid policy lets finish.",
			Story: func(t ruletest.T) {
				b := newBench(t, "")
				b.claim(b.file())
				b.say("/drover block Not now.")
				b.policyText = invalidPolicy
				b.expect(board.Ready, rule.BlockManual, "Not now.")
				same(t, "the jobs", len(b.jobs), 0)
			},
		},
		{
			Rule:   "holdOnBadPolicy",
			Before: "Corrected labels would start nothing under an invalid policy.",
			Story: func(t ruletest.T) {
				b := newBench(t, "")
				b.file("base:nowhere")
				b.policyText = invalidPolicy
				b.expect(board.Ready, rule.BlockPolicy, "invalid")
			},
		},
		{
			Rule: "requireChoices",
			Story: func(t ruletest.T) {
				b := newBench(t, "")
				b.file("base:nowhere")
				b.expect(board.Ready, rule.BlockSpec, "does not exist")
			},
		},
	})
}

func beingRefined(t tester) *bench {
	b := newBench(t, "")
	b.Open(maintainer, "Add a.txt", "We need it.")
	b.say("/drover refine")
	return b
}

// pausedDraft has a job that runners have given back twice in a row.
func pausedDraft(t tester) *bench {
	b := beingRefined(t)
	b.finish(1, failed(job.Unavailable))
	b.finish(1, failed(job.Unavailable))
	return b
}
