package landing

import (
	"testing"

	"github.com/drover/drover/app/job"
)

func TestAFileThatTheBaseLacksIsNotCalledTheBases(t *testing.T) {
	added := []string{".mocharc.json"}
	for want, run := range map[string]job.TestRun{
		"Without the new `.mocharc.json`, the gate fails.":                             {Files: added},
		"With the base's `a.js`, and without the new `.mocharc.json`, the gate fails.": {Files: []string{".mocharc.json", "a.js"}},
		"Without the changes to 3 test files, the gate fails.":                         {Files: added, MoreFiles: 2},
	} {
		if got := brokenTests(job.OldTests{Added: added, TestRun: run}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWeakenedTestsAreNotPraisedAsNewOnes(t *testing.T) {
	broken := job.OldTests{Outcome: job.OldBroken, TestRun: job.TestRun{Failed: []string{"snapshot"}}}
	failingAt := func(names ...string) job.NewTests {
		return job.NewTests{Outcome: job.NewFail, TestRun: job.TestRun{Failed: names}}
	}
	for want, added := range map[string]job.NewTests{
		"➖ Only what it rewrote fails without the change: `snapshot`.":                  failingAt("snapshot"),
		"✅ The new tests bite: they fail without the change, at `adds` and `snapshot`.": failingAt("snapshot", "adds"),
		"⚠️ The changed tests pass without the change too, so they do not check it.":    {Outcome: job.NewPass},
	} {
		if got := ProofLines(job.Proof{Old: broken, New: added})[1].String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
