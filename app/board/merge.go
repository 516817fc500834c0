package board

import (
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/prose"
)

const (
	maxMergeRefusals = 3
	mergeRetryPause  = 10 * time.Second
)

// awaitRelease waits for the people who are holding the pull request back.
func awaitRelease(s *situation) bool {
	build, hold := s.card.Build, s.policy.Labels.MergeHold
	switch requesters := s.changeRequesters(); {
	case s.Pull.Draft && build.Head == s.Pull.Head && build.Gate.Verdict == job.Failed:
		s.alert = alertRedGate
		return s.awaitSomeone("Waiting for someone with write access to mend the draft pull request, on which `%s` failed, or to comment `/drover fix` with a hint.", build.Gate.Command)
	case s.Pull.Draft:
		return s.awaitSomeone("Waiting for someone with write access to mark the draft pull request ready for review.")
	case s.Issue.Labels.Has(hold) || s.Pull.Labels.Has(hold):
		return s.awaitSomeone("Waiting for a person to remove the `%s` label.", hold)
	case len(requesters) > 0:
		return s.awaitSomeone("Waiting for %s, who requested changes, to review again.", prose.Quoted(requesters))
	}
	return false
}

// satisfyGitHub waits until GitHub's own rules are met.
func satisfyGitHub(s *situation) bool {
	unresolved := slices.ContainsFunc(s.Pull.Threads, func(thread forge.Thread) bool { return !thread.Resolved })
	// Each push to the base makes the verdict unknown for a moment, which must not end a long wait.
	state := s.Pull.Merge
	if state == forge.MergeUnknown && s.card.Evidence.Blocked && !s.was.Status.StalledAt.IsZero() {
		state = forge.MergeBlocked
	}
	s.card.Evidence.Blocked = state == forge.MergeBlocked
	switch {
	case s.Pull.Queue.Entered:
		return false
	case s.Pull.NeedsApproval && len(s.Pull.Requested) > 0:
		return s.awaitSomeone("Waiting for the review of %s, which GitHub requires.", prose.Quoted(s.Pull.Requested))
	case s.Pull.NeedsApproval:
		return s.awaitSomeone("Waiting for someone with write access to approve the pull request, which GitHub requires.")
	case state == forge.MergeUnknown:
		// No event follows, and only this answer tells of a conflict.
		s.lookSoon()
	case state == forge.MergeBehind && !s.Pull.Queue.Enabled:
		return s.updateBranch()
	case state == forge.MergeBlocked && unresolved:
		return s.awaitSomeone("Waiting for a reviewer to resolve the open conversations.")
	case state == forge.MergeBlocked && !s.Pull.Queue.Enabled:
		return s.awaitUnnamedRule()
	}
	return false
}

// leaveToPerson lists when Drover does not merge by itself.
func leaveToPerson(s *situation) bool {
	const byHand = "Waiting for someone with write access to review and merge the pull request"
	switch {
	case s.Pull.Queue.Entered && s.card.Evidence.SentAt.IsZero():
		return s.await("Waiting for the merge queue, in which a person has put the pull request.")
	case !s.card.Kind.MergesByPolicy():
		return s.awaitSomeone(byHand + ": Drover never merges its own proposals.")
	case !s.policy.Merge.Auto && len(s.Pull.Requested) > 0:
		return s.awaitSomeone("Waiting for %s to review the pull request, and for a person to merge it: auto-merge is off.", prose.Quoted(s.Pull.Requested))
	case !s.policy.Merge.Auto && s.awaitsCI():
		return s.awaitSomeone(byHand + ": auto-merge is off. No CI has reported on it.")
	case !s.policy.Merge.Auto:
		return s.awaitSomeone(byHand + ": auto-merge is off.")
	case s.awaitsCI():
		return s.awaitCI("no CI has reported", "Waiting for CI to report. If the repository has none, a maintainer must say `ci: false` in `%s`.", policy.Path)
	case s.Pull.Base != s.Base.Name:
		return s.awaitSomeone(byHand+": it is into `%s`, which is not the policy's base.", s.Pull.Base)
	case s.card.Build.Undrafted && s.card.Build.Head == s.Pull.Head:
		s.alert = alertUnfinished
		return s.awaitSomeone(byHand + ": it would be a draft, if the repository had drafts.")
	case s.Repo.Paused:
		return s.await("%s", pausedAction)
	}
	if by, lifted := s.holdLiftedByStranger(); lifted {
		return s.awaitSomeone(byHand+", or to add `%s` and remove it again: %s, who removed it, does not have write access.", s.policy.Labels.MergeHold, by)
	}
	files := s.changedFiles()
	if files.Incomplete {
		return s.awaitSomeone(byHand + ": it changes more files than GitHub lists.")
	}
	for _, path := range files.Paths {
		if slices.ContainsFunc(s.policy.Merge.Protected, func(pattern string) bool { return covers(pattern, path) }) {
			s.alert = alertProtected
			return s.awaitSomeone(byHand+": it changes %s, which is protected.", prose.Quoted([]string{path}))
		}
	}
	return s.awaitMergeOfBlockers()
}

