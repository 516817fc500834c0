package landing

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/rule/ruletest"
	"github.com/drover/drover/app/train"
)

// This file is the contract of the rules' order. Each row says why its rule comes
// before the next, with a story in which both apply. ruletest proves the rows.

func TestTheOrderOfReviewRules(t *testing.T) {
	ruletest.Check(t, &reviewRules, []ruletest.Row{
		{
			Rule:   "awaitHead",
			Before: "A head that GitHub never shows must become a block, whatever else is awaited.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.Branch.Head = "newer"
				p.state.Description.Retitle = true
				p.says("newest commit")
			},
		},
		{
			Rule:   "awaitTitle",
			Before: "A job would be told the old title, and nothing is reported under one.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.state.Description.Retitle = true
				p.Pull.Conflicts = true
				p.says("change the title")
				p.postsProof(false)
			},
		},
		{
			Rule:   "reportProof",
			Before: "Reviewers get the proof whatever else the pull request needs.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.Pull.Conflicts = true
				p.postsProof(true)
			},
		},
		{
			Rule:   "resolveConflict",
			Before: "A round would work on files that the merge of the base then changes.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.Pull.Conflicts = true
				p.state.PendingFixes = []job.Comment{{ID: "fix"}}
				p.wants(job.Resolve)
			},
		},
		{
			Rule:   "answerComments",
			Before: "The round makes a new head, so this one is not worth a proof.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.state.PendingFixes = []job.Comment{{ID: "fix"}}
				p.state.Proof = nil
				p.wants(job.Fix)
			},
		},
		{
			Rule:   "proveHead",
			Before: "The proof is made while CI runs, so that it adds no wait.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.state.Proof.Head = "earlier"
				p.Pull.Checks[0].State = forge.CheckPending
				p.wants(job.Prove)
			},
		},
		{
			Rule:   "judgeChecks",
			Before: "A check that is running or red is the real reason to wait.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.Pull.Checks[0].State = forge.CheckPending
				p.state.Drafting.EndedAt = p.Now
				p.says("`test` to finish")
			},
		},
		{
			Rule:   "awaitUndraftedChecks",
			Before: "An expected check's time to start must not run while the draft's checks are still due.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.state.Drafting.EndedAt = p.Now
				p.state.Evidence.Expected = &[]Expectation{{Name: "lint"}}
				p.says("no longer a draft")
			},
		},
		{
			Rule:   "awaitExpected",
			Before: "A review spends a run, which a late red check would waste.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.state.Evidence.Expected = &[]Expectation{{Name: "lint"}}
				p.Policy.Review.Gate = true
				p.says("`lint` to start")
			},
		},
		{
			Rule:   "reviewHead",
			Before: "A round for the review's findings, like one for a red check, hears late remarks too.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.Policy.Review.Gate = true
				p.Late = []job.Remark{{ID: "1", Author: "ada", Body: "Mind the cache."}}
				p.wants(job.Review)
			},
		},
		{
			Rule:   "answerLateRemarks",
			Before: "A person does not wait for a bot.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.Late = []job.Remark{{ID: "1", Author: "ada", Body: "Mind the cache."}}
				p.needsBot()
				p.wants(job.Fix)
			},
		},
		{
			Rule:   "awaitBots",
			Before: "People are asked to look only at what coders and bots have passed.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.needsBot()
				p.needsReviewer()
				p.says("the review of `copilot-pull-request-reviewer`")
				p.asksForReview(false)
			},
		},
		{
			Rule: "requestReviewers",
			Free: "Reviewers are never asked for a draft, and only a draft is gated again.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.Policy.Merge.Auto = false
				p.needsReviewer()
				p.asksForReview(true)
			},
		},
		{
			Rule:   "regateDraft",
			Before: "The new gate may pass, and then no person need mend the draft.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.Pull.Draft = true
				p.state.Build.Gate.Verdict = job.Failed
				p.state.Build.Commands = "older"
				p.wants(job.Verify)
			},
		},
		{
			Rule:   "awaitRelease",
			Before: "Nobody is pressed to approve what a person is holding back.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.Pull.Labels = forge.Labels{"merge-hold"}
				p.needsReviewer()
				p.says("`merge-hold`")
			},
		},
		{
			Rule:   "awaitReviewers",
			Before: "The approval that is awaited anyway also accepts the changed tests.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.needsReviewer()
				p.state.Proof.Old.Outcome = job.OldBroken
				p.says("`ada` to approve")
			},
		},
		{
			Rule:   "holdWeakenedTests",
			Before: "An approval settles both, and whoever gives it must know of the tests.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.state.Proof.Old.Outcome = job.OldBroken
				p.state.Declined = []Declined{{Author: "ada", At: p.Now}}
				p.says("the old tests do not hold")
			},
		},
		{
			Rule:   "awaitDeclined",
			Before: "Threads stay open for as long as a reviewer is to come back to them.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.state.Declined = []Declined{{Author: "ada", At: p.Now}}
				p.hasThreadToResolve()
				p.says("declined")
			},
		},
		{
			Rule:   "resolveThreads",
			Before: "No person is asked to resolve what Drover can.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.hasThreadToResolve()
				p.says("GitHub to resolve")
			},
		},
		{
			Rule:   "satisfyGitHub",
			Before: "A person who is to merge gets a pull request that GitHub lets them merge.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.Pull.Merge = forge.MergeBehind
				p.Policy.Merge.Auto = false
				p.says("up to date")
			},
		},
		{
			Rule: "leaveToPerson",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.Policy.Merge.Auto = false
				p.says("auto-merge is off")
				p.standsInLine(false)
			},
		},
	})
}

