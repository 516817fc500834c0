package proof

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/workspace"
)

// Trial is a run of the gate on a commit with some of its files swapped.
type Trial struct {
	// Name tells it from the others in the transcript.
	Name  string
	Onto  job.SHA
	Swaps []workspace.Version
	// Blames says that a failure would be held against the change, so it must be no flake.
	Blames bool
}

// Bench runs the gate.
type Bench interface {
	// Head returns the verdict on the change as it is, once there is one.
	Head() (job.Gate, error)
	// Try may be called side by side, and before Head has returned. It gives no verdict if setup fails, or Head does not pass.
	Try(ctx context.Context, trial Trial) (job.Gate, error)
}

// Establish runs what the change calls for, which is nothing if it touches no test.
func Establish(ctx context.Context, c Change, bench Bench) (job.Proof, error) {
	p := prover{Change: c, bench: bench, layout: c.layout(), inseparable: c.inseparable()}
	everDoubted, doubted := c.doubts(p.layout)
	proof := job.Proof{Head: c.Head, Base: c.Base, Doubted: everDoubted}
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() (err error) {
		proof.Old, err = p.checkOld(ctx, doubted)
		return err
	})
	both.Go(func() (err error) {
		proof.New, err = p.checkNew(ctx)
		return err
	})
	err := both.Wait()
	proof.Notices = c.notices(p.inseparable)
	return WithNotices(proof, p.flakes...), err
}

type prover struct {
	Change
	bench       Bench
	layout      layout
	inseparable separation

	mu     sync.Mutex
	flakes []job.Notice
}

func (p *prover) checkOld(ctx context.Context, doubted []string) (job.OldTests, error) {
	old, err := p.runOld(ctx)
	switch {
	case old.Outcome == job.OldBroken, old.Outcome == job.OldUnchecked:
		return old, err
	case len(p.inseparable.lost) > 0:
		return unchecked(p.inseparable.lost, "the change edits or removes tests inside source files, which cannot be run apart from their old code"), err
	case len(doubted) > 0:
		return unchecked(doubted, "the coder changed them when CI was red, and the gate may not run what failed there"), err
	}
	return old, err
}

func unchecked(files []string, reason string) job.OldTests {
	run := runOf(files)
	run.Reason = reason
	return job.OldTests{Outcome: job.OldUnchecked, TestRun: run}
}

// runOld puts all the old tests back. If they fail, it tries again without those that the brief lets the change rewrite.
func (p *prover) runOld(ctx context.Context) (job.OldTests, error) {
	all := p.oldTests(p.layout)
	if !all.matters() {
		return job.OldTests{Outcome: job.OldUntouched}, nil
	}
	old, err := p.tryOld(ctx, "old tests", all)
	unlisted := all.unlisted()
	if err != nil || old.Outcome == job.OldHold || old.Outcome == job.OldUntouched || len(unlisted) == len(all.files()) {
		return old, err
	}
	if unlisted.matters() {
		rest, err := p.tryOld(ctx, "old tests that the issue does not list", unlisted)
		if err != nil || rest.Outcome == job.OldBroken || rest.Outcome == job.OldUnchecked {
			return rest, err
		}
	}
	old.Outcome = job.OldExcused
	return old, nil
}

func (p *prover) tryOld(ctx context.Context, name string, m mixture) (job.OldTests, error) {
	judged, run, err := p.try(ctx, Trial{Name: name, Onto: p.Head, Swaps: m.versions(), Blames: true}, m)
	hasNoGate := judged.Verdict == job.GateOff || judged.Verdict == job.GateNotFound
	onlyConfigures := !p.layout.baseHasTests && !slices.ContainsFunc(m.files(), source.MatchString)
	switch {
	// Without a gate, only a change that could lose a test is worth a person's time.
	case hasNoGate && (m.onlyAdds() || onlyConfigures):
		return job.OldTests{Outcome: job.OldUntouched}, err
	case run.Reason != "":
		return job.OldTests{Outcome: job.OldUnchecked, TestRun: run}, err
	case judged.Flaky && p.mayHideFlake(m, judged):
		return unchecked(m.mayWeaken().files(), "they failed in one run and passed in another"), err
	case judged.Verdict == job.Passed:
		return job.OldTests{Outcome: job.OldHold, Added: m.removedFiles(), TestRun: runOf(m.files())}, err
	// New code is bound to lack coverage without its new tests.
	case m.onlyAdds() && gate.LacksOnlyCoverage(judged.Output):
		return job.OldTests{Outcome: job.OldHold, LacksCoverage: true, Added: m.removedFiles(), TestRun: run}, err
	}
	return job.OldTests{Outcome: job.OldBroken, Added: m.removedFiles(), TestRun: run}, err
}

