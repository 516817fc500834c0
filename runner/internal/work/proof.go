package work

import (
	"context"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/proof"
)

// Prove gives the result the proof of Head. It runs the gate on Head only if the
// proof needs that, and the result has no verdict yet. It needs no checkout.
func (j *Job) Prove(ctx context.Context) error {
	if j.Order.Proof.Off {
		return nil
	}
	co := &Checkout{Job: j, Tree: j.Tree, Plan: j.CurrentPlan()}
	change, err := co.readChange(ctx)
	if err != nil {
		return err
	}
	return co.prove(ctx, change)
}

func (co *Checkout) prove(ctx context.Context, change proof.Change) error {
	verdict := sync.OnceValues(func() (_ job.Gate, err error) {
		if co.Result.Gate.Verdict == "" {
			co.Result.Gate, err = co.judgeConfirmed(ctx, change.Head)
		}
		return co.Result.Gate, err
	})
	established, err := proof.Establish(ctx, change, &bench{co: co, head: verdict})
	if err == nil {
		co.report(established)
	}
	return err
}

func (co *Checkout) judgeConfirmed(ctx context.Context, commit job.SHA) (job.Gate, error) {
	first, err := co.judge(ctx, commit)
	if err != nil {
		return first, err
	}
	return co.confirm(ctx, commit, first)
}

func (co *Checkout) readChange(ctx context.Context) (change proof.Change, err error) {
	change = proof.Change{
		Head: co.Tree.Head(), BasePaths: slices.Collect(maps.Keys(co.Base.Blobs)),
		TestFiles: co.Order.Proof.TestFiles, Listed: co.Order.Brief.Files, Doubted: co.Order.Proof.Doubted,
	}
	change.Base, err = co.Tree.ForkOfHead(ctx)
	if err != nil {
		return change, err
	}
	change.Edits, err = co.Tree.Edits(ctx, change.Base, change.Head)
	if err != nil {
		return change, err
	}
	change.Gate, err = co.Plan.Definition(func(paths []string) (map[string][]byte, error) {
		return co.Tree.ReadFiles(ctx, co.Tree.Base(), paths)
	})
	return change, err
}

func (co *Checkout) report(established job.Proof) {
	if co.Result.Gate.Flaky {
		established = proof.WithNotices(established, proof.AboutGate(job.FlakyGate, co.Result.Gate))
	}
	for i, notice := range established.Notices {
		established.Notices[i].Detail = co.Host.Secrets.Redact(notice.Detail)
	}
	co.Result.Proof = &established
	if established.Old.Outcome != job.OldUntouched || established.New.Outcome != job.NewNone {
		co.Step("proof finished", "old tests", established.Old.Outcome, "new tests", established.New.Outcome)
	}
}

// judgeCommit gives the result the verdict on Head, and its proof.
func (e *Editor) judgeCommit(ctx context.Context) error {
	e.noteDeadService()
	change, err := e.readChange(ctx)
	if err != nil {
		return err
	}
	if e.hasProved(change) {
		e.Result.Proof.Head = change.Head
		return nil
	}
	if len(e.Order.Feedback.Checks) > 0 {
		change.ForCI, err = e.Tree.Edits(ctx, e.Origin, change.Head)
		if err != nil {
			return err
		}
	}
	earlier := e.Result.Gate
	if earlier.Verdict == job.Failed {
		e.redGates = append(e.redGates, proof.AboutGate(job.RedOnTheWay, earlier))
	}
	e.Result.Proof = nil
	if err := e.judgeBesideProof(ctx, change); err != nil {
		return err
	}
	if !failsAlike(earlier, e.Result.Gate) {
		e.Result.Gate, err = e.confirm(ctx, change.Head, e.Result.Gate)
	}
	if err != nil || e.Order.Proof.Off {
		return err
	}
	if e.Result.Proof == nil {
		if err := e.prove(ctx, change); err != nil {
			return err
		}
	}
	e.provedEdits = change.Edits
	*e.Result.Proof = proof.WithNotices(*e.Result.Proof, e.redGates...)
	return nil
}

// hasProved reports whether the result's verdict and proof are of the same files, as when only the message is new.
func (e *Editor) hasProved(change proof.Change) bool {
	return e.Result.Proof != nil && e.Result.Proof.Base == change.Base && slices.Equal(change.Edits, e.provedEdits)
}

// judgeBesideProof gives the result its verdict. Where gates cannot disturb each other, the proof's
// runs start with it, and are stopped if it does not pass. The result then has no proof yet.
func (co *Checkout) judgeBesideProof(ctx context.Context, change proof.Change) (err error) {
	if co.Order.Proof.Off || co.Plan.GateCommand() == "" || !co.gatesRunApart() {
		co.Result.Gate, err = co.judge(ctx, change.Head)
		return err
	}
	early := &bench{co: co, early: true, head: sync.OnceValues(func() (job.Gate, error) { return co.judge(ctx, change.Head) })}
	hopeful, stop := context.WithCancel(ctx)
	defer stop()
	var established job.Proof
	var proving errgroup.Group
	proving.Go(func() (err error) {
		established, err = proof.Establish(hopeful, change, early)
		return err
	})
	co.Result.Gate, err = early.head()
	if err == nil && co.Result.Gate.Verdict == job.Passed {
		if err := proving.Wait(); err != nil {
			return err
		}
		co.report(established)
		return nil
	}
	stop()
	_ = proving.Wait() // Its runs have been stopped.
	// Their company may be why the gate ran out of time.
	if err == nil && co.Result.Gate.Verdict == job.NoVerdict && early.used.Load() {
		co.Result.Gate, err = co.judge(ctx, change.Head)
	}
	return err
}

// idleTests tells the coder, once, that its tests pass without its code. A round
// that has left the tests alone is not told again.
func (e *Editor) idleTests(ctx context.Context) (FollowUp, error) {
	established := e.Result.Proof
	if e.toldOfIdleTests || established == nil || established.New.Outcome != job.NewPass || e.Order.Kind == job.Resolve {
		return FollowUp{}, nil
	}
	e.toldOfIdleTests = true
	own, err := e.Tree.Written(ctx, e.Origin, e.Tree.Head())
	if err != nil || !slices.ContainsFunc(own, func(file string) bool { return slices.Contains(established.New.Files, file) }) {
		return FollowUp{}, err
	}
	return FollowUp{Prompt: prompt.IdleTests(established.New.Files)}, nil
}
