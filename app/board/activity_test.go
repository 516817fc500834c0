package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

func TestARunningJobsStatusChangesAtMostOnceAMinute(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.claim(1)
	activity := &b.jobs[1].Activity
	activity.ClaimedAt = b.now
	b.expect(board.InProgress, "", "Runner `box` has started to build it.")
	has(t, "the status", b.comments(1, "Drover:")[0].Body, "**Live log:** `drover logs --follow acme/app#1`")
	same(t, "the next look", b.again[1], b.now.Add(time.Minute))

	edits := len(writesOf[forge.EditComment](b))
	for _, step := range []job.Step{job.SetupStep, job.CoderStep, job.GateStep} {
		b.wait(15 * time.Second)
		activity.Step = step
		activity.Since = b.now
		b.settle()
	}
	same(t, "the edits in the first minute", len(writesOf[forge.EditComment](b)), edits)
	b.wait(15 * time.Second)
	b.expect(board.InProgress, "", "Running the tests on `box`, for 15 seconds.")
	b.wait(2 * time.Minute)
	b.expect(board.InProgress, "", "Running the tests on `box`, for 2 minutes.")

	// A runner's clock may be far off.
	activity.Step = job.CoderStep
	activity.Since = b.now.Add(-24 * time.Hour)
	b.wait(time.Hour)
	b.expect(board.InProgress, "", "Running the coder on `box` to build it, for 1 hour and 3 minutes.")
	same(t, "the next look at a long job", b.again[1], b.now.Add(5*time.Minute))

	b.finish(1, b.passed())
	has(t, "the status", b.comments(1, "Drover:")[0].Body, "NOT Live log")
}
