package board

import (
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/prose"
)

const (
	// rerunLag is how long a rerun gets to replace the failure that it repeats.
	rerunLag = 2 * time.Minute
	// baseWatch is the time between looks at the base's checks, of which no hint tells.
	baseWatch = 2 * time.Minute
	// maxRoundChecks is the most failed checks whose logs one prompt carries.
	maxRoundChecks = 10
)

// judgeChecks holds a pull request until no check on its head is unfinished or
// red. It waits for all of them, so that one round hears of every failure.
func judgeChecks(s *situation) bool {
	s.card.Evidence.observeStarts(s.Pull.Checks)
	checks := s.Pull.Checks.Theirs()
	for _, name := range s.branchRules().RequiredChecks {
		if name != reviewCheck && !checks.Has(name) {
			checks = append(checks, forge.Check{Name: name, State: forge.CheckPending})
		}
	}
	failed, pending, unapproved := checks.In(forge.CheckFailed), checks.In(forge.CheckPending), checks.In(forge.CheckUnapproved)
	hidden := checks.In(forge.CheckHidden)
	// A required check that has not reported may be waiting on one that failed.
	running := pending.Where(func(check forge.Check) bool { return check.ID != "" })
	s.card.Evidence.observeChecks(len(checks) > 0 && len(pending)+len(unapproved) == 0, s.now)
	switch {
	case len(failed) > 0 && (len(running) == 0 || s.ciOverdue()):
		return s.mendChecks(failed)
	case len(hidden) > 0:
		reason := fmt.Sprintf("GitHub hides checks of the pull request from Drover, at %s: %s", hidden, hidden[0].Summary)
		return s.block(InReview, Block{Class: BlockCI, Reason: reason},
			"Waiting for someone with write access to look at the checks and merge the pull request, or for the operator to run `drover doctor %s`.", s.Repo.Name)
	case len(unapproved) > 0:
		return s.awaitCI(fmt.Sprintf("%s has not been approved", unapproved), "Waiting for someone with write access to approve the run of %s.", unapproved)
	case len(pending) > 0:
		return s.awaitCI(fmt.Sprintf("%s has not finished", pending), "Waiting for %s to finish.", pending)
	}
	return false
}

// awaitsCI reports whether CI has yet to show up. No checks is not a pass:
// GitHub calls a pull request clean before CI starts.
func (s *situation) awaitsCI() bool { return s.policy.CI && len(s.Pull.Checks.Theirs()) == 0 }

func (s *situation) ciDeadline() time.Time { return s.card.Evidence.SeenAt.Add(s.policy.Timeouts.CI) }

func (s *situation) ciOverdue() bool { return !s.now.Before(s.ciDeadline()) }

// awaitCI waits quietly until the deadline, and then asks for a person.
func (s *situation) awaitCI(trouble, format string, args ...any) bool {
	if s.ciOverdue() {
		return s.block(InReview, Block{Class: BlockCI, Reason: fmt.Sprintf("After %s, %s.", prose.Spoken(s.policy.Timeouts.CI), trouble)}, format, args...)
	}
	s.lookAgain(s.ciDeadline())
	return s.await(format, args...)
}

// mendChecks spends a coder last: a rerun is cheaper, and no change to the pull
// request mends a check that is red on the base.
func (s *situation) mendChecks(failed forge.Checks) bool {
	if s.rerun(failed) {
		return s.await("Waiting for the rerun of %s.", failed)
	}
	// Drover cannot rerun another App's check, which may look at a new title or body by itself.
	foreign := failed.Where(func(check forge.Check) bool { return check.WorkflowRun == 0 })
	if until := s.card.Evidence.DescribedAt.Add(rerunLag); len(foreign) > 0 && s.now.Before(until) {
		s.lookAgain(until)
		return s.await("Waiting to see whether %s passes with the new wording.", foreign)
	}
	evidence, base := &s.card.Evidence, s.baseChecks().Theirs()
	own := failed.Where(func(check forge.Check) bool { return !base.In(forge.CheckFailed).Has(check.Name) })
	undecided := own.Where(func(check forge.Check) bool { return base.In(forge.CheckPending).Has(check.Name) })
	switch {
	case len(own) == 0:
		evidence.RedBase = s.Base.Head
		s.lookAgain(s.now.Add(baseWatch))
		return s.awaitSomeone("Waiting for a maintainer to mend `%s`, where %s fails too.", s.Base.Name, failed)
	case len(undecided) == len(own) && !s.ciOverdue():
		s.lookAgain(s.now.Add(baseWatch / 4))
		return s.await("Waiting for %s to finish on `%s`, to learn whether the failure is this pull request's.", undecided, s.Base.Name)
	case evidence.RedBase != "" && evidence.RedBase != s.Base.Head:
		return s.updateBranch()
	case evidence.Fixed:
		return s.block(InReview, Block{Class: BlockCI, Reason: fmt.Sprintf("%s still fails on a commit that has had its round.", own)},
			"Waiting for someone with write access to push a fix, or to comment `/drover retry`.")
	}
	return s.run(s.order(job.Fix), own[:min(len(own), maxRoundChecks)])
}

// rerun starts failed Actions jobs again, once per head, and reports whether
// their outcome is still to come.
func (s *situation) rerun(failed forge.Checks) bool {
	evidence := &s.card.Evidence
	if evidence.RerunAt.IsZero() {
		var runs []int64
		for _, check := range failed {
			if check.WorkflowRun != 0 && check.CheckRun != 0 {
				evidence.Rerun, evidence.RerunAt = append(slices.Clip(evidence.Rerun), check.ID), s.now
				runs = append(runs, check.WorkflowRun)
			}
		}
		for _, run := range slices.Compact(slices.Sorted(slices.Values(runs))) {
			s.queueWrite(forge.Rerun{Run: run})
		}
	}
	giveUpAt := evidence.RerunAt.Add(rerunLag)
	if !s.now.Before(giveUpAt) || !slices.ContainsFunc(failed, s.isBeingRerun) {
		return false
	}
	s.lookAgain(giveUpAt)
	return true
}

func (s *situation) isBeingRerun(check forge.Check) bool {
	return check.State == forge.CheckFailed && slices.Contains(s.card.Evidence.Rerun, check.ID)
}
