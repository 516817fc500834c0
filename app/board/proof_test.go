package board_test

import (
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

const heldForTests = "approve the pull request as it is now, or to merge it"

func weakened(outcome job.OldOutcome) *job.Proof {
	return &job.Proof{
		Old: job.OldTests{Outcome: outcome, TestRun: job.TestRun{Files: []string{"a_test.go"}, Failed: []string{"TestA"}, Reason: "the gate timed out"}},
		New: job.NewTests{Outcome: job.NewNone},
	}
}

// proved is a bench whose build came with a proof, and on which CI has passed.
func proved(t *testing.T, policyText string, proof *job.Proof) *bench {
	b := newBench(t, policyText)
	b.provesByHand = true
	b.file()
	result := b.passed()
	result.Proof = proof
	b.finish(1, result)
	b.ci(forge.CheckPassed)
	return b
}

// proofChecks are the check runs that have been posted, each as its title after ✓ or ✗.
func (b *bench) proofChecks() (titles []string) {
	b.settle()
	for _, write := range b.writes {
		if check, is := write.(forge.PostCheck); is && check.Name == "Drover proof" {
			titles = append(titles, map[bool]string{true: "✓ ", false: "✗ "}[check.Passed]+check.Title)
		}
	}
	return titles
}

func (b *bench) pushByHand() { b.Push(1, b.Issues[1].Branch, b.Commit()) }

func TestWhatAProofHolds(t *testing.T) {
	for name, test := range map[string]struct {
		policy  string
		outcome job.OldOutcome
		lane    board.Lane
		checks  int
	}{
		"old tests that hold":      {"", job.OldHold, board.Done, 1},
		"files that were listed":   {"", job.OldExcused, board.Done, 1},
		"no verdict":               {"", job.OldUnchecked, board.InReview, 1},
		"a policy without a proof": {"proof: false\n", job.OldBroken, board.Done, 0},
	} {
		t.Run(name, func(t *testing.T) {
			b := proved(t, autoMerge+test.policy, weakened(test.outcome))
			b.expect(test.lane, "", "")
			same(t, "the check runs", len(b.proofChecks()), test.checks)
			same(t, "the jobs", len(b.orders), 1)
		})
	}
}

func TestOnlyATrustedApprovalOfTheHeadReleasesFailingOldTests(t *testing.T) {
	b := proved(t, autoMerge, weakened(job.OldBroken))
	b.expect(board.InReview, "", "With the base's `a_test.go`, the gate fails at `TestA`.")
	b.Review(outsider, 1, "", false)
	b.expect(board.InReview, "", heldForTests)

	b.Review(maintainer, 1, "", false)
	b.pushByHand()
	b.ci(forge.CheckPassed)
	order := b.finish(1, job.Result{Proof: weakened(job.OldBroken)})
	same(t, "the job for a person's commit", order.Kind, job.Prove)
	b.expect(board.InReview, "", heldForTests)

	b.Review(maintainer, 1, "", false)
	b.finish(1, b.passed())
	b.expect(board.Done, "", "")
	const broken = "The old tests do not hold"
	same(t, "the check runs", strings.Join(b.proofChecks(), "; "), "✗ "+broken+"; ✗ "+broken+"; ✓ "+broken+", and a reviewer has approved")
}

func TestWhatHasAProofMadeAgain(t *testing.T) {
	for name, change := range map[string]func(*bench){
		"a retry":             func(b *bench) { b.Comment(maintainer, 1, "/drover retry") },
		"other listed files":  func(b *bench) { b.Edit(maintainer, 1, b.Issues[1].Body+"- a_test.go\n") },
		"other files as test": func(b *bench) { b.setPolicy(autoMerge + "test_files: [checks]\n") },
	} {
		t.Run(name, func(t *testing.T) {
			b := proved(t, autoMerge, weakened(job.OldUnchecked))
			b.expect(board.InReview, "", heldForTests)
			change(b)
			same(t, "the job", b.finish(1, job.Result{Proof: weakened(job.OldHold)}).Kind, job.Prove)
			b.expect(board.Done, "", "")
		})
	}
}

func TestARetryDoesNotReleaseFailingOldTests(t *testing.T) {
	b := proved(t, autoMerge, weakened(job.OldBroken))
	b.Comment(maintainer, 1, "/drover retry")
	b.expect(board.InReview, "", heldForTests)
}

func TestALaterHeadIsProvedWithTheDoubtsOfTheLast(t *testing.T) {
	proof := weakened(job.OldUnchecked)
	proof.Doubted = []string{"a_test.go"}
	b := proved(t, autoMerge, proof)
	b.pushByHand()
	b.ci(forge.CheckPassed)
	order := b.finish(1, job.Result{Proof: weakened(job.OldUnchecked)})
	same(t, "the doubted files", strings.Join(order.Proof.Doubted, " "), "a_test.go")
}

func TestNothingIsMergedWhileItsProofCannotBeMade(t *testing.T) {
	b := proved(t, autoMerge, weakened(job.OldBroken))
	b.pushByHand()
	b.ci(forge.CheckPassed)
	b.finish(1, failed(job.SetupFailed))
	b.expect(board.InReview, rule.BlockSetup, "")
}

func TestTheProofIsNoCI(t *testing.T) {
	b := newBench(t, autoMerge)
	b.Rules.RequiredChecks = []string{"Drover proof"}
	b.file()
	b.finish(1, b.passed())
	b.expect(board.InReview, "", "Waiting for CI to report")
	same(t, "the checks that the card shows", b.cards[1].Status.Checks, "")
	b.ci(forge.CheckPassed)
	b.expect(board.Done, "", "")
}

func TestASignedCopyKeepsItsProof(t *testing.T) {
	b := newBench(t, autoMerge)
	b.Rules.SignedCommits = true
	b.file()
	b.finish(1, b.passed())
	same(t, "the head of the proof", b.cards[1].Proof.Head, b.Issues[1].Branch)
	same(t, "the jobs", len(b.orders), 1)
}

func TestThePullRequestOpensWithItsProof(t *testing.T) {
	b := newBench(t, "")
	b.provesByHand = true
	b.file()
	result := b.passed()
	result.Exhibits = []job.Exhibit{{Name: "@everyone [x](y).png"}}
	result.Proof = &job.Proof{
		Old: job.OldTests{Outcome: job.OldUntouched},
		New: job.NewTests{Outcome: job.NewFail, TestRun: job.TestRun{Failed: []string{"fixes #2 `@sam`"}}},
		Notices: []job.Notice{
			{Kind: job.SkippedTest, Path: "b_test.go", Line: 3, Detail: "t.Skip()"},
			{Kind: job.NewDependency, Path: "go.mod", Detail: "left-pad"},
			{Kind: job.NewDependency, Path: "go.mod", Detail: "right-pad"},
		},
	}
	b.finish(1, result)
	proof := "**Proof** of " + b.Issues[1].Branch.Short()
	opening, _, _ := strings.Cut(b.Issues[1].Pull().Body, "\n\nCloses #1.")
	same(t, "the opening", opening, proof+":\n\n"+
		"- ✅ The old tests are untouched.\n"+
		"- ✅ The new tests bite: they fail without the change, at `fixes issue #2 '@sam'`.\n"+
		"- ⚠️ Worth a look: a newly skipped test (`b_test.go`); new dependencies (`left-pad` and `right-pad`).\n\n"+
		"**The coder's own evidence**, which Drover has not checked, is on its card in Drover's console: `@everyone [x](y).png`.")

	b.pushByHand()
	b.settle()
	if body := b.Issues[1].Pull().Body; !strings.HasPrefix(body, proof+", which is no longer the newest commit:") {
		t.Errorf("after a person's push, the body is\n%s", body)
	}
}

func TestSomeoneElsesPullRequestHasItsProofInTheStatus(t *testing.T) {
	b := newBench(t, autoMerge)
	b.provesByHand = true
	b.OpenGuest(maintainer, "Speed it up", "## Files to modify\n- a_test.go\n")
	b.wait(time.Minute)
	b.Label(maintainer, 1, "ready")
	b.ci(forge.CheckPassed)
	b.finish(1, job.Result{Proof: weakened(job.OldBroken)})
	b.expect(board.InReview, "", heldForTests)
	b.expectStatus("❌ The old tests do not hold")
}