func (p *prover) checkNew(ctx context.Context) (job.NewTests, error) {
	m, hasRest := p.newTests()
	switch gained := p.inseparable.gained; {
	case !m.matters() && gained != nil:
		run := runOf(gained)
		run.Reason = "the new tests are inside source files, and cannot be run apart from their new code"
		return job.NewTests{Outcome: job.NewUnchecked, TestRun: run}, nil
	case !m.matters():
		return job.NewTests{Outcome: job.NewNone}, nil
	case !hasRest:
		return job.NewTests{Outcome: job.NewOnly, TestRun: runOf(m.files())}, nil
	}
	judged, run, err := p.try(ctx, Trial{Name: "new tests on the base", Onto: p.Base, Swaps: m.versions()}, m)
	if err == nil && run.Reason == "" && judged.Verdict == job.Failed {
		run.Reason, err = p.doubtFailure(ctx, judged)
	}
	outcome := job.NewFail
	switch {
	case run.Reason != "":
		outcome = job.NewUnchecked
	case judged.Verdict == job.Passed:
		outcome = job.NewPass
	case run.Unbuilt:
		outcome = job.NewDoNotBuild
	}
	return job.NewTests{Outcome: outcome, TestRun: run}, err
}

// doubtFailure says why a failure on the base may not be the new tests' doing. It is empty if it is.
func (p *prover) doubtFailure(ctx context.Context, failed job.Gate) (string, error) {
	if cause := gate.MachineFault(failed.Output); cause != "" {
		return cause, nil
	}
	base, err := p.bench.Try(ctx, Trial{Name: "the base", Onto: p.Base})
	if base.Verdict == job.Passed {
		return "", err
	}
	failedBefore := gate.FailedTests(base.Output)
	isNew := func(name string) bool { return !slices.Contains(failedBefore, name) }
	if failedBefore != nil && slices.ContainsFunc(gate.FailedTests(failed.Output), isNew) {
		return "", err
	}
	return "the gate does not pass on the base without them either", err
}

// try gives the run a Reason if the verdict says nothing of the tests.
func (p *prover) try(ctx context.Context, trial Trial, m mixture) (job.Gate, job.TestRun, error) {
	run := runOf(m.files())
	judged, err := p.bench.Try(ctx, trial)
	if err != nil {
		return judged, run, err
	}
	if judged.Flaky {
		p.mu.Lock()
		p.flakes = append(p.flakes, AboutGate(job.FlakyGate, judged))
		p.mu.Unlock()
	}
	head, err := p.bench.Head()
	switch {
	case head.Verdict == job.GateOff, head.Verdict == job.GateNotFound:
		run.Reason = "the repository has no gate to run them"
		return head, run, err
	case head.Verdict != job.Passed:
		run.Reason = job.RedChange
	case judged.Verdict == job.Failed:
		failed := gate.FailedTests(judged.Output)
		for _, name := range failed[:min(len(failed), job.MaxProofList)] {
			run.Failed = append(run.Failed, process.First(name, job.MaxProofText))
		}
		run.Unbuilt = gate.IsUnbuilt(judged.Output)
		run.Output = judged.Output
	case judged.Verdict != job.Passed:
		run.Reason = "their run did not get through setup, or was cut short"
		run.Output = judged.Output
	}
	return judged, run, err
}

func runOf(files []string) job.TestRun {
	shown := min(len(files), job.MaxProofList)
	return job.TestRun{Files: files[:shown], MoreFiles: len(files) - shown}
}
