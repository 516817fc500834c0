package demo

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
)

// judge is the maintainer's decision on a card for which Drover has done all that it can.
func (b *rebuild) judge(ctx context.Context) (result, error) {
	card := b.thread.card
	r := result{commit: b.commit.Name, title: b.thread.title, cost: card.Usage.CostUSD, tests: testsNotRun}
	for _, run := range card.Attempts {
		r.take(run)
	}
	switch {
	case card.Blocked != nil:
		r.redBase = card.Blocked.Class == rule.BlockPreflight
		r.hold(card.Blocked.Reason, card.Blocked.Output)
		return r, nil
	case card.PR == nil || !card.NeedsPerson:
		r.hold(card.NextAction, "")
		return r, nil
	}
	pull, err := b.hub.As(maintainer).Pull(b.thread.repo, *card.PR)
	if err != nil {
		return r, err
	}
	r.work = job.SHA(pull.GetHead().GetSHA())
	switch {
	case r.gate.Verdict == job.Failed:
		r.hold(fmt.Sprintf("`%s` fails on the change.", r.gate.Command), r.gate.Output)
		return r, nil
	case r.gate.Verdict == job.NoVerdict:
		r.hold(fmt.Sprintf("`%s` gave no verdict on the change.", r.gate.Command), r.gate.Output)
		return r, nil
	case pull.GetDraft():
		r.hold("The pull request is a draft, because the coder left requirements open.", card.Summary)
		return r, nil
	case r.gate.Verdict == job.GateNotFound:
		r.remark("Drover found no test command, so nothing checked the change. Set `gate` in " + policy.Path + ".")
	case r.gate.Verdict == job.GateOff:
		r.remark("The policy turns the gate off, so nothing checked the change.")
	}
	if err := b.history.Fetch(ctx, b.remote(), r.work); err != nil {
		return r, err
	}
	if b.scripted {
		err = b.compareWithRealCommit(ctx, &r)
	} else {
		err = b.runRealTests(ctx, &r)
	}
	return r, err
}

// compareWithRealCommit finds what Drover lost or added on the way. The pull request
// stands on the commit's real parent, so its files are those that a merge leaves.
func (b *rebuild) compareWithRealCommit(ctx context.Context, r *result) error {
	changes, err := b.history.Diff(ctx, r.work, b.commit.ID)
	if err != nil || len(changes) == 0 {
		return err
	}
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	if b.rules.Format != "" {
		r.remark("After the policy's `format`, these files differ from the real commit's: " + strings.Join(paths, ", "))
		return nil
	}
	r.hold("The pull request differs from the real commit in these files:", strings.Join(paths, "\n"))
	return nil
}

// realTestsBranch holds the coder's work with the real commit's tests, while they run.
const realTestsBranch = "drover/real-tests"

// runRealTests comes after the coder's last turn, so the coder learns nothing from it.
func (b *rebuild) runRealTests(ctx context.Context, r *result) error {
	if !b.commit.HasTests(b.rules.TestFiles) {
		r.tests = testsAbsent
		r.remark("The real commit changes no test file, so only the gate judged the work.")
		return nil
	}
	if r.gate.Verdict != job.Passed {
		return nil
	}
	head, err := b.history.WithTestsOf(ctx, b.commit, r.work, b.rules.TestFiles)
	if err != nil {
		return err
	}
	if err := b.history.Push(ctx, b.remote(), realTestsBranch, head); err != nil {
		return err
	}
	b.tell(b.thread, maintainer, "has the runner try the real commit's tests on the work")
	verified, err := b.verify(ctx, head)
	if err != nil {
		return err
	}
	switch {
	case verified.Failure != nil:
		r.hold("The real commit's tests could not be run: "+verified.Failure.Reason+".", verified.Failure.Output)
	case verified.Gate.Verdict == job.Passed:
		r.tests = testsPassed
	case verified.Gate.Verdict == job.Failed:
		r.tests = testsFailed
		r.hold("The real commit's tests fail on the coder's work.", verified.Gate.Output)
	default:
		r.hold("The real commit's tests gave no verdict.", verified.Gate.Output)
	}
	return b.hub.As(maintainer).DeleteBranch(b.thread.repo, realTestsBranch)
}

// verify has the runner run setup and gate on a commit, as it does before a merge.
// Like a trial, the job belongs to the repository and changes no card.
func (b *rebuild) verify(ctx context.Context, head job.SHA) (job.Result, error) {
	_, card, err := b.store.FindCard(ctx, forge.RepoName(b.thread.repo), b.thread.number)
	if err != nil {
		return job.Result{}, err
	}
	id, err := b.store.QueueTrial(ctx, card, job.Order{
		Kind: job.Verify, Brief: job.Brief{Issue: card.Number, Title: card.Title},
		Base: b.base, Branch: realTestsBranch, Head: head, Commands: b.rules.Commands(),
	})
	if err != nil {
		return job.Result{}, err
	}
	var reported job.Result
	err = until(ctx, func() (bool, error) {
		runs, err := b.store.Runs(ctx, board.Key{Repo: card.Repo})
		i := slices.IndexFunc(runs, func(run query.Run) bool { return run.Attempt.Job == id && run.Result != nil })
		if i >= 0 {
			reported = *runs[i].Result
		}
		return i >= 0, err
	})
	return reported, err
}
