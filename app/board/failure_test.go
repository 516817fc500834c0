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

func TestTheAlertHasTheCodersReasonAndHowToReply(t *testing.T) {
	b := newBench(t, "")
	b.file()
	result := failed(job.NoDiff)
	result.Failure.Words = "Per user, or per team?"
	b.finish(1, result)
	b.settle()
	same(t, "the reason, in the status and the alert", len(b.comments(1, "Per user, or per team?")), 2)
	same(t, "the way to reply, in both", len(b.comments(1, "`/drover retry TEXT`")), 2)
}
