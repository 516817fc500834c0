package board

import (
	"fmt"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// finish makes a card done, whatever else is true of it, and keeps it so. It
// closes the issue itself, because GitHub's keywords work only on the default
// branch and can be switched off.
func finish(s *situation) bool {
	if s.card.Lane != Done && !s.isFinished() {
		return false
	}
	s.stopJob("the card is done")
	s.card.StickyBlock, s.card.Retry, s.card.WaitsFor, s.card.Refinement = nil, nil, nil, nil
	if s.was.Lane != Done {
		// Each is done once, so that a person may reopen the issue or restore the branch.
		s.queueWrite(forge.CloseIssue{})
		if s.Pull.Is(forge.PullMerged) {
			s.queueWrite(forge.DeleteBranch{Name: s.Branch.Name, Head: s.Pull.Head})
		}
	}
	s.card.Resume = nil
	s.dropScratch()
	switch s.card.Kind {
	case Task:
		return s.wait(Done, "%s", s.card.Deliverable.verdictOnTask())
	case Chore:
		return s.wait(Done, "%s", s.card.Agenda.ending())
	case Plan, Epic:
		return s.wait(Done, "Nothing: its sub-issues are closed, with %s.", s.card.Progress)
	default:
		return s.wait(Done, "Nothing: the pull request is merged. Further work needs a new issue.")
	}
}

func (s *situation) isFinished() bool {
	switch s.card.Kind {
	case Task:
		return s.card.Deliverable != nil && s.card.Deliverable.VerifiedBy != ""
	case Plan:
		return s.Issue != nil && s.card.Announced && !s.Pull.Is(forge.PullOpen) && s.childrenFinished()
	case Chore:
		return s.card.Agenda.Needless || s.Pull.Is(forge.PullMerged)
	case Epic:
		return s.Issue != nil && s.epicFinished()
	default:
		return s.Pull.Is(forge.PullMerged)
	}
}

// holdUnreachable stops work on an issue that Drover cannot read or write.
func holdUnreachable(s *situation) bool {
	if s.Issue != nil {
		return false
	}
	if s.card.Lane == Cancelled {
		return s.wait(Cancelled, "%s", s.was.Status.NextAction)
	}
	pause := func(reason, until string) bool {
		s.stopJob("the repository is " + string(s.Repo.Standing))
		lane := s.restingLane()
		if s.card.Lane == Backlog {
			lane = Backlog
		}
		return s.block(lane, Block{Class: BlockInstallation, Reason: reason}, "Waiting for an owner of %s to %s.", s.Repo.Name.Owner(), until)
	}
	switch s.Repo.Standing {
	case Suspended:
		return pause("The App's installation is suspended.", "unsuspend it")
	case Archived:
		return pause("The repository is archived.", "unarchive it")
	case Removed:
		s.withdraw("Drover lost access to the repository")
		return s.wait(Cancelled, "Nothing: the repository is gone, or the App is no longer installed on it.")
	default:
		s.stopJob("the issue is gone") // The approval stays: a new issue may only be missing from a stale read.
		return s.wait(Cancelled, "Nothing: the issue was deleted, or moved to another repository.")
	}
}

// cancelClosed leaves the branch and the pull request alone: they hold work,
// and reopening the issue picks them up again.
func cancelClosed(s *situation) bool {
	if s.card.Completed = s.Issue.Completed; s.Issue.Open {
		return false
	}
	s.stopJob("the issue was closed")
	if s.card.Unsigned == nil { // Otherwise a scratch ref holds the finished build.
		s.dropScratch()
	}
	return s.wait(Cancelled, "Nothing: the issue was closed. Reopen it to carry on.")
}

// dropScratch deletes the refs that the card's jobs have left. A checkpoint that
// no job has finished may be the only copy of its work, so it becomes a branch.
func (s *situation) dropScratch() {
	for _, ref := range s.card.Scratch {
		deletion := forge.DeleteRef{Name: ref}
		if s.card.Resume != nil && ref == job.CheckpointRef(s.card.Number) {
			deletion.KeepAs = job.StrandedBranch(s.card.Number, s.now) + "-checkpoint"
			s.card.note(fmt.Sprintf("The last checkpoint of the unfinished work is kept on the branch `%s`.", deletion.KeepAs))
		}
		s.queueWrite(deletion)
	}
	s.card.Scratch = nil
	s.card.Resume = nil
}
