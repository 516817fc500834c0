package runner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
)

// tested gives the repository a greeting, and a test of it.
func (w *world) tested() *world {
	w.commit(map[string]string{
		"hello.txt": "hello\n", "tests/test_hello.sh": "grep -q hello hello.txt || { echo FAIL: greets; false; }\n",
		"check.sh": `for test in tests/*.sh; do sh -e "$test"; done`,
	})
	return w
}

func checked(a job.Assignment) job.Assignment {
	a.Order.Commands.Gate = "sh -e check.sh"
	return a
}

func wantProof(t *testing.T, result job.Result, want string) {
	t.Helper()
	proof := result.Proof
	if proof == nil || proof.Head != result.Head {
		t.Fatalf("the result is %+v, with the failure %+v and the proof %+v", result, result.Failure, proof)
	}
	parts := []string{fmt.Sprintf("old %s %v, new %s", proof.Old.Outcome, proof.Old.Failed, proof.New.Outcome)}
	for _, notice := range proof.Notices {
		parts = append(parts, strings.TrimSpace(fmt.Sprint(notice.Kind, " ", notice.Detail)))
	}
	wantEqual(t, "the proof", strings.Join(parts, ", "), want)
}

func TestEveryHeadGetsAProof(t *testing.T) {
	t.Parallel()
	w := newWorld(t).tested()
	w.rules(first(writes("hello.txt", "bye\n")), on("## Red gate", runs("git mv tests/test_hello.sh tests/hello.txt; echo true >tests/test_b.sh")))
	built := w.build(checked(w.assignment(1)))
	wantProof(t, built, "old broken [greets], new pass, was-red greets")
	wantEqual(t, "the verdict", built.Gate.Verdict, job.Passed)

	w.onBranch(map[string]string{"hello.txt": "hello\nbye\n", "tests/test_b.sh": "grep -q bye hello.txt\n"})
	fork := w.git("rev-parse", "main")
	w.commit(map[string]string{"tests/test_later.sh": "true\n"})
	pushed := w.build(checked(w.round(job.Prove)))
	wantProof(t, pushed, "old hold [], new fail")
	wantEqual(t, "what it is compared with", string(pushed.Proof.Base), fork)

	merged := w.build(checked(w.round(job.Resolve)))
	wantProof(t, merged, "old hold [], new fail")
	wantEqual(t, "what the merge is compared with", string(merged.Proof.Base), w.git("rev-parse", "main"))

	w.script(runs("echo bye >hello.txt; echo true >check.sh"))
	wantProof(t, w.build(checked(w.round(job.Fix))), "old broken [greets], new pass, unlisted")
}

func TestTheGateCannotVouchForATestThatWasWeakenedToMendCI(t *testing.T) {
	t.Parallel()
	w := newWorld(t).tested()
	w.commit(map[string]string{"e2e/test_page.sh": "grep -qx hello hello.txt\n"}) // Only CI runs it.
	w.onBranch(map[string]string{"hello.txt": "hello there\n"})
	w.script(runs("git rm -q e2e/test_page.sh"))
	fix := checked(w.round(job.Fix))
	fix.Order.Feedback.Checks = []job.FailedCheck{{Name: "e2e"}}
	fixed := w.build(fix)
	wantProof(t, fixed, "old unchecked [], new none, no-test")

	later := checked(w.round(job.Prove))
	later.Order.Proof.Doubted = fixed.Proof.Doubted
	wantProof(t, w.build(later), "old unchecked [], new none, no-test")

	listed := checked(w.round(job.Prove))
	listed.Order.Proof.Doubted = fixed.Proof.Doubted
	listed.Order.Brief.Files = []string{"hello.txt", "e2e/"}
	wantProof(t, w.build(listed), "old hold [], new none, no-test")
}

func TestCoderHearsOnceOfTestsThatPassAnyway(t *testing.T) {
	t.Parallel()
	w := newWorld(t).tested()
	w.rules(
		first(writes("hello.txt", "hello there\n"), writes("tests/test_b.sh", "true\n")),
		on("## Tests that pass anyway", runs(fmt.Sprintf("echo told >>%q; echo : >>tests/test_b.sh", w.file("told")))),
	)
	wantProof(t, w.build(checked(w.assignment(1))), "old untouched [], new pass")
	wantEqual(t, "what the coder heard", w.read("told"), "told\n")
}

func TestSearchGoesOnPastWeakenedTests(t *testing.T) {
	t.Parallel()
	w := newWorld(t).tested()
	w.rules(on("Keep them passing as they were", writes("hello.txt", "hello, bye\n")), first(runs("echo bye >hello.txt; : >tests/test_hello.sh")))
	a := checked(w.assignment(1))
	a.Order.Solve = job.Solve{Mode: job.Ladder, Candidates: 1, Generations: 3}
	result := w.build(a)
	w.wantPushed(result, "M hello.txt")
	wantProof(t, result, "old untouched [], new none, no-test")
}

func TestFlakyGateIsNamedAndNobodyIsBlamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.rules(first(writes("hello.txt", "hello")), on("## Red gate", writes("blamed", "")))
	failsFirst := job.Command(fmt.Sprintf("rm %[1]q || { touch %[1]q; echo FAIL: sometimes; false; }", w.file("failed")))
	result := w.build(w.gated(failsFirst))
	w.wantPushed(result, "A hello.txt")
	wantProof(t, result, "old untouched [], new none, flaky sometimes, no-test")

	w.commit(map[string]string{"other.txt": "other"})
	verify := w.round(job.Verify)
	verify.Order.Commands.Gate = failsFirst
	if gate := w.build(verify).Gate; gate.Verdict != job.Passed || !gate.Flaky {
		t.Errorf("the merge got %+v", gate)
	}
}

func TestFailureInOneJobAndPassInAnotherIsFlaky(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.onBranch(map[string]string{"hello.txt": "hello"})
	verify := func() job.Gate {
		a := w.round(job.Verify)
		a.Order.Commands.Gate = job.Command(fmt.Sprintf("echo run >>%[1]q; [ $(wc -l <%[1]q) -gt 2 ]", w.file("runs")))
		return w.build(a).Gate
	}
	wantEqual(t, "the first verdict", verify().Verdict, job.Failed)
	for _, which := range []string{"second", "remembered"} {
		if gate := verify(); gate.Verdict != job.Passed || !gate.Flaky {
			t.Errorf("the %s verdict is %+v", which, gate)
		}
	}
}

func TestProofRunsBesideTheGate(t *testing.T) {
	t.Parallel()
	w := newWorld(t).tested()
	w.needSandbox()
	w.script(runs("echo bye >>hello.txt; echo 'grep -q bye hello.txt' >>tests/test_hello.sh"))
	// No run ends before the third has begun.
	meeting := fmt.Sprintf("echo here >>%[1]q; until [ $(wc -l <%[1]q) -ge 3 ]; do sleep 0.05; done; sh -e check.sh", w.file("runs"))
	wantProof(t, w.build(w.gated(job.Command(meeting))), "old hold [], new fail")
}
