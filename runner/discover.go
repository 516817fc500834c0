package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/prompt"
)

// maxProblem keeps a card's reason readable.
const maxProblem = 300

// mendGuess follows a trial of the base. If a guess has failed it or none was
// made, a coder works the commands out, unless one has already. It returns the
// trial of the commands that are in force afterwards.
func (a *attempt) mendGuess(ctx context.Context, tried baseTrial) (baseTrial, error) {
	for tried.plan.HasGuess() {
		if !tried.plan.Guessed(tried.outcome) {
			return tried, a.noteTried(ctx)
		}
		if a.alreadyAsked() {
			return tried, nil
		}
		turn, err := a.runner.service.AwaitDiscoveryTurn(ctx, a.Attempt, a.Discovery.Number)
		if err != nil {
			return tried, err
		}
		if turn.Granted {
			return a.discover(ctx, tried)
		}
		// Another job came first. What it found has yet to pass on this runner.
		isNew := foundIn(turn.Latest) != foundIn(a.Discovery)
		a.Discovery = turn.Latest
		if isNew {
			if tried, err = a.tryBase(ctx); err != nil {
				return tried, err
			}
		}
	}
	return tried, nil
}

func foundIn(d job.Discovery) job.Found {
	if d.Found == nil {
		return job.Found{Setup: job.Auto, Gate: job.Auto}
	}
	return *d.Found
}

// untried reports whether the service has no trial of the Auto commands that still counts.
func (a *attempt) untried() bool {
	known := a.Discovery
	return known.Number == 0 || known.Retried || known.Policy != a.Order.Commands
}

// guessIsUntested reports whether trying the base could change the commands.
func (a *attempt) guessIsUntested() bool {
	if !a.Order.Commands.HasAuto() {
		return false
	}
	plan := a.currentPlan()
	if plan.LacksGate() {
		return !a.alreadyAsked()
	}
	return plan.HasGuess() && a.untried()
}

// ignoreAbsentCoder is for jobs that a runner takes without having a coder ready.
func ignoreAbsentCoder(err error) error {
	if failure, ok := errors.AsType[*job.Failure](err); ok && failure.Class == job.Unavailable {
		return nil
	}
	return err
}

func (a *attempt) alreadyAsked() bool {
	return a.Discovery.Asked && !a.untried() && a.Discovery.Digest == digest(a.base.blobs, a.Discovery.Sources)
}

// noteTried spares jobs without a preflight another trial.
func (a *attempt) noteTried(ctx context.Context) error {
	if !a.untried() {
		return nil
	}
	made := a.Discovery
	made.Asked = made.Found != nil
	made.Problem = ""
	return a.saveDiscovery(ctx, made)
}

func (a *attempt) saveDiscovery(ctx context.Context, made job.Discovery) error {
	made.Policy = a.Order.Commands
	latest, err := a.runner.service.SaveDiscovery(ctx, a.Attempt, a.Discovery.Number, made)
	if err != nil {
		return fmt.Errorf("tell the service of the setup and the gate: %w", err)
	}
	a.Discovery = latest
	return nil
}

// discover asks a coder, and has the service remember the outcome, good or bad.
func (a *attempt) discover(ctx context.Context, tried baseTrial) (baseTrial, error) {
	a.step("working out setup and gate")
	blobs := a.base.blobs
	paths := slices.Sorted(maps.Keys(blobs))
	documents := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !gate.IsDocument(path) })
	ci := slices.DeleteFunc(paths, func(path string) bool { return !gate.IsCI(path) })
	result, err := a.inquire(ctx, prompt.Inquiry{
		Repo: a.Repo.Name, Policy: a.Order.Commands, Setup: tried.plan.SetupCommand(), Gate: tried.plan.GateCommand(), Outcome: tried.outcome,
		Files: slices.Concat(documents, ci[:min(len(ci), job.MaxSources)]),
	})
	if failure, ok := errors.AsType[*job.Failure](err); ok && ctx.Err() == nil && (failure.Class == job.CoderFailed || failure.Class == job.Timeout) {
		result.problem = failure.Reason
	} else if err != nil { // No coder has had its say, so there is nothing to remember.
		return tried, err
	}

	// Commands that once passed stay, because the base may only be broken for now.
	made := job.Discovery{Asked: true, Found: cmp.Or(result.found, a.Discovery.Found), Problem: process.First(a.runner.secrets.Redact(result.problem), maxProblem)}
	if result.found != nil {
		tried = result.proof
	}
	// Without a gate nothing goes red, and each edit of a document would ask again.
	if tried.outcome.Verdict != job.GateNotFound {
		made.Sources = existing(blobs, result.sources)
		if made.Sources == nil {
			made.Sources = existing(blobs, documents)
		}
	}
	made.Digest = digest(blobs, made.Sources)
	a.step("setup and gate worked out", "found", result.found != nil, "problem", made.Problem)
	return tried, a.saveDiscovery(ctx, made)
}

// existing returns those of the paths that the base has, up to the limit.
func existing(blobs map[string]job.SHA, paths []string) []string {
	var kept []string
	for _, file := range paths {
		file = path.Clean(file)
		if blobs[file] != "" && len(file) <= job.MaxCommand && len(kept) < job.MaxSources {
			kept = append(kept, file)
		}
	}
	return kept
}

// digest changes when a source or a file of CI does.
func digest(blobs map[string]job.SHA, sources []string) string {
	hash := sha256.New()
	for _, file := range slices.Sorted(maps.Keys(blobs)) {
		if gate.IsCI(file) || slices.Contains(sources, file) {
			hash.Write(fmt.Appendf(nil, "%q %s\n", file, blobs[file]))
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
