package base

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
	"github.com/drover/drover/runner/internal/work"
)

// maxProblem keeps a card's reason readable.
const maxProblem = 300

// mendGuess follows a trial of the base. If a guess has failed it or none was
// made, a coder works the commands out, unless one has already. It returns the
// trial of the commands that are in force afterwards.
func mendGuess(ctx context.Context, j *work.Job, tried baseTrial) (baseTrial, error) {
	for tried.plan.HasGuess() {
		if !tried.plan.Guessed(tried.outcome) {
			return tried, noteTried(ctx, j)
		}
		if alreadyAsked(j) {
			return tried, nil
		}
		turn, err := j.Host.Service.AwaitDiscoveryTurn(ctx, j.Attempt, j.Discovery.Number)
		if err != nil {
			return tried, err
		}
		if turn.Granted {
			return discover(ctx, j, tried)
		}
		// Another job came first. What it found has yet to pass on this runner.
		isNew := foundIn(turn.Latest) != foundIn(j.Discovery)
		j.Discovery = turn.Latest
		if isNew {
			tried, err = tryBase(ctx, j)
			if err != nil {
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
func untried(j *work.Job) bool {
	known := j.Discovery
	return known.Number == 0 || known.Retried || !known.Policy.Equal(j.Order.Commands)
}

// guessIsUntested reports whether trying the base could change the commands.
func guessIsUntested(j *work.Job) bool {
	if !j.Order.Commands.HasAuto() {
		return false
	}
	plan := j.CurrentPlan()
	if plan.LacksGate() {
		return !alreadyAsked(j)
	}
	return plan.HasGuess() && untried(j)
}

// ignoreAbsentCoder is for jobs that a runner takes without having a coder ready.
func ignoreAbsentCoder(err error) error {
	if failure, ok := errors.AsType[*job.Failure](err); ok && failure.Class == job.Unavailable {
		return nil
	}
	return err
}

func alreadyAsked(j *work.Job) bool {
	return j.Discovery.Asked && !untried(j) && j.Discovery.Digest == digest(j.Base.Blobs, j.Discovery.Sources)
}

// noteTried spares jobs without a preflight another trial.
func noteTried(ctx context.Context, j *work.Job) error {
	if !untried(j) {
		return nil
	}
	made := j.Discovery
	made.Asked = made.Found != nil
	made.Problem = ""
	return saveDiscovery(ctx, j, made)
}

func saveDiscovery(ctx context.Context, j *work.Job, made job.Discovery) error {
	made.Policy = j.Order.Commands
	latest, err := j.Host.Service.SaveDiscovery(ctx, j.Attempt, j.Discovery.Number, made)
	if err != nil {
		return fmt.Errorf("tell the service of the setup and the gate: %w", err)
	}
	j.Discovery = latest
	return nil
}

// discover asks a coder, and has the service remember the outcome, good or bad.
func discover(ctx context.Context, j *work.Job, tried baseTrial) (baseTrial, error) {
	j.Step("working out setup and gate")
	blobs := j.Base.Blobs
	paths := slices.Sorted(maps.Keys(blobs))
	documents := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !gate.IsDocument(path) })
	ci := slices.DeleteFunc(paths, func(path string) bool { return !gate.IsCI(path) })
	result, err := inquire(ctx, j, prompt.Inquiry{
		Repo: j.Repo.Name, Policy: j.Order.Commands, Setup: tried.plan.SetupCommand(), Gate: tried.plan.GateCommand(), Outcome: tried.outcome,
		Files: slices.Concat(documents, ci[:min(len(ci), job.MaxSources)]),
	})
	if failure, ok := errors.AsType[*job.Failure](err); ok && ctx.Err() == nil && (failure.Class == job.CoderFailed || failure.Class == job.Timeout) {
		result.problem = failure.Reason
	} else if err != nil { // No coder has had its say, so there is nothing to remember.
		return tried, err
	}

	// Commands that once passed stay, because the base may only be broken for now.
	made := job.Discovery{Asked: true, Found: cmp.Or(result.found, j.Discovery.Found), Problem: process.First(j.Host.Secrets.Redact(result.problem), maxProblem)}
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
	j.Step("setup and gate worked out", "found", result.found != nil, "problem", made.Problem)
	return tried, saveDiscovery(ctx, j, made)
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