func TestTheOrderOfMergeRules(t *testing.T) {
	ruletest.Check(t, &mergeRules, []ruletest.Row{
		{
			Rule:   "awaitGreenBase",
			Before: "The gate may fail only because the base does, and nobody need be called for that.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.state.Evidence.Merged.Verdict = job.Failed
				p.RedBase = rule.Wait("Waiting for #1 to mend `main`.")
				p.says("#1 to mend")
				p.standsInLine(false)
			},
		},
		{
			Rule:   "blockFailedMerge",
			Before: "A person hears of the failure at once, and not when its turn comes.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.state.Evidence.Merged.Verdict = job.Failed
				p.Line.Cars = []train.Car{{Pull: 1, Ticket: 1}}
				p.says("update the branch")
				p.standsInLine(false)
			},
		},
		{
			Rule:   "followLine",
			Before: "The merge that is under way will move the base, and void the run.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.Line.Cars = []train.Car{{Pull: 1, Ticket: 1}}
				p.Base.Head = "newer"
				p.says("its turn")
				p.standsInLine(true)
			},
		},
		{
			Rule:   "verifyMergedState",
			Before: "Nothing is merged into a base that the gate has not seen.",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.Pull.Queue.Enabled = true
				p.Base.Head = "newer"
				p.wants(job.Verify)
				p.standsInLine(false)
			},
		},
		{
			Rule: "merge",
			Story: func(t ruletest.T) {
				p := mergeable(t)
				p.says("Waiting for GitHub to merge")
				p.standsInLine(true)
			},
		},
	})
}

// pullCase is the arguments of Next, for a story to change.
type pullCase struct {
	t ruletest.T
	Input
	state State
}

// mergeable is a pull request that no rule holds back.
func mergeable(t ruletest.T) *pullCase {
	rules := policy.Default()
	rules.Merge.Auto = true
	now := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	checks := forge.Checks{{ID: "1", Name: "test", State: forge.CheckPassed}}
	return &pullCase{
		t: t,
		Input: Input{
			Pull:    forge.Pull{Number: 2, State: forge.PullOpen, Head: "head", Base: "main", Ours: true, Checks: checks},
			Branch:  forge.Ref{Name: "topic", Head: "head"},
			Base:    forge.Ref{Name: "main", Head: "base"},
			Answers: rule.Answers{BranchRules: &forge.BranchRules{}, Precedent: &forge.Precedent{}, ChangedFiles: &forge.ChangedFiles{}},
			Policy:  rules,
			Now:     now,
		},
		state: State{
			Build: &Build{Head: "head", Requested: true},
			Proof: &Proved{Proof: job.Proof{Head: "head"}, Terms: termsOf(job.Order{Base: "main", Commands: rules.Commands()})},
			Evidence: Evidence{
				Head:   "head",
				SeenAt: now,
				Merged: &job.Gate{Verdict: job.Passed, Base: "base"},
				Gate:   rules.Commands().Fingerprint(),
			},
		},
	}
}

func (p *pullCase) needsReviewer() {
	p.Policy.Review.Request = []string{"ada"}
	p.state.Build.Requested = false
}

func (p *pullCase) needsBot() {
	p.Policy.Trust.Reviewers = []string{"Copilot"}
	p.Pull.RequestedBots = []forge.Login{"copilot-pull-request-reviewer[bot]"}
	p.AffordsBots = true
}

func (p *pullCase) hasThreadToResolve() {
	p.Answers.BranchRules.ResolvedThreads = true
	p.Pull.Merge = forge.MergeBlocked
	p.Pull.Threads = []forge.Thread{{ID: "thread"}}
	p.state.Threads = map[forge.NodeID]ThreadState{"thread": {Dealt: true}}
}

func (p *pullCase) step() rule.Step {
	_, step := Next(p.state, p.Input)
	return step
}

func (p *pullCase) says(text string) {
	p.t.Helper()
	if step := p.step(); !strings.Contains(step.Say, text) {
		p.t.Fatalf("the step does not say %q: %+v", text, step)
	}
}

func (p *pullCase) wants(kind job.Kind) {
	p.t.Helper()
	if step := p.step(); step.Job == nil || step.Job.Order.Kind != kind {
		p.t.Fatalf("the step wants no %s job: %+v", kind, step)
	}
}

func (p *pullCase) standsInLine(want bool) {
	p.t.Helper()
	if step := p.step(); (step.Place != "") != want {
		p.t.Fatalf("whether the step keeps its place in line is not %t: %+v", want, step)
	}
}

func (p *pullCase) asksForReview(want bool) {
	p.t.Helper()
	request := forge.RequestReview{Number: p.Pull.Number, Reviewer: "ada"}
	if step := p.step(); slices.Contains(step.Once, forge.Write(request)) != want {
		p.t.Fatalf("whether the step asks for a review is not %t: %+v", want, step)
	}
}

func (p *pullCase) postsProof(want bool) {
	p.t.Helper()
	isCheck := func(write forge.Write) bool { return write.Purpose() == forge.PostCheck{}.Purpose() }
	if step := p.step(); slices.ContainsFunc(step.Once, isCheck) != want {
		p.t.Fatalf("whether the step posts the proof is not %t: %+v", want, step)
	}
}
