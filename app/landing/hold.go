package landing

import (
	"fmt"
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/job/paths"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

const byHand = "Waiting for someone with write access to review and merge the pull request"

// awaitRelease waits for the people who are holding the pull request back.
func awaitRelease(s State, in view) (State, rule.Step) {
	hold := in.Policy.Labels.MergeHold
	switch requesters := in.changeRequesters(); {
	case in.Pull.Draft && s.Build.Head == in.Pull.Head && s.Build.Gate.Verdict == job.Failed:
		wait := rule.WaitForPerson("Waiting for someone with write access to mend the draft pull request, on which %s failed, or to comment `/drover fix` with a hint.", markdown.Command(s.Build.Gate.Command))
		return s, wait.Alerting(alertRedGate)
	case in.Pull.Draft:
		return s, rule.WaitForPerson("Waiting for someone with write access to mark the draft pull request ready for review.")
	case in.OtherLabels.Has(hold) || in.Pull.Labels.Has(hold):
		return s, rule.WaitForPerson("Waiting for a person to remove the `%s` label.", hold)
	case len(requesters) > 0:
		return s, rule.WaitForReview("Waiting for %s, who requested changes, to review again.", prose.Quoted(requesters))
	}
	return s, pass
}

// satisfyGitHub waits until GitHub's own rules are met.
func satisfyGitHub(s State, in view) (State, rule.Step) {
	pull := in.Pull
	unresolved := slices.ContainsFunc(pull.Threads, func(thread forge.Thread) bool { return !thread.Resolved })
	// Each push to the base makes the verdict unknown for a moment, which must not end a long wait.
	verdict := pull.Merge
	if verdict == forge.MergeUnknown && s.Evidence.Blocked && !in.StalledAt.IsZero() {
		verdict = forge.MergeBlocked
	}
	s.Evidence.Blocked = verdict == forge.MergeBlocked
	switch {
	case pull.Queue.Entered:
		return s, pass
	case pull.NeedsApproval && len(pull.Requested) > 0:
		return s, rule.WaitForReview("Waiting for the review of %s, which GitHub requires.", prose.Quoted(pull.Requested))
	case pull.NeedsApproval:
		return s, rule.WaitForReview("Waiting for someone with write access to approve the pull request, which GitHub requires.")
	case verdict == forge.MergeUnknown && in.placeOf(s) > 1:
		return s, pass // The next merge ahead would make it unknown again.
	case verdict == forge.MergeUnknown:
		// No webhook follows, and only this verdict tells of a conflict.
		return s, pass.Until(s.Evidence.NextLook(in.Now))
	case verdict == forge.MergeBehind && !pull.Queue.Enabled:
		s.MustBeUpToDate = true
		return s, updateBranch(s, in)
	case verdict == forge.MergeBlocked && unresolved:
		return s, awaitResolution(s, in)
	case verdict == forge.MergeBlocked && !pull.Queue.Enabled:
		return s, awaitUnnamedRule(s, in)
	}
	return s, pass
}

// awaitUnnamedRule is for a pull request that GitHub calls blocked, though it meets
// every rule that Drover knows of.
func awaitUnnamedRule(s State, in view) rule.Step {
	trouble := "GitHub still blocks the merge, and does not say why"
	if in.lookup.BranchRules().Restricted {
		if !in.Policy.Merge.Auto {
			return pass // The rule need not stop the person who merges.
		}
		trouble = fmt.Sprintf("GitHub still blocks the merge, probably because a rule restricts who can push to `%s`", in.Pull.Base)
	}
	wait := rule.Wait("Waiting for a rule of `%s` to be met. GitHub's merge box on the pull request says which.", in.Pull.Base)
	return awaitGitHub(s, in, wait, trouble)
}

// mergesByItself reports whether Drover is to merge the pull request once nothing holds it.
func mergesByItself(s State, in view) bool {
	return in.Policy.Merge.Auto && !in.Proposal && !in.isStacked() && !in.awaitsCI() && !queuedByPerson(s, in) && in.Pull.Base == in.Base.Name
}

func queuedByPerson(s State, in view) bool {
	return in.Pull.Queue.Entered && s.Evidence.SentAt.IsZero()
}

// leaveToPerson lists when Drover does not merge by itself.
func leaveToPerson(s State, in view) (State, rule.Step) {
	switch auto := in.Policy.Merge.Auto; {
	case in.isStacked():
		return s, pass
	case queuedByPerson(s, in):
		return s, rule.Wait("Waiting for the merge queue, in which a person has put the pull request.")
	case in.Proposal:
		return s, rule.WaitForMerge(byHand + ": Drover never merges its own proposals.")
	case !auto && len(in.Pull.Requested) > 0:
		return s, rule.WaitForMerge("Waiting for %s to review the pull request, and for a person to merge it: auto-merge is off.", prose.Quoted(in.Pull.Requested))
	case !auto && in.awaitsCI():
		return s, rule.WaitForMerge(byHand + ": auto-merge is off. No CI has reported on it.")
	case !auto:
		return s, rule.WaitForMerge(byHand + ": auto-merge is off.")
	case in.awaitsCI():
		wait := rule.Wait("Waiting for CI to report. If the repository has none, a maintainer must say `ci: false` in `%s`.", policy.Path)
		return s, awaitCI(s, in, wait, "no CI has reported")
	case in.Pull.Base != in.Base.Name:
		return s, rule.WaitForMerge(byHand+": it is into `%s`, which is not the policy's base.", in.Pull.Base)
	case s.Build.Undrafted && s.Build.Head == in.Pull.Head:
		wait := rule.WaitForMerge(byHand + ": it would be a draft, if the repository had drafts.")
		return s, wait.Alerting(alertUnfinished)
	case in.Paused:
		return s, rule.Wait("%s", in.Pause.NextAction(in.Repo))
	case in.placeOf(s) > 1:
		return s, pass // The rest costs calls. It was asked before the car joined, and is asked again once it is first.
	}
	if by, lifted := in.holdLiftedByStranger(); lifted {
		return s, rule.WaitForMerge(byHand+", or to add `%s` and remove it again: %s, who removed it, does not have write access.", in.Policy.Labels.MergeHold, by)
	}
	return s, in.protectFiles()
}

// holdLiftedByStranger is needed because triagers can take labels off too.
func (in view) holdLiftedByStranger() (forge.Login, bool) {
	for _, history := range [][]forge.Labelling{in.OtherUnlabellings, in.Pull.Unlabellings} {
		if last := forge.LastLabelling(history, in.Policy.Labels.MergeHold); last.Event != "" && !in.lookup.Trusts(last.By) {
			return last.By, true
		}
	}
	return "", false
}

// protectFiles leaves the merge to a person if it may change a file that the policy protects.
func (in view) protectFiles() rule.Step {
	files := in.lookup.ChangedFiles()
	if files.Incomplete {
		return rule.WaitForMerge(byHand + ": it changes more files than GitHub lists.")
	}
	for _, path := range files.Paths {
		if slices.ContainsFunc(in.Policy.Merge.Protected, func(pattern string) bool { return paths.Covers(pattern, path) }) {
			wait := rule.WaitForMerge(byHand+": it changes %s, which is protected.", prose.Quoted([]string{path}))
			return wait.Alerting(alertProtected)
		}
	}
	return pass
}

// The alerts of a pull request that needs a person although nothing blocks it.
var (
	alertRedGate    = rule.Alert{Topic: "red-gate", Reason: "Its gate is red."}
	alertUnfinished = rule.Alert{Topic: "unfinished", Reason: "Its build is unfinished."}
	alertProtected  = rule.Alert{Topic: "protected", Reason: "Drover does not merge it."}
	alertOldTests   = rule.Alert{Topic: "old-tests", Reason: "It changes old tests, which only a person can accept."}
	alertDeclined   = rule.Alert{Topic: "declined", Reason: "The coder has declined a comment."}
	alertNoReviewer = rule.Alert{Topic: "no-reviewer", Reason: "Nobody could be asked to review it."}
)
