package work

import (
	"context"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
)

// confirm runs a gate that has failed once more, before anyone is blamed.
func (co *Checkout) confirm(ctx context.Context, commit job.SHA, first job.Gate) (job.Gate, error) {
	if !co.mayBeChance(first) {
		return first, nil
	}
	co.Step("running the gate again, in case it is flaky")
	second, err := co.judge(ctx, commit)
	if err != nil || second.Verdict != job.Passed {
		return first, err
	}
	return second, nil
}

// mayBeChance is true for a failure of the gate's own, unless the code did not even build.
func (co *Checkout) mayBeChance(judged job.Gate) bool {
	return judged.Verdict == job.Failed && co.Plan.IsOwnVerdict(judged) && !gate.IsUnbuilt(judged.Output)
}

// noticeFlake marks a pass on Head as flaky if the same files have failed on this runner, in any job.
// A failure that shows a fault of the machine does not count, since someone may have mended that.
func (co *Checkout) noticeFlake(ctx context.Context, judged job.Gate) (job.Gate, error) {
	subject, err := co.subject(ctx, co.Plan, co.Tree.Head())
	if err != nil {
		return judged, err
	}
	if co.mayBeChance(judged) && gate.MachineFault(judged.Output) == "" {
		co.Host.Failures.Add(subject, judged.Output)
	}
	failure, hasFailed := co.Host.Failures.Get(subject)
	if judged.Verdict != job.Passed || !hasFailed {
		return judged, nil
	}
	co.Step("the gate is flaky")
	judged.Flaky = true
	judged.Output = failure
	return gate.WithNote(judged, "The gate is flaky. It failed as shown, and then passed on the same files."), nil
}

// failsAlike reports whether a failure repeats one that was confirmed on an earlier commit.
func failsAlike(earlier, later job.Gate) bool {
	failed := gate.FailedTests(later.Output)
	sameTests := failed != nil && slices.Equal(failed, gate.FailedTests(earlier.Output))
	return earlier.Verdict == job.Failed && later.Verdict == job.Failed && (sameTests || earlier.Output == later.Output)
}
