package runner

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/chore"
	"github.com/drover/drover/runner/internal/gate"
)

// proposer works a chore out on a checkout of the base.
type proposer func(ctx context.Context, base *bench, files *os.Root, ignores chore.Ignores) (*chore.Proposal, error)

// onboard looks the base over, and tries its commands.
func (a *attempt) onboard(ctx context.Context) error {
	return a.doChore(ctx, func(ctx context.Context, base *bench, files *os.Root, ignores chore.Ignores) (*chore.Proposal, error) {
		survey := chore.Look(files.FS(), a.Order)
		tried, err := base.try(ctx)
		if err == nil {
			tried, err = a.mendGuess(ctx, tried)
		}
		rehearsal := chore.Rehearsal{
			Base: a.tree.Base(), Setup: tried.plan.SetupCommand(), Gate: tried.plan.GateCommand(),
			Outcome: tried.outcome, Cause: gate.Cause(tried.outcome.Output), Offer: tried.plan.Offer(), Leftovers: tried.leftovers,
		}
		return survey.Onboard(rehearsal, ignores), ignoreAbsentCoder(err)
	})
}

// teach adds lessons to AGENTS.md.
func (a *attempt) teach(ctx context.Context) error {
	return a.doChore(ctx, func(_ context.Context, _ *bench, files *os.Root, ignores chore.Ignores) (*chore.Proposal, error) {
		proposal, err := chore.Teach(files.FS(), a.Order.Chore.Lessons, ignores)
		return proposal, unwritable(err)
	})
}

func (a *attempt) doChore(ctx context.Context, propose proposer) error {
	proposal, err := a.onCleanBase(ctx, propose)
	if err != nil {
		return err
	}
	for _, seen := range proposal.Checkup {
		seen.Text = a.runner.secrets.Redact(seen.Text)
		a.result.Checkup = append(a.result.Checkup, seen)
	}
	if proposal.Empty() {
		return nil
	}
	if err := a.commitProposal(ctx, proposal); err != nil {
		return err
	}
	return a.publish(ctx)
}

// onCleanBase keeps what the base's commands leave behind out of the commit, and
// an earlier proposal on the card's branch out of the findings.
func (a *attempt) onCleanBase(ctx context.Context, propose proposer) (proposal *chore.Proposal, err error) {
	err = a.onSpareBase(ctx, func(base *bench) error {
		files, err := os.OpenRoot(base.tree.Dir())
		if err != nil {
			return err
		}
		defer func() { _ = files.Close() }()
		var unanswered error
		proposal, err = propose(ctx, base, files, func(path string) bool {
			ignored, err := base.tree.Ignores(ctx, path)
			unanswered = cmp.Or(unanswered, err)
			return ignored
		})
		return errors.Join(err, unanswered)
	})
	return proposal, err
}

func (a *attempt) commitProposal(ctx context.Context, proposal *chore.Proposal) error {
	if _, err := a.checkout(ctx, a.tree); err != nil {
		return err
	}
	if err := a.tree.BeginEditing(ctx); err != nil {
		return err
	}
	files, err := os.OpenRoot(a.tree.Dir())
	if err != nil {
		return err
	}
	defer func() { _ = files.Close() }()
	if err := proposal.Write(files); err != nil {
		return unwritable(err)
	}
	if differs, err := a.tree.Collect(ctx, a.tree.Base()); err != nil || !differs {
		return cmp.Or(err, unwritable(errors.New("they lead to files that git ignores")))
	}
	return a.tree.Commit(ctx, a.commitMessage())
}

func unwritable(err error) error {
	if err == nil {
		return nil
	}
	return &job.Failure{Class: job.Unpublishable, Reason: "the additions cannot be written: " + err.Error()}
}
