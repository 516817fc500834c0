package board

import (
	"fmt"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// Load is what one repository has under way.
type Load struct {
	Repo   Repo
	Limits policy.Limits
	// Builds are those that hold a lease, and those admitted ahead of the job in
	// question. Rounds compete with nothing, because they finish what has been started.
	Builds []Footprint
	// InReview counts the cards whose pull request is open or about to be.
	InReview int
	// RunsToday and CostToday are those of its coders since midnight, UTC.
	RunsToday int
	CostToday float64
	// AsksToday counts the runs that were to answer people's questions, or to review once. RunsToday has none of them.
	AsksToday int
	// Runners are those online whose token reaches the repository.
	Runners []Runner
}

// Add counts a job as under way.
func (l *Load) Add(admitted Job) {
	if admitted.Order.Kind == job.Build {
		l.Builds = append(l.Builds, admitted.Footprint())
	}
}

// Footprint is what a build means to change. It is stored as JSON.
type Footprint struct {
	Trunk string   `json:"trunk,omitempty"`
	Files []string `json:"files,omitempty"`
}

// Footprint is all that Admit needs to know of a job once it runs.
func (j Job) Footprint() Footprint {
	return Footprint{Trunk: j.Order.Trunk(), Files: worthComparing(j.Order.Brief.Files)}
}

// WaitReason is why a job may not start now. The zero WaitReason admits it. It is
// stored as JSON.
type WaitReason struct {
	NextAction string `json:"next_action,omitempty"`
	// Class is set, with Reason, when only a person can end the wait.
	Class  rule.BlockClass `json:"class,omitempty"`
	Reason string          `json:"reason,omitempty"`
	Output string          `json:"output,omitempty"`
	// RetryAt is set when GitHub has failed at a claim. Admit cannot find that out again, so it keeps the reason until then.
	RetryAt time.Time `json:"retry_at,omitzero"`
	// Since is when the job began to wait for a runner that only the operator can provide.
	Since time.Time `json:"since,omitzero"`
	// Until is when the wait ends or changes by itself, if that is known.
	Until time.Time `json:"-"`
}

// Holds reports whether the job must wait.
func (r WaitReason) Holds() bool { return r.NextAction != "" }

func waitFor(format string, args ...any) WaitReason {
	return WaitReason{NextAction: fmt.Sprintf(format, args...)}
}

// An admission looks at one concern that spans cards.
type admission func(candidate Job, load Load, now time.Time) WaitReason

// admissions are in order of precedence. Their words name no place in a queue,
// since every change of them costs an edit of each waiting card's comment.
var admissions = []admission{
	requireAccess,
	awaitSilentRunner,
	awaitRunner,
	capDay,
	pushBack,
	avoidOverlap,
	capBuilds,
	awaitGitHub,
}

// Admit says why a waiting job may not start now, in the words of its card's
// next action.
func Admit(candidate Job, load Load, now time.Time) WaitReason {
	for _, admission := range admissions {
		if wait := admission(candidate, load, now); wait.Holds() {
			return wait
		}
	}
	return WaitReason{}
}

func requireAccess(_ Job, load Load, _ time.Time) WaitReason {
	switch {
	case load.Repo.Standing != Active:
		return waitFor("Waiting for access to the repository, which is %s.", load.Repo.Standing)
	case load.Repo.Paused:
		return waitFor("%s", load.Repo.Pause.NextAction(load.Repo.Name))
	}
	return WaitReason{}
}

// awaitSilentRunner gives a runner a moment to return before its work is done
// again, since it may be the service that was away.
func awaitSilentRunner(candidate Job, _ Load, now time.Time) WaitReason {
	if candidate.State != Lapsed || !now.Before(candidate.LeaseUntil) && candidate.Attempts < maxAttempts {
		return WaitReason{}
	}
	wait := waitFor("Waiting for runner `%s`, which has fallen silent. Another takes over if it stays away.", candidate.Runner)
	wait.Until = candidate.LeaseUntil
	return wait
}

// Midnight is the start of the day that daily caps count.
func Midnight(now time.Time) time.Time { return now.UTC().Truncate(24 * time.Hour) }

func capDay(candidate Job, load Load, now time.Time) WaitReason {
	var spent string
	switch limits := load.Limits; {
	case !candidate.Order.Kind.NeedsCoder():
		return WaitReason{}
	case candidate.Order.Kind.IsInquiry() && limits.DailyAsks > 0 && load.AsksToday >= limits.DailyAsks:
		spent = prose.Counted(limits.DailyAsks, "answer")
	case candidate.Order.Kind.SpendsDailyRun() && limits.DailyRuns > 0 && load.RunsToday >= limits.DailyRuns:
		spent = prose.Counted(limits.DailyRuns, "run")
	case limits.DailyCost > 0 && load.CostToday >= float64(limits.DailyCost):
		spent = fmt.Sprintf("$%.2f", limits.DailyCost)
	default:
		return WaitReason{}
	}
	wait := waitFor("Waiting for midnight, UTC: the repository has used its %s for today. A maintainer can raise that under `limits` in the policy.", spent)
	wait.Until = Midnight(now).Add(24 * time.Hour)
	return wait
}

// pushBack starts no more work than people can review. A card that has a branch
// has started. The card of a red base goes ahead, since those in review wait for it.
func pushBack(candidate Job, load Load, _ time.Time) WaitReason {
	started := len(candidate.Heads) > 0 && candidate.Heads[0] != ""
	if candidate.Order.Kind != job.Build || started || candidate.Order.MendsBase || load.InReview < load.Limits.InReview {
		return WaitReason{}
	}
	return waitFor("Waiting for reviewers to merge or close a pull request: the repository has its limit of %d in review.", load.Limits.InReview)
}

func avoidOverlap(candidate Job, load Load, _ time.Time) WaitReason {
	if candidate.Order.Kind != job.Build {
		return WaitReason{}
	}
	own := candidate.Footprint()
	for _, other := range load.Builds {
		path, found := overlap(own.Files, other.Files)
		if found && other.Trunk == own.Trunk {
			return waitFor("Waiting for other builds that change %s to finish.", prose.Quoted([]string{path}))
		}
	}
	return WaitReason{}
}

func capBuilds(candidate Job, load Load, _ time.Time) WaitReason {
	if candidate.Order.Kind != job.Build || len(load.Builds) < load.Limits.Builds {
		return WaitReason{}
	}
	return waitFor("Waiting for its turn: the repository runs %s at a time.", prose.Counted(load.Limits.Builds, "build"))
}

// lookupPause is how long a job rests after GitHub has failed at its claim.
const lookupPause = 5 * time.Second

// LookupFailed is the wait of a job for whose claim GitHub would not tell something.
func LookupFailed(what string, now time.Time) WaitReason {
	wait := waitFor("Waiting for GitHub, which failed when Drover looked up %s. Drover keeps trying, and its log has the error.", what)
	wait.RetryAt = now.Add(lookupPause)
	return wait
}

func awaitGitHub(candidate Job, _ Load, now time.Time) WaitReason {
	wait := candidate.WaitReason
	if !now.Before(wait.RetryAt) {
		return WaitReason{}
	}
	wait.Until = wait.RetryAt
	return wait
}