// holdLiftedByStranger is needed because triagers can take labels off too.
func (s *situation) holdLiftedByStranger() (forge.Login, bool) {
	for _, history := range [][]forge.Labelling{s.Issue.Unlabellings, s.Pull.Unlabellings} {
		if last := forge.LastLabelling(history, s.policy.Labels.MergeHold); last.Event != "" && !s.trusts(last.By) {
			return last.By, true
		}
	}
	return "", false
}

// takeSlot lets one card at a time go from its merged-state run to its merge,
// so that the base stays what the run saw. A rule that settles the card before
// this one has freed the slot.
func takeSlot(s *situation) bool {
	evidence := s.card.Evidence
	switch merged := evidence.Merged; {
	case merged != nil && merged.Verdict == job.Failed && merged.Base == s.Base.Head && evidence.Gate == s.policy.Commands().Fingerprint():
		reason := fmt.Sprintf("`%s` fails on the pull request merged with `%s` at %s.", merged.Command, s.Base.Name, merged.Base.Short())
		return s.block(InReview, Block{Class: BlockMergedState, Reason: reason, Output: merged.Output},
			"Waiting for someone with write access to update the branch, then push a fix or comment `/drover fix` with what is wrong.")
	case evidence.Refusals >= maxMergeRefusals:
		return s.block(InReview, Block{Class: BlockMerge, Reason: "GitHub refused the merge: " + evidence.Refusal},
			"Waiting for someone with write access to merge the pull request, or to deal with the cause and comment `/drover retry`.")
	case s.Pull.Queue.Enabled:
		return false
	case s.Slots[s.Base.Name] != 0:
		return s.await("Waiting for its turn to merge: another card is being merged into `%s`.", s.Base.Name)
	}
	s.card.Slot = s.Base.Name
	return false
}

// verifyMergedState runs the gate on the head merged with the base as it is
// now. Two changes that pass alone can fail together, and GitHub calls that clean.
func verifyMergedState(s *situation) bool {
	evidence := s.card.Evidence
	verified := evidence.Merged != nil && evidence.Merged.Base == s.Base.Head && evidence.Gate == s.policy.Commands().Fingerprint() && clears(*evidence.Merged)
	if s.policy.Gate == "" || verified || !evidence.SentAt.IsZero() {
		return false
	}
	return s.run(s.order(job.Verify), nil)
}

func (s *situation) takeVerification(order job.Order, result job.Result) {
	gate := result.Gate
	gate.Base = result.Base
	s.record(Event{Type: EventVerified, Detail: fmt.Sprintf("%s with %s: %s", order.Head.Short(), gate.Base.Short(), gate.Verdict)})
	if !clears(gate) {
		s.card.Spent.Verifications++
	}
	if order.Head == s.card.Evidence.Head {
		s.card.Evidence.Merged = &gate
		s.card.Evidence.Gate = order.Commands.Fingerprint()
		s.takeRegating(order, gate)
	}
}

// merge sends the head and the base that all the evidence is about.
func merge(s *situation) bool {
	evidence, queue := &s.card.Evidence, s.Pull.Queue
	sent := !evidence.SentAt.IsZero()
	switch retryAt := evidence.RefusedAt.Add(mergeRetryPause); {
	case queue.Entered:
		s.keepQueued = true
		return s.await("Waiting for the merge queue.")
	case sent && s.now.Before(evidence.SentAt.Add(forge.SettleTime)):
		s.lookAgain(s.now.Add(time.Second))
	case sent:
		evidence.Offered = false
		evidence.SentAt, evidence.Refusals, evidence.Refusal = time.Time{}, maxMergeRefusals, "the pull request left the merge queue unmerged."
		s.card.Slot = ""
		return takeSlot(s)
	case s.Pull.Merge == forge.MergeUnknown:
		return s.awaitGitHub("GitHub has still not worked out whether the pull request can be merged",
			"Waiting for GitHub to work out whether the pull request can be merged.")
	case s.now.Before(retryAt):
		s.lookAgain(retryAt)
	case queue.Enabled:
		evidence.Offered = true
		s.write(forge.Enqueue{Pull: s.Pull.ID, Head: s.Pull.Head})
	default:
		s.write(forge.Merge{Number: s.Pull.Number, Head: s.Pull.Head, Base: s.Base, Method: s.policy.Merge.Method, Title: s.mergeTitle(), Message: s.mergeMessage()})
	}
	return s.await("Waiting for GitHub to merge the pull request.")
}
