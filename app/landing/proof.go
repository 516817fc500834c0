package landing

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

// proofCheck is the name of the proof's check run.
const proofCheck = "Drover proof"

// Proved is the last proof that a runner has given.
type Proved struct {
	job.Proof
	// Terms are those that it was made under. With others, it must be made again.
	Terms job.Fingerprint `json:"terms,omitempty"`
}

// termsOf covers all in an order, besides the head, that decides what its proof says.
func termsOf(order job.Order) job.Fingerprint {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", order.Base, order.Commands.Fingerprint(), order.Proof.TestFiles, order.Brief.Files))
	return job.Fingerprint(fmt.Sprintf("%x", sum[:12]))
}

// ProofReport is the check run that was last asked for.
type ProofReport struct {
	Commit job.SHA `json:"commit"`
	Title  string  `json:"title"`
}

// needsProof is false for Drover's own proposals, which change no code and which a person merges.
func (in view) needsProof() bool { return in.Policy.Proof && !in.Proposal }

// currentProof is nil unless there is one of the head, under the policy and the files as they are now.
func (in view) currentProof(s State) *job.Proof {
	order := job.Order{Base: in.Base.Name, Commands: in.Policy.Commands(), Proof: in.Policy.ProofOptions(), Brief: job.Brief{Files: in.Listed}}
	if !in.needsProof() || s.Proof == nil || s.Proof.Head != in.Pull.Head || s.Proof.Terms != termsOf(order) {
		return nil
	}
	return &s.Proof.Proof
}

// proveHead has a runner make the proof that a head lacks, as one that a person has pushed does.
func proveHead(s State, in view) (State, rule.Step) {
	if !in.needsProof() || in.currentProof(s) != nil {
		return s, pass
	}
	return s, rule.Run(job.Order{Kind: job.Prove})
}

// reportProof posts the check run, and again when an approval or a new proof changes it. It never settles.
func reportProof(s State, in view) (State, rule.Step) {
	proof := in.currentProof(s)
	if proof == nil {
		return s, pass
	}
	var approvers []string
	if proof.NeedsPerson() {
		approvers = in.approvers(nil, s.Evidence.Reviewers)
	}
	check := proofCheckOf(*proof, approvers)
	// A merge queue wants every required check on its own commit too.
	if queued := in.Pull.Queue.Commit; queued != "" && slices.Contains(in.lookup.BranchRules().RequiredChecks, proofCheck) {
		check.Commit = queued
	}
	report := ProofReport{Commit: check.Commit, Title: check.Title}
	if report == s.Evidence.ProofReport {
		return s, pass
	}
	s.Evidence.ProofReport = report
	return s, rule.Step{Once: []forge.Write{check}}
}

// holdWeakenedTests leaves it to a person whether old tests may give way to the change.
func holdWeakenedTests(s State, in view) (State, rule.Step) {
	proof := in.currentProof(s)
	if proof == nil || !proof.NeedsPerson() || queuedByPerson(s, in) || len(in.approvers(nil, s.Evidence.Reviewers)) > 0 {
		return s, pass
	}
	const approve = "Waiting for someone with write access to approve the pull request as it is now, or to merge it"
	wait := rule.WaitForReview(approve+": the old tests do not hold. %s", brokenTests(proof.Old))
	alert := alertOldTests
	switch {
	case proof.Old.Outcome == job.OldUnchecked && proof.Old.Reason == job.RedChange:
		wait = rule.WaitForPerson("Waiting for someone with write access to comment `/drover fix`, or to push a fix: the gate does not pass on the pull request. `/drover retry` runs it again.")
		alert = alertRedGate
	case proof.Old.Outcome == job.OldUnchecked:
		wait = rule.WaitForReview(approve+": it changes %s, and the old tests gave no verdict, because %s. `/drover retry` runs them again.",
			swappedFiles(proof.Old.TestRun), reasonOf(proof.Old.TestRun))
	}
	if mergesByItself(s, in) {
		wait = wait.Alerting(alert)
	}
	return s, wait
}

// TakeProof records the result of a Prove.
func (s *State) TakeProof(order job.Order, result job.Result) {
	if order.Head == s.Evidence.Head {
		s.keepProof(order, order.Head, result.Proof)
	}
}

func (s *State) keepProof(order job.Order, head job.SHA, proof *job.Proof) {
	if proof != nil && proof.Head == head {
		s.Proof = &Proved{Proof: *proof, Terms: termsOf(order)}
	}
}

// forgetUncheckedProof has a proof that reached no verdict made again.
func (s *State) forgetUncheckedProof() {
	if s.Proof != nil && s.Proof.Old.Outcome == job.OldUnchecked {
		s.Proof = &Proved{Proof: s.Proof.Proof}
	}
}

// withExhibits returns the exhibits with those of a delivery, each in the place of any of its name.
func withExhibits(have []job.Exhibit, result job.Result) []job.Exhibit {
	for _, exhibit := range result.Exhibits {
		exhibit.Commit = result.Head
		have = slices.DeleteFunc(slices.Clone(have), func(old job.Exhibit) bool { return old.Name == exhibit.Name })
		have = append(have, exhibit)
	}
	return have[max(len(have)-job.MaxExhibits, 0):]
}
