package board

import (
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// liftMendedSetup lets a card that its setup has blocked go on once the policy has changed what is run.
func liftMendedSetup(s *situation) bool {
	stuck := s.card.StickyBlock
	if stuck == nil || stuck.Class != BlockSetup || s.card.FailedSetup == "" || s.Base.Name == "" {
		return false
	}
	if current := (job.Order{Base: s.Base.Name, Commands: s.policy.Commands()}); current.PreflightFingerprint() != s.card.FailedSetup {
		s.card.StickyBlock = nil
	}
	return false
}

// regateDraft runs the gate again on a pull request that is a draft because of
// commands that the policy no longer has.
func regateDraft(s *situation) bool {
	if !s.Pull.Draft || !s.card.Build.failedOtherThan(s.policy.Commands(), s.Pull.Head) {
		return false
	}
	return s.run(s.order(job.Verify), nil)
}

func (b *Build) failedOtherThan(commands job.Commands, head job.SHA) bool {
	return b != nil && b.Gate.Verdict == job.Failed && b.Latest().Head == head && b.Commands != "" && b.Commands != commands.Fingerprint()
}

// takeRegating puts a verification's verdict in place of the one that made the draft.
func (s *situation) takeRegating(order job.Order, gate job.Gate) {
	if gate.Verdict == job.NoVerdict || !s.card.Build.failedOtherThan(order.Commands, order.Head) {
		return
	}
	s.card.changeBuild(func(build *Build) {
		build.Commands = order.Commands.Fingerprint()
		build.Head = order.Head
		build.Gate = gate
		if build.Round != nil {
			round := *build.Round
			round.Gate = gate
			build.Round = &round
		}
	})
	if clears(gate) {
		s.releaseDraft()
	}
}

// releaseDraft is for a pull request whose red gate has been mended.
func (s *situation) releaseDraft() {
	if !s.card.Build.hasOpenRequirements() && s.Pull.Is(forge.PullOpen) && s.Pull.Ours {
		s.queueWrite(forge.MarkReady{Pull: s.Pull.ID})
	}
}
