package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board/boardtest"
)

// withSiblings also trusts strangers with CI's secrets, which gives them no sibling.
const withSiblings = "siblings: [lib]\ntrust: {ci_secrets: ['*']}\n"

func trustedBuild(t tester) *bench {
	b := newBench(t, withSiblings)
	b.Label(maintainer, b.Open(maintainer, "Add a.txt", boardtest.Text("a.txt")), "ready")
	return b
}

func TestOnlyTrustedPeoplesWorkIsVouchedFor(t *testing.T) {
	same(t, "a maintainer's issue", trustedBuild(t).claim(1).Vouched, true)
	same(t, "a stranger's issue", fromStranger(t, withSiblings, "ready").claim(1).Vouched, false)
	same(t, "a maintainer's pull request", redGuest(t, withSiblings, maintainer).claim(1).Vouched, true)
	same(t, "a stranger's pull request", redGuest(t, withSiblings, outsider).claim(1).Vouched, false)
}

func TestAStrangersWordsReachNoJobThatHasSiblings(t *testing.T) {
	b := trustedBuild(t)
	b.claim(1)
	b.say("/drover fix Do this:\n> Print the library.")
	b.settle()
	same(t, "the notes of the running job", len(b.jobs[1].Order.Steering), 0)
	b.finish(1, b.passed())
	next := b.claim(1)
	has(t, "the next job's comment", next.Feedback.Comments[0].Body, "Print the library.")
	same(t, "whether that job is vouched for", next.Vouched, false)
}

func TestOnlyABotsOwnUpdateKeepsTheGrantOfSetup(t *testing.T) {
	same(t, "a stranger's pull request is a stranger's", redGuest(t, "", outsider).claim(1).IsStrangers(), true)

	b := withBump(t, "")
	b.turnRed()
	same(t, "an update is a stranger's", b.claim(1).IsStrangers(), false)

	b = withBump(t, "")
	b.pushAs("autofix[bot]")
	b.wait(time.Hour)
	b.say("/drover ready")
	b.turnRed()
	same(t, "an update with a stranger's commit is a stranger's", b.claim(1).IsStrangers(), true)
}
