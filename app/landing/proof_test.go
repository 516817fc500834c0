package landing

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

func TestAnApprovalOutlastsOnlyDroversOwnUpdateOfTheBranch(t *testing.T) {
	p := mergeable(t)
	p.state.Proof.Old.Outcome = job.OldBroken
	p.Answers.Writers = map[forge.Login]bool{"ada": true}
	p.Pull.Opinions = []forge.Review{{Writing: forge.Writing{By: "ada"}, Approves: "earlier"}}
	p.says("the old tests do not hold")
	p.state.Evidence.Reviewers.Earlier = []job.SHA{"earlier"}
	p.says("Waiting for GitHub to merge")
}

func TestARedGateIsNotBlamedOnOldTests(t *testing.T) {
	for reason, want := range map[string]struct{ says, alert string }{
		job.RedChange:             {"comment `/drover fix`, or to push a fix: the gate does not pass", "Its gate is red."},
		"their run was cut short": {"approve the pull request", alertOldTests.Reason},
	} {
		p := mergeable(t)
		p.state.Proof.Old = job.OldTests{Outcome: job.OldUnchecked, TestRun: job.TestRun{Files: []string{"a_test.go"}, Reason: reason}}
		if step := p.step(); !strings.Contains(step.Say, want.says) || step.Alert.Reason != want.alert {
			t.Errorf("when %s, the step is %+v", reason, step)
		}
	}
}

func TestOnlyABranchThatIsBehindIsToBeUpdated(t *testing.T) {
	p := mergeable(t)
	p.state.Evidence.Merged.Verdict = job.Failed
	p.state.Proof.Base = "earlier"
	p.says("to update the branch, then push a fix")

	p.state.Proof.Base = p.Base.Head
	if say := p.step().Say; !strings.Contains(say, "`/drover fix`") || strings.Contains(say, "update") {
		t.Errorf("a branch that is up to date is told %q", say)
	}

	p.Policy.Proof = false
	p.says("If the branch is behind, update it first.")
}

func TestAMergeQueueGetsTheProofOnlyIfItIsRequired(t *testing.T) {
	for want, required := range map[job.SHA][]string{"head": nil, "queued": {proofCheck}} {
		p := mergeable(t)
		p.Answers.BranchRules.RequiredChecks = required
		p.Pull.Queue = forge.MergeQueue{Enabled: true, Entered: true, Commit: "queued"}
		if got := p.step().Once[0].(forge.PostCheck).Commit; got != want {
			t.Errorf("with %q required, the proof is posted on %s", required, got)
		}
	}
}

func TestTheLineAboutOldTestsClaimsOnlyWhatWasRun(t *testing.T) {
	for claim, old := range map[string]job.OldTests{
		"the gate passes": {Outcome: job.OldHold, LacksCoverage: true},
		"the gate fails":  {Outcome: job.OldExcused, TestRun: job.TestRun{Reason: "the repository has no gate to run them"}},
	} {
		if line := oldTestsLine(old).Text; strings.Contains(line, claim) {
			t.Errorf("%+v gives %q", old, line)
		}
	}
}

func TestTheLargestProofFitsACheckRun(t *testing.T) {
	const mostBytes = 65535
	text := strings.Repeat("*", job.MaxProofText)
	run := job.TestRun{Output: strings.Repeat("`", job.MaxOutput), Reason: text}
	proof := job.Proof{}
	for i := range job.MaxProofList {
		name := text[:job.MaxProofText-i]
		run.Files = append(run.Files, name)
		run.Failed = append(run.Failed, name)
		proof.Notices = append(proof.Notices, job.Notice{Kind: job.NoticeKind(text[:i%32]), Path: name, Detail: name})
	}
	proof.Old = job.OldTests{Outcome: job.OldBroken, TestRun: run}
	proof.New = job.NewTests{Outcome: job.NewUnchecked, TestRun: run}
	check := proofCheckOf(proof, nil)
	if len(check.Summary) > mostBytes || len(check.Annotations) != forge.MaxAnnotations || !check.Annotations[0].Serious() {
		t.Errorf("the summary has %d bytes, and there are %d annotations", len(check.Summary), len(check.Annotations))
	}
}
