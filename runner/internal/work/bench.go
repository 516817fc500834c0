package work

import (
	"context"
	"sync/atomic"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/proof"
)

// trialsAtOnce is how many runs of a job's proofs may go beside its gate.
const trialsAtOnce = 2

// bench runs the gate for a proof, as it is run for any commit.
type bench struct {
	co *Checkout
	// head returns the verdict on the change as it is, and runs the gate at most once.
	head func() (job.Gate, error)
	// early lets trials start before that verdict. used says that one has.
	early bool
	used  atomic.Bool
}

func (b *bench) Head() (job.Gate, error) { return b.head() }

func (b *bench) Try(ctx context.Context, trial proof.Trial) (judged job.Gate, err error) {
	if !b.early {
		head, err := b.head()
		if err != nil || head.Verdict != job.Passed {
			return job.Gate{}, err
		}
	}
	b.used.Store(true)
	commit := trial.Onto
	if trial.Swaps != nil {
		commit, err = b.co.Tree.Mix(ctx, trial.Onto, trial.Swaps)
		if err != nil {
			return job.Gate{}, err
		}
	}
	co := b.checkoutFor(trial)
	judged, err = co.judge(ctx, commit)
	if err == nil && trial.Blames && judged.Verdict != job.Passed {
		judged, err = b.secondLook(ctx, co, commit, judged)
	}
	if judged.Verdict == job.Failed && !co.Plan.IsOwnVerdict(judged) {
		judged.Verdict = job.NoVerdict
	}
	return judged, err
}

// secondLook waits for the head's gate, whose company may have been the trouble.
func (b *bench) secondLook(ctx context.Context, co *Checkout, commit job.SHA, first job.Gate) (job.Gate, error) {
	head, err := b.head()
	if err != nil || head.Verdict != job.Passed {
		return first, err
	}
	if first.Verdict == job.NoVerdict && co.gatesRunApart() {
		return co.judge(ctx, commit)
	}
	return co.confirm(ctx, commit, first)
}

// checkoutFor gives a trial its own voice and result. It has no files: each run makes its own clone.
func (b *bench) checkoutFor(trial proof.Trial) *Checkout {
	child := b.co.Child(trial.Name)
	child.Tree = b.co.Tree
	child.within = job.ProofStep
	if child.gatesRunApart() {
		child.gateTurn = child.trialTurn
	}
	return &Checkout{Job: child, Tree: b.co.Tree, Plan: b.co.Plan}
}

// gatesRunApart reports whether two gates of the job can share no port and no database.
func (j *Job) gatesRunApart() bool {
	granted, _ := j.Host.Settings().Granted(j.Repo.Name)
	hasOwnNetwork := j.Host.ClosesNetwork() && !j.Host.Sandbox.SharesLoopback()
	return hasOwnNetwork && granted.IsEmpty() && len(j.Order.Commands.Allow) == 0
}
