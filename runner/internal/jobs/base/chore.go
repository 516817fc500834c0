package base

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/chore"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/work"
)

// proposer works a chore out on a checkout of the base.
type proposer func(ctx context.Context, base *work.Checkout, files *os.Root, ignores chore.Ignores) (*chore.Proposal, error)

// Onboard looks the base over, and tries its commands.
func Onboard(ctx context.Context, j *work.Job) error {
	return doChore(ctx, j, func(ctx context.Context, base *work.Checkout, files *os.Root, ignores chore.Ignores) (*chore.Proposal, error) {
		survey := chore.Look(files.FS(), j.Order)
		tried, err := try(ctx, base)
		if err == nil {
			tried, err = mendGuess(ctx, j, tried)
		}
		rehearsal := chore.Rehearsal{
			Base: j.Tree.Base(), Setup: tried.plan.SetupCommand(), Gate: tried.plan.GateCommand(),
			Outcome: tried.outcome, Cause: gate.Cause(tried.outcome.Output), Offer: tried.plan.Offer(), Leftovers: tried.leftovers,
		}
		return survey.Onboard(rehearsal, ignores), ignoreAbsentCoder(err)
	})
}

func doChore(ctx context.Context, j *work.Job, propose proposer) error {
	proposal, err := onCleanBase(ctx, j, propose)
	if err != nil {
		return err
	}
	for _, seen := range proposal.Checkup {
		seen.Text = j.Host.Secrets.Redact(seen.Text)
		j.Result.Checkup = append(j.Result.Checkup, seen)
	}
	if proposal.Empty() {
		return nil
	}
	if err := commitProposal(ctx, j, proposal); err != nil {
		return err
	}
	if err := j.Prove(ctx); err != nil {
		return err
	}
	return j.Publish(ctx)
}

// onCleanBase keeps what the base's commands leave behind out of the commit, and
// an earlier proposal on the card's branch out of the findings.
func onCleanBase(ctx context.Context, j *work.Job, propose proposer) (proposal *chore.Proposal, err error) {
	err = onSpareBase(ctx, j, func(base *work.Checkout) error {
		files, err := os.OpenRoot(base.Tree.Dir())
		if err != nil {
			return err
		}
		defer func() { _ = files.Close() }()
		var unanswered error
		proposal, err = propose(ctx, base, files, func(path string) bool {
			ignored, err := base.Tree.Ignores(ctx, path)
			unanswered = cmp.Or(unanswered, err)
			return ignored
		})
		return errors.Join(err, unanswered)
	})
	return proposal, err
}

func commitProposal(ctx context.Context, j *work.Job, proposal *chore.Proposal) error {
	if _, err := j.CheckOut(ctx, j.Tree); err != nil {
		return err
	}
	if err := j.Tree.BeginEditing(ctx); err != nil {
		return err
	}
	files, err := os.OpenRoot(j.Tree.Dir())
	if err != nil {
		return err
	}
	defer func() { _ = files.Close() }()
	if err := proposal.Write(files); err != nil {
		return unwritable(err)
	}
	differs, err := j.Tree.Collect(ctx, j.Tree.Base())
	if err != nil {
		return err
	}
	if !differs {
		return unwritable(errors.New("they lead to files that git ignores"))
	}
	return j.Tree.Commit(ctx, j.CommitMessage())
}

func unwritable(err error) error {
	if err == nil {
		return nil
	}
	return &job.Failure{Class: job.Unpublishable, Reason: "the additions cannot be written: " + err.Error()}
}
