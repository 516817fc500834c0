package board_test

import (
	"testing"

	"github.com/drover/drover/app/job"
)

func TestARunnersReasonIsShownAsASentence(t *testing.T) {
	b := newBench(t, "")
	b.file()
	result := failed(job.OverLimit)
	result.Failure.Reason = "the job used too much"
	b.finish(1, result)
	b.settle()
	same(t, "the status and the alert", len(b.comments(1, "The job used too much.")), 2)
}
