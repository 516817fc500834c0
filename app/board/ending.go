package board

import (
	"fmt"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

// isDone reports whether the card is in Done, or is to go there now.
func (s situation) isDone() bool {
	return s.card.Lane == Done || s.card.Needless != "" || s.isFinished()
}

// isFinished reports whether the card has come to what its kind is finished by.
func (s situation) isFinished() bool {
	switch s.card.Kind {
	case Feature:
		return s.Pull.Is(forge.PullMerged)
	case Adopted:
		return s.Pull.Is(forge.PullMerged) && s.card.Approval != nil
	case Task:
		return s.card.Deliverable != nil && s.card.Deliverable.VerifiedBy != ""
	case Plan:
		return s.planAwaitsChildren() && s.childrenFinished()
	case Chore:
		return s.card.Agenda.Needless || s.Pull.Is(forge.PullMerged)
	case Epic:
		return s.Issue != nil && s.childrenFinished() && !s.now.Before(s.card.ClosesAt)
	}
	return false
}

// finish makes a card done, whatever else is true of it, and keeps it so. It
// closes the issue itself, because GitHub's keywords work only on the default
// branch and can be switched off.
func finish(s situation) step {
	if !s.isDone() {
		return pass
	}
	if held := s.awaitMergeBelow(); held.settles() {
		return held
	}
	s.card.StickyBlock = nil
	s.card.Retry = nil
	s.card.WaitsFor = nil
	s.card.Refinement = nil
	s.card.Question = nil
	done := wait(Done, "%s", s.card.ending()).stopping("the card is done").remembering(s.card)
	done.DropsScratch = true
	// These are written once, so that a person may reopen the issue or restore the branch.
	// The branch of an adopted pull request is its author's to delete.
	if s.was.Lane != Done && s.card.Kind != Adopted {
		done = done.writingOnce(forge.CloseIssue{})
		if s.Pull.Is(forge.PullMerged) {
			done = done.writingOnce(forge.DeleteBranch{Name: s.Branch.Name, Head: s.Pull.Head, Heir: s.heir()})
		}
	}
	return done
}

// ending is what a card that is done says.
func (c Card) ending() string {
	if c.Needless != "" {
		return c.Needless
	}
	switch c.Kind {
	case Feature, Adopted:
		return "Nothing: the pull request is merged. Further work needs a new issue."
	case Task:
		return c.Deliverable.verdictOnTask()
	case Chore:
		return c.Agenda.ending()
	case Plan, Epic:
		return fmt.Sprintf("Nothing: its sub-issues are closed, with %s.", c.Progress)
	}
	return "Nothing: the card is done."
}

// holdUnreachable stops work on an issue that Drover cannot read or write.
func holdUnreachable(s situation) step {
	pause := func(reason, until string) step {
		block := rule.Block{Class: rule.BlockInstallation, Reason: reason}
		return blocked(s.pausedLane(), block, "Waiting for an owner of %s to %s.", s.Repo.Name.Owner(), until).
			stopping("the repository is " + string(s.Repo.Standing))
	}
	switch {
	case s.Issue != nil:
		return pass
	case s.card.Lane == Cancelled:
		return s.asItWas()
	case s.Repo.Standing == Suspended:
		return pause("The App's installation is suspended.", "unsuspend it")
	case s.Repo.Standing == Archived:
		return pause("The repository is archived.", "unarchive it")
	case s.Repo.Standing == Removed:
		return wait(Cancelled, "Nothing: the repository is gone, or the App is no longer installed on it.")
	}
	// The approval stays, because a new issue may only be missing from a stale read.
	return wait(Cancelled, "Nothing: the issue was deleted, or moved to another repository.").stopping("the issue is gone")
}

// takeLossOfAccess withdraws the approval of an unfinished card whose repository Drover has lost.
func (d *decider) takeLossOfAccess() {
	if d.Issue == nil && d.Repo.Standing == Removed && d.card.Lane != Cancelled && !d.isDone() {
		d.withdraw("Drover lost access to the repository")
	}
}

// asItWas leaves the card in its lane, saying what it said.
func (s situation) asItWas() step { return wait(s.card.Lane, "%s", s.was.Status.NextAction) }

// cancelClosed leaves the branch and the pull request alone: they hold work,
// and reopening the issue picks them up again.
func cancelClosed(s situation) step {
	if s.Issue.Open {
		return pass
	}
	cancelled := wait(Cancelled, "%s", s.closedSentence()).stopping("the " + s.noun() + " was closed")
	cancelled.DropsScratch = s.card.Staged == nil // Otherwise a scratch ref holds the finished build.
	return cancelled
}

// dropScratch deletes the refs that the card's jobs have left. A checkpoint may be the
// only copy of its work, so it is kept. A card that is done keeps only a lasting one.
func (d *decider) dropScratch() {
	d.dropStaged()
	keepsCheckpoint := d.card.Resume != nil && (d.card.Lane != Done || d.card.Resume.Lasting)
	for _, ref := range d.card.Scratch {
		deletion := forge.DeleteRef{Name: ref}
		if keepsCheckpoint && ref == job.CheckpointRef(d.card.Number) {
			deletion.KeepAs = job.StrandedName(d.card.Number, d.now, d.card.Stranger != "") + "-checkpoint"
			d.card.note(fmt.Sprintf("The last checkpoint of the unfinished work is kept on %s.", job.Place(deletion.KeepAs)))
		}
		d.queueWrite(deletion)
	}
	d.card.Scratch = nil
	d.card.Resume = nil
}

// holdUnserved is the only rule for a card whose account the operator has left
// out. Such a card is read only so that it can say why it waits.
func holdUnserved(s situation) step {
	switch {
	case s.Repo.Standing != Unserved:
		return pass
	case s.card.Lane.Finished():
		return s.asItWas()
	}
	block := rule.Block{Class: rule.BlockInstallation, Reason: "This Drover does not serve the account at present."}
	return blocked(s.pausedLane(), block, "Waiting for the operator to run `drover accounts add %s`. Work then resumes by itself.", s.Repo.Name.Owner()).
		stopping("the account is not served")
}
