package board

import (
	"fmt"
	"strconv"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// adoptPull takes a pull request from the card's branch that no build of
// Drover's led to as the card's own.
func adoptPull(s *situation) bool {
	if !s.card.Kind.HasPull() || !s.Pull.Is(forge.PullOpen) || s.card.Build != nil || s.card.Unsigned != nil || s.Pull.Number == s.was.Pull || !s.trustsPull() {
		return false
	}
	s.stopJob("a pull request was opened from the card's branch")
	s.card.Build = &Build{Head: s.Pull.Head, Adopted: true}
	s.record(Event{Type: EventAdopted, Detail: "#" + strconv.Itoa(s.Pull.Number)})
	s.liftFailure()
	return false
}

// abandon gives the card's pull request up, so that a new build opens another.
// A plan that is final stays as it is: made again, it would file its issues again.
func (s *situation) abandon() {
	if s.card.planIsFinal() {
		return
	}
	s.card.Abandoned = max(s.card.Abandoned, s.card.Pull)
	s.Pull, s.card.Pull, s.card.Build, s.card.Evidence = nil, 0, nil, Evidence{}
	s.card.Description = Description{}
}

// blockClosedPull takes a closed pull request as a person's no.
func blockClosedPull(s *situation) bool {
	if !s.Pull.Is(forge.PullClosed) {
		return false
	}
	s.stopJob("the pull request was closed")
	return s.block(InReview, Block{Class: BlockClosed, Reason: "The pull request was closed without being merged."},
		"Waiting for someone with write access to reopen the pull request, or to comment `/drover retry` for a new one.")
}

// requireTrustedPull keeps a stranger from undoing that no: in a public repository
// anyone can propose a branch, and a triager can reopen a pull request.
func requireTrustedPull(s *situation) bool {
	if !s.Pull.Is(forge.PullOpen) || s.trustsPull() {
		return false
	}
	s.stopJob("a stranger opened the pull request")
	return s.block(InReview, Block{Class: BlockApproval, Reason: fmt.Sprintf("The pull request was opened by %s, who does not have write access.", s.Pull.OpenedBy)},
		"Waiting for someone with write access to close the pull request, then reopen it or comment `/drover retry`.")
}

func (s *situation) trustsPull() bool {
	return s.Pull.Ours && !s.Pull.Reopened || s.trusts(s.Pull.OpenedBy)
}

// openPull proposes a delivered build.
func openPull(s *situation) bool {
	build := *s.card.Build
	switch {
	case s.Pull != nil:
		if build.Latest().Gate.Verdict == job.GateNotFound {
			s.card.Status.Advice = []string{noGateAdvice}
		}
		if s.card.NewText && !build.Adopted && !sameBrief(build.Brief, s.brief()) {
			s.card.Status.Advice = append(s.card.Status.Advice, "The issue has been edited since it was built. `/drover fix TEXT` has the pull request follow.")
		}
		return false
	case s.card.Pull != 0:
		return s.awaitGitHub("GitHub still does not show the pull request", "Waiting for GitHub to show the pull request.")
	case s.Branch.Head == "" && s.now.After(s.card.Evidence.SeenAt.Add(headLag)):
		s.abandon()
		return s.giveUp(Block{Class: BlockUnpublishable, Reason: "The card's branch was deleted before its pull request was opened."})
	case s.Branch.Head == "":
		s.lookSoon()
		return s.wait(InProgress, "Waiting for GitHub to show the card's branch.")
	}
	s.propose()
	return s.wait(InProgress, "Waiting for GitHub to open the pull request.")
}

// resolveConflict comes before CI, which does not start on a pull request that conflicts.
func resolveConflict(s *situation) bool {
	if !s.Pull.Conflicts && s.card.Evidence.Conflict != s.Base.Head {
		return false
	}
	if s.Pull.Base != s.Base.Name {
		return s.awaitSomeone("Waiting for someone with write access to settle the conflict with `%s`, which is not the policy's base.", s.Pull.Base)
	}
	return s.run(s.order(job.Resolve), nil)
}

// updateBranch has GitHub merge the base in, which takes no coder.
func (s *situation) updateBranch() bool {
	if again := s.card.Evidence.UpdatedAt.Add(headLag); s.now.Before(again) {
		s.lookAgain(again)
	} else {
		s.write(forge.UpdateBranch{Number: s.Pull.Number, Head: s.Pull.Head})
	}
	return s.awaitGitHub("GitHub has still not brought the branch up to date", "Waiting for GitHub to bring the branch up to date with `%s`.", s.Pull.Base)
}
