package board

import (
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// Delivery is a commit that a job made, with what it was asked and what it said.
type Delivery struct {
	Order  job.Order  `json:"order"`
	Result job.Result `json:"result"`
	// From is the head that it builds on.
	From job.SHA `json:"from"`
	// Signed is the copy that GitHub has put on the branch, for a staged commit.
	Signed job.SHA `json:"signed,omitempty"`
}

// takeResult moves a reported result onto the card. It settles nothing, and
// comes first so that no later rule can lose the work or its cost.
func takeResult(s *situation) bool {
	if staged := s.card.Unsigned; staged != nil && staged.Signed != "" {
		signed := *staged
		signed.Result.Head, s.card.Unsigned = staged.Signed, nil
		s.deliver(signed)
	}
	if s.Job == nil || s.Job.State != Reported {
		return false
	}
	done := Delivery{Order: s.Job.Order, Result: *s.Job.Result, From: s.Job.Heads[0]}
	order, result := done.Order, done.Result
	s.retireJob()
	s.card.charge(result.Usage)
	if order.Kind.NeedsCoder() && !result.Unstarted() {
		s.card.Spent.Runs++
	}
	s.card.note(result.Notes...)
	s.noteTold(order, result)

	switch {
	case order.Kind == job.Refine && !result.Unstarted():
		s.takeDraft(order, result)
	case order.Kind == job.Task:
		s.takeDeliverable(order, result)
	case result.Failure != nil:
		s.takeFailure(order, result)
	case order.Kind == job.Review:
		s.takeReview(order, result)
	case order.Kind == job.Verify:
		s.takeVerification(order, result)
	case order.Staged && result.Head != done.From && result.Head != "":
		s.card.Unsigned = &done
		s.leaveScratch(job.StagingRef(s.card.Number))
	default:
		s.deliver(done)
	}
	return false
}

// signCommit has GitHub copy a staged commit onto the branch, which signs it.
func signCommit(s *situation) bool {
	staged := s.card.Unsigned
	if staged == nil {
		return false
	}
	write := forge.SignCommit{Commit: staged.Result.Head, Branch: s.card.Branch(), From: staged.From}
	if rewording := staged.Result.Rewording; rewording != nil {
		write.Onto = rewording.Onto
	}
	s.write(write)
	return s.wait(s.workingLane(), "Waiting for GitHub to sign the commit.")
}

// deliver records a commit that is on the card's branch.
func (s *situation) deliver(done Delivery) {
	order, result := done.Order, done.Result
	s.card.Coder, s.card.Resume, s.card.Spent.Previous = result.Coder, nil, ""
	if order.Kind == job.Plan {
		s.takeOutline(order, result)
		return
	}
	if order.Kind.IsChore() && !s.takeCheckup(result) {
		return
	}
	if round := s.card.Spent.roundOf(order, s.policy.Budget); round != nil {
		*round.used++
	}
	// The pull request may already show this commit, or someone's later one.
	evidence := &s.card.Evidence
	if result.Head != evidence.Head && (evidence.Head == done.From || evidence.Head == "") {
		*evidence = Evidence{Head: result.Head, SeenAt: s.now, Parent: done.From, Started: evidence.Started}
	}
	if result.Head == evidence.Head && result.Gate.Base != "" && clears(result.Gate) {
		evidence.Merged = &job.Gate{Verdict: result.Gate.Verdict, Command: result.Gate.Command, Base: result.Gate.Base}
		evidence.Gate = order.Commands.Fingerprint()
	}

	if order.Kind.Begins() {
		s.record(Event{Type: EventBuilt, Detail: result.Head.Short()})
		s.card.Build = &Build{Brief: order.Brief, Head: result.Head, Summary: result.Summary, Gate: result.Gate, Ledger: result.Ledger, Reading: result.Reading, Coder: result.Coder, Search: result.Search}
		s.card.Build.Commands = order.Commands.Fingerprint()
		s.takeBuildWording(result)
		s.card.PendingFixes = slices.DeleteFunc(s.card.PendingFixes, func(ask job.Comment) bool { return slices.Contains(order.Feedback.Comments, ask) })
		return
	}
	s.record(Event{Type: EventFixed, Detail: result.Head.Short()})
	if done.From == evidence.Head && len(order.Feedback.Comments) == 0 {
		evidence.Fixed = true
	}
	s.replyTo(done)
	s.takeRoundWording(done)
	mended := s.card.Build != nil && s.card.Build.Gate.Verdict == job.Failed && clears(result.Gate)
	s.card.changeBuild(func(build *Build) {
		build.Requested = false
		build.Commands = order.Commands.Fingerprint()
		if mended {
			build.Head = result.Head
			build.Gate = result.Gate
		}
	})
	if mended {
		s.releaseDraft()
	}
}

func (b Build) hasOpenRequirements() bool {
	return slices.ContainsFunc(b.Ledger, func(d job.Disposition) bool { return d.State == job.Open })
}

const maxNotes = 8

// note keeps the newest few.
func (c *Card) note(notes ...string) { c.Notes = newest(c.Notes, notes, maxNotes) }
