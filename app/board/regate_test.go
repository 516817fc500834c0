package board_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

func TestAChangedSetupLiftsItsBlock(t *testing.T) {
	b := newBench(t, "setup: exit 1")
	b.file()
	b.finish(1, failed(job.SetupFailed))
	b.setPolicy("setup: exit 1\nci: false")
	b.expect(board.Ready, rule.BlockSetup, "")
	b.setPolicy("setup: exit 0")
	same(t, "the setup", b.finish(1, b.passed()).Commands.Setup, "exit 0")
}

func TestAChangedGateJudgesARedDraftAgain(t *testing.T) {
	b := newBench(t, autoMerge+"ci: false\ngate: exit 1")
	b.file()
	red := b.passed()
	red.Gate.Verdict = job.Failed
	b.finish(1, red)
	b.expect(board.InReview, "", "mend the draft")

	b.setPolicy(autoMerge + "ci: false\ngate: exit 2")
	same(t, "the job", b.finish(1, red).Kind, job.Verify)
	b.expect(board.InReview, "", "mend the draft")

	b.setPolicy(autoMerge + "ci: false\ngate: exit 0")
	same(t, "the gate", b.finish(1, b.passed()).Commands.Gate, "exit 0")
	b.expect(board.Done, "", "")
}

func TestAVerdictHoldsOnlyForItsOwnSetup(t *testing.T) {
	b := newBench(t, "ci: false")
	b.file()
	b.finish(1, b.passed())
	b.setPolicy(autoMerge + "ci: false\nsetup: npm ci")
	same(t, "the job", b.finish(1, b.passed()).Kind, job.Verify)
	b.expect(board.Done, "", "")
}

func TestAChangedServiceLiftsItsBlock(t *testing.T) {
	b := newBench(t, "services: [postgress]")
	b.file()
	b.finish(1, failed(job.ServiceFailed))
	b.expect(board.Ready, rule.BlockSetup, "")
	b.setPolicy("services: [postgres]")
	same(t, "the service", b.finish(1, b.passed()).Commands.Services[0].Run, "postgres")
}

func TestAnAllowedHostHasARedDraftJudgedAgain(t *testing.T) {
	b := newBench(t, autoMerge+"ci: false")
	b.file()
	red := b.passed()
	red.Gate.Verdict = job.Failed
	red.Refused = []job.Host{"a.example.com", "b.example.org"}
	b.finish(1, red)
	note := "The sandbox refused `a.example.com`, `b.example.org`. " +
		"If the work needs that, put `network: {allow: [\"a.example.com\", \"b.example.org\"]}` in `.github/drover.yml`."
	same(t, "whether the pull request has the line", strings.Contains(b.pullBody(), note), true)
	same(t, "the status and the alert", len(b.comments(1, note)), 2)

	b.setPolicy(autoMerge + "ci: false\nnetwork: {allow: ['*.example.com']}")
	note = "The sandbox refused `b.example.org`. If the work needs that, add `\"b.example.org\"` to `network.allow` in `.github/drover.yml`."
	same(t, "whether the pull request names only the other host", strings.Contains(b.pullBody(), note), true)
	same(t, "whether the card does", slices.Contains(b.cards[1].Status.Advice, note), true)
	same(t, "the hosts", b.finish(1, b.passed()).Commands.Allow, []job.Host{"*.example.com"})
	b.expect(board.Done, "", "")
}
