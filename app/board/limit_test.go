package board_test

import (
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

func TestAJobPastALimitWaitsForAPerson(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.finish(1, job.Result{Failure: &job.Failure{Class: job.OverLimit, Reason: "raise `--job-memory`"}})
	b.expect(board.Ready, rule.BlockLimit, "--job-memory")
}
