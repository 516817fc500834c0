package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

func withChore(t tester, policyText string) *bench {
	b := newBench(t, policyText)
	filing := board.Filing{Issue: board.LessonsIssue(maintainer)}
	b.requests[b.Open(maintainer, filing.Issue.Title, filing.Issue.Body)] = []board.Request{filing.Request(b.now)}
	return b
}

func TestAChoreIsNeverMergedByDrover(t *testing.T) {
	for _, signed := range []bool{false, true} {
		b := withChore(t, "merge: {auto: true, protected: []}\ngate: ''\n")
		b.Rules.SignedCommits = signed
		b.finish(1, job.Result{})
		b.ci(forge.CheckPassed)
		b.Label(maintainer, 1, "task")
		b.expect(board.InReview, "", "never merges its own")
		b.MergePull(1)
		b.expect(board.Done, "", "merged")
	}
}

func TestClosingAChoreClosesItsProposal(t *testing.T) {
	b := withChore(t, "")
	b.finish(1, job.Result{})
	b.SetOpen(1, false)
	b.expect(board.Cancelled, "", "closed")
	same(t, "the pull request", b.Read(1).Pull.State, forge.PullClosed)
}

func TestAChoreOnAMissingBaseSaysSo(t *testing.T) {
	b := withChore(t, "")
	b.Base = ""
	b.expect(board.Ready, rule.BlockPolicy, "does not exist")
}

func TestAChoreThatNeverBecameACardGivesWay(t *testing.T) {
	now := newBench(t, "").now
	chore := board.FiledChore{Filing: board.Filing{State: board.Filed, SentAt: now}}
	same(t, "whether it is under way", []bool{chore.UnderWay(now.Add(time.Minute)), chore.UnderWay(now.Add(time.Hour))}, []bool{true, false})
}
