package work

import (
	"context"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
)

// confirm runs a gate that has failed once more, before anyone is blamed. If it then
// passes, it is flaky. Code that does not build is no matter of chance.
func (co *Checkout) confirm(ctx context.Context, commit job.SHA, first job.Gate) (job.Gate, error) {
	if first.Verdict != job.Failed || !co.Plan.IsOwnVerdict(first) || gate.FailedTests(first.Output) == nil && gate.IsUnbuilt(first.Output) {
		return first, nil
	}
	co.Step("running the gate again, in case it is flaky")
	second, err := co.judge(ctx, commit)
	if err != nil || second.Verdict != job.Passed {
		return first, err
	}
	co.Step("the gate is flaky")
	second.Flaky = true
	second.Output = first.Output
	return gate.WithNote(second, "The gate is flaky. It failed as shown, and then passed on the same files."), nil
}

// failsAlike reports whether a failure repeats one that was confirmed on an earlier commit.
func failsAlike(earlier, later job.Gate) bool {
	failed := gate.FailedTests(later.Output)
	sameTests := failed != nil && slices.Equal(failed, gate.FailedTests(earlier.Output))
	return earlier.Verdict == job.Failed && later.Verdict == job.Failed && (sameTests || earlier.Output == later.Output)
}
