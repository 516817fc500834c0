package routine

import (
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
)

// maxSends allows for one request that was lost. GitHub refuses to rerun what is running.
const maxSends = 2

// Rerun is the second try of a head's failed checks. It is stored as JSON.
type Rerun struct {
	// FailedAt is when a failure was first seen on the head.
	FailedAt time.Time `json:"failed_at"`
	// Checks are the failures that Actions was asked to run again, in these Runs.
	Checks []forge.CheckID `json:"checks,omitempty"`
	Runs   []int64         `json:"runs,omitempty"`
	SentAt time.Time       `json:"sent_at,omitzero"`
	Sends  int             `json:"sends,omitempty"`
}

// Doubt is the failures that were last seen, and when they began. It outlasts their head,
// because a push that overtakes the second try has mended nothing so far. It is stored as JSON.
type Doubt struct {
	Failures Failures  `json:"failures"`
	Since    time.Time `json:"since"`
}

// rerun gives each head's failed checks a second try, and reports whether they have stayed red.
// It waits for the others first, so that one card hears of every failure.
func (w *watcher) rerun() (staysRed bool) {
	rerun := &w.Base.Rerun
	failed := w.checks.In(forge.CheckFailed)
	pending := w.checks.In(forge.CheckPending)
	if len(failed) > 0 {
		if rerun.FailedAt.IsZero() {
			rerun.FailedAt = w.Now
		}
		w.Base.Doubt = Doubt{Failures: Failures{}.with(failed), Since: rerun.FailedAt}
	}
	rerunnable := failed.Where(w.mayRerun)
	unchanged := failed.Where(func(check forge.Check) bool { return slices.Contains(rerun.Checks, check.ID) })
	running := pending.Where(func(check forge.Check) bool { return slices.Contains(rerun.Runs, check.WorkflowRun) })
	patience := w.Policy.Timeouts.CI
	// A case without a statement is a wait.
	switch {
	case len(running) > 0 && w.isBefore(rerun.SentAt.Add(patience)):
	case len(failed) == 0 && w.doubtMayEnd(pending):
	case len(failed) == 0:
		w.Base.Doubt = Doubt{}
		return false
	case w.Paused:
	case rerun.Sends == 0 && len(pending) > 0 && w.isBefore(rerun.FailedAt.Add(patience)):
	case rerun.Sends == 0 && len(rerunnable) > 0:
		w.send(rerunnable)
	case rerun.Sends == 0 && w.isBefore(rerun.FailedAt.Add(lag)):
	case len(unchanged) > 0 && w.isBefore(rerun.SentAt.Add(lag)):
	case len(unchanged) > 0 && rerun.Sends < maxSends:
		w.send(unchanged)
	default:
		return true
	}
	w.awaitsRerun = true
	return false
}

// mayRerun is false in a run where an ignored job has failed too, because GitHub reruns all of a run's failed jobs.
func (w *watcher) mayRerun(check forge.Check) bool {
	if check.WorkflowRun == 0 || check.CheckRun == 0 {
		return false
	}
	return !slices.ContainsFunc(w.Branch.Head.Checks.In(forge.CheckFailed), func(other forge.Check) bool {
		return other.WorkflowRun == check.WorkflowRun && failureOf(other).isIgnored(w.Policy)
	})
}

// doubtMayEnd reports whether a check that has failed, and has not passed since, may be about to run or to finish.
func (w *watcher) doubtMayEnd(pending forge.Checks) bool {
	doubt := w.Base.Doubt
	if len(doubt.Failures.withoutIgnored(w.Policy).withoutMended(w.checks)) == 0 {
		return false
	}
	mayRun := len(pending) > 0 || w.isBefore(w.Base.HeadAt.Add(lag))
	return mayRun && w.isBefore(doubt.Since.Add(w.Policy.Timeouts.CI))
}

func (w *watcher) send(failed forge.Checks) {
	rerun := &w.Base.Rerun
	var runs []int64
	for _, check := range failed {
		rerun.Checks = append(slices.Clip(rerun.Checks), check.ID)
		if !slices.Contains(runs, check.WorkflowRun) {
			runs = append(runs, check.WorkflowRun)
			w.Reruns = append(w.Reruns, forge.Rerun{Run: check.WorkflowRun})
		}
	}
	rerun.Runs = slices.Concat(rerun.Runs, runs)
	rerun.SentAt = w.Now
	rerun.Sends++
	w.Again = w.Now.Add(lag)
}
