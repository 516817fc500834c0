package board

import (
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/job"
)

// Load is what one repository has under way.
type Load struct {
	Repo Repo
	// Running are the jobs that hold a lease, and those admitted ahead of the
	// one in question.
	Running []Job
	// Runners are those online whose token reaches the repository.
	Runners []job.Runner
}

// An admission returns why a job must wait, or nothing.
type admission func(candidate Job, load Load, now time.Time) string

var admissions = []admission{
	requireAccess,
	awaitSilentRunner,
	requireRunner,
}

// Admit says why a waiting job may not start now, in the words of its card's
// next action. It returns the empty string when the job may start.
func Admit(candidate Job, load Load, now time.Time) (refusal string) {
	for _, admission := range admissions {
		if refusal := admission(candidate, load, now); refusal != "" {
			return refusal
		}
	}
	return ""
}

func requireAccess(_ Job, load Load, _ time.Time) string {
	if load.Repo.Standing != Active {
		return fmt.Sprintf("Waiting for access to the repository, which is %s.", load.Repo.Standing)
	}
	return ""
}

// awaitSilentRunner gives a runner a moment to return before its work is done
// again, since it may be the service that was away.
func awaitSilentRunner(candidate Job, _ Load, now time.Time) string {
	if candidate.State == Lapsed && (now.Before(candidate.LeaseUntil) || candidate.Attempts >= maxAttempts) {
		return fmt.Sprintf("Waiting for runner `%s`, which has fallen silent. Another takes over if it stays away.", candidate.Runner)
	}
	return ""
}

func requireRunner(candidate Job, load Load, _ time.Time) string {
	if slices.ContainsFunc(load.Runners, candidate.Suits) {
		return ""
	}
	return fmt.Sprintf("Waiting for a runner: none is online for %s. The operator starts one with `drover runner`.", load.Repo.Name)
}

// Suits reports whether a runner is able to do the job.
func (j Job) Suits(runner job.Runner) bool {
	return slices.Contains(runner.Kinds, j.Order.Kind) && len(runner.Coders) > 0
}
