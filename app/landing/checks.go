package landing

import (
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

const (
	// rerunLag is how long a check gets to run again and replace its failure, after a rerun or a new title.
	//
	//drover:limit merging
	rerunLag = 2 * time.Minute
	// baseWatch is the time between looks at the base's checks. No webhook tells of those.
	baseWatch = 2 * time.Minute
	// maxRoundChecks is the most failed checks whose logs one round carries.
	//
	//drover:limit prompts
	maxRoundChecks = 10
)

const pushOrRetry = "Waiting for someone with write access to push a fix, or to comment `/drover retry`."

// judgeChecks holds a pull request until no check on its head is unfinished or
// red. It waits for all of them, so that one round hears of every failure.
func judgeChecks(s State, in view) (State, rule.Step) {
	checks := in.Pull.Checks.Theirs()
	for _, name := range in.lookup.BranchRules().RequiredChecks {
		if !in.isStacked() && name != reviewCheck && name != proofCheck && !checks.Has(name) {
			checks = append(checks, forge.Check{Name: name, State: forge.CheckPending})
		}
	}
	failed := checks.In(forge.CheckFailed)
	hidden := checks.In(forge.CheckHidden)
	unapproved := checks.In(forge.CheckUnapproved)
	pending := checks.In(forge.CheckPending)
	// A required check that has not reported may be waiting on one that failed.
	running := pending.Where(func(check forge.Check) bool { return check.ID != "" })

	s.Evidence.observeStarts(in.Pull.Checks)
	s.Evidence.observeChecks(len(checks) > 0 && len(pending)+len(unapproved) == 0, in.Now)
	switch {
	case len(failed) > 0 && (len(running) == 0 || ciOverdue(s, in)):
		return mendChecks(s, in, failed)
	case len(hidden) > 0:
		reason := fmt.Sprintf("GitHub hides checks of the pull request from Drover, at %s: %s", hidden, hidden[0].Summary)
		return s, rule.Blocked(rule.Block{Class: rule.BlockCI, Reason: reason},
			"Waiting for someone with write access to look at the checks and merge the pull request, or for the operator to run `drover doctor %s`.", in.Repo)
	case len(unapproved) > 0:
		wait := rule.Wait("Waiting for someone with write access to approve the run of %s.", unapproved)
		return s, awaitCI(s, in, wait, fmt.Sprintf("%s has not been approved", unapproved))
	case len(pending) > 0:
		wait := rule.Wait("Waiting for %s to finish.", pending)
		if len(failed) > 0 {
			wait = rule.Wait("Waiting for %s to finish, before Drover deals with the failure of %s.", pending, failed)
		}
		return s, awaitCI(s, in, wait, fmt.Sprintf("%s has not finished", pending))
	}
	return s, pass
}

// awaitsCI reports whether CI has yet to show up. No checks is not a pass:
// GitHub calls a pull request clean before CI starts.
func (in view) awaitsCI() bool { return in.Policy.CI && len(in.Pull.Checks.Theirs()) == 0 }

func ciDeadline(s State, in view) time.Time { return s.Evidence.SeenAt.Add(in.Policy.Timeouts.CI) }

func ciOverdue(s State, in view) bool { return !in.Now.Before(ciDeadline(s, in)) }

// awaitCI waits quietly until CI's deadline. After that the wait is a block, for the given trouble.
func awaitCI(s State, in view, wait rule.Step, trouble string) rule.Step {
	if in.Pull.Merge == forge.MergeUnknown {
		// A conflict keeps CI from starting, and no webhook tells of one.
		wait = wait.Until(s.Evidence.NextLook(in.Now))
	}
	if !ciOverdue(s, in) {
		return wait.Until(ciDeadline(s, in))
	}
	wait.Block = &rule.Block{Class: rule.BlockCI, Reason: fmt.Sprintf("After %s, %s.", prose.Spoken(in.Policy.Timeouts.CI), trouble)}
	return wait
}

// mendChecks reruns failed checks before it spends a coder on them, since that is cheaper.
func mendChecks(s State, in view, failed forge.Checks) (State, rule.Step) {
	s, reruns := startReruns(s, failed, in.Now)
	giveUpAt := s.Evidence.RerunAt.Add(rerunLag)
	if in.Now.Before(giveUpAt) && slices.ContainsFunc(failed, s.IsBeingRerun) {
		return s, rule.Wait("Waiting for the rerun of %s.", failed).Until(giveUpAt).After(reruns)
	}
	// Drover cannot rerun another App's check, but that may look at a new title or body by itself.
	foreign := failed.Where(func(check forge.Check) bool { return check.WorkflowRun == 0 })
	if until := s.Evidence.DescribedAt.Add(rerunLag); len(foreign) > 0 && in.Now.Before(until) {
		return s, rule.Wait("Waiting to see whether %s passes with the new wording.", foreign).Until(until)
	}
	return mendOwnFailures(s, in, failed)
}

// mendOwnFailures starts a round for the checks that fail here and not on the base.
// No change to the pull request would mend the others, unless that is what it is for.
func mendOwnFailures(s State, in view, failed forge.Checks) (State, rule.Step) {
	var base forge.Checks
	if !in.MendsBase {
		base = in.lookup.BaseChecks().Theirs()
	}
	own := failed.Where(func(check forge.Check) bool { return !base.In(forge.CheckFailed).Has(check.Name) })
	undecided := own.Where(func(check forge.Check) bool { return base.In(forge.CheckPending).Has(check.Name) })
	switch {
	case len(own) == 0:
		s.Evidence.RedBase = in.Base.Head
		wait := rule.WaitForPerson("Waiting for a maintainer to mend `%s`, where %s fails too.", in.Base.Name, failed)
		if in.RedBase.Settles() {
			wait = in.RedBase
		}
		if !in.isStacked() {
			wait.RedBase = &rule.RedBase{Branch: in.Base.Name, Commit: in.Base.Head, Checks: base.In(forge.CheckFailed).Names()}
		}
		return s, wait.Until(in.Now.Add(baseWatch))
	case len(undecided) == len(own) && !ciOverdue(s, in):
		wait := rule.Wait("Waiting for %s to finish on `%s`, to learn whether the failure is this pull request's.", undecided, in.Base.Name)
		return s, wait.Until(in.Now.Add(baseWatch / 4))
	case s.Evidence.RedBase != "" && s.Evidence.RedBase != in.Base.Head:
		return s, updateBranch(s, in)
	case s.Evidence.Fixed:
		reason := fmt.Sprintf("%s still fails on a commit that has had its round.", own)
		return s, rule.Blocked(rule.Block{Class: rule.BlockCI, Reason: reason}, pushOrRetry)
	}
	step := rule.Run(job.Order{Kind: job.Fix})
	step.Job.Failed = own[:min(len(own), maxRoundChecks)]
	return s, step
}

// startReruns asks Actions to run the failed jobs again, once for each head.
func startReruns(s State, failed forge.Checks, now time.Time) (State, rule.Step) {
	if !s.Evidence.RerunAt.IsZero() {
		return s, pass
	}
	var runs []int64
	for _, check := range failed {
		if check.WorkflowRun != 0 && check.CheckRun != 0 {
			s.Evidence.Rerun = append(slices.Clip(s.Evidence.Rerun), check.ID)
			s.Evidence.RerunAt = now
			runs = append(runs, check.WorkflowRun)
		}
	}
	slices.Sort(runs)
	var step rule.Step
	for _, run := range slices.Compact(runs) {
		step.Once = append(step.Once, forge.Rerun{Run: run})
	}
	return s, step
}

// IsBeingRerun reports whether GitHub still shows a failure that Drover has asked it to run again.
func (s State) IsBeingRerun(check forge.Check) bool {
	return check.State == forge.CheckFailed && slices.Contains(s.Evidence.Rerun, check.ID)
}
