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
	// FailedAt is when a failure was first seen on the head, and Names are those last seen.
	FailedAt time.Time `json:"failed_at"`
	Names    []string  `json:"names,omitempty"`
	// Checks are the failures that Actions was asked to run again, in these Runs.
	Checks []forge.CheckID `json:"checks,omitempty"`
	Runs   []int64         `json:"runs,omitempty"`
	SentAt time.Time       `json:"sent_at,omitzero"`
	Sends  int             `json:"sends,omitempty"`
}

// rerun gives each head's failed checks a second try, and reports whether they have stayed red.
// It waits for the others first, so that one card hears of every failure.
func (w *watcher) rerun() (staysRed bool) {
	rerun := &w.Base.Rerun
	failed := w.checks.In(forge.CheckFailed)
	pending := w.checks.In(forge.CheckPending)
	if len(failed) > 0 {
		rerun.Names = failed.Names()
		if rerun.FailedAt.IsZero() {
			rerun.FailedAt = w.Now
		}
	}
	rerunnable := failed.Where(func(check forge.Check) bool { return check.WorkflowRun != 0 && check.CheckRun != 0 })
	unchanged := failed.Where(func(check forge.Check) bool { return slices.Contains(rerun.Checks, check.ID) })
	running := pending.Where(func(check forge.Check) bool { return slices.Contains(rerun.Runs, check.WorkflowRun) })
	patience := w.Policy.Timeouts.CI
	switch {
	case len(running) > 0 && w.isBefore(rerun.SentAt.Add(patience)):
	case len(failed) == 0:
		return false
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

func (w *watcher) send(failed forge.Checks) {
	if w.Paused {
		return
	}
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
