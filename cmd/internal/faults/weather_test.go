package faults

import (
	"fmt"
	"time"

	"github.com/drover/drover/app/forge"
)

// What GitHub is taken to promise. Together they are within forge.SettleTime.
const (
	// maxLanding is how long after it was sent a write can still take effect.
	maxLanding = 8 * time.Second
	// maxLag is the age of the stalest read.
	maxLag = 3 * time.Second
)

// weather has the chance of each fault. The zero weather is calm.
type weather struct {
	// For each webhook.
	Dropped, Doubled, Delayed float64
	// For each call to GitHub. FailsAfter and LandsLate are writes that take effect unconfirmed.
	Slow, FailsBefore, FailsAfter, LandsLate, RateLimit, Stale float64
	// For each step of the service: a call to GitHub or to the store.
	Crash, Freeze, StoreFails float64
	// For each step of a runner.
	Vanishes, Restarts, LosesAnswer float64
	// BadWork is for each job and each run of CI.
	BadWork float64
	// Meddling is for each write to GitHub: a person acts just before it.
	Meddling float64
}

// drawWeather leaves each fault out of half the histories, since one can hide another.
func drawWeather(s *schedule) weather {
	some := func(most float64) float64 { return oneOf(s, 0, 0, most/4, most) }
	return weather{
		Dropped: some(0.6), Doubled: some(0.3), Delayed: some(0.5),
		Slow: some(0.2), FailsBefore: some(0.1), FailsAfter: some(0.3), LandsLate: some(0.3), RateLimit: some(0.01), Stale: some(0.6),
		Crash: some(0.008), Freeze: some(0.004), StoreFails: some(0.03),
		Vanishes: some(0.3), Restarts: some(0.1), LosesAnswer: some(0.2),
		BadWork: some(0.6), Meddling: some(0.15),
	}
}

// rules are the repository's policy. The budgets are small, so that histories reach them.
type rules struct {
	AutoMerge, ReviewGate bool
	// AsksReview has the policy ask the maintainer, and QuickCheck adds a second check.
	AsksReview, QuickCheck        bool
	Runs, Cost, Rounds, DailyRuns int
	// Stacks has a dependent built on its blocker's branch.
	Stacks bool
	// Triggers are further keys, which have Drover file issues by itself.
	Triggers string
}

func drawRules(s *schedule) rules {
	return rules{
		AutoMerge: s.chance(0.85), ReviewGate: s.chance(0.3), AsksReview: s.chance(0.2), QuickCheck: s.chance(0.3),
		Runs: oneOf(s, 1, 2, 3, 6), Cost: oneOf(s, 2, 50), Rounds: oneOf(s, 1, 2), DailyRuns: oneOf(s, 3, 200, 200, 200),
	}
}

func (r rules) policy() string {
	var reviewer forge.Login
	if r.AsksReview {
		reviewer = maintainer
	}
	ready := ""
	if r.Stacks {
		ready = "ready: {after: review}\n"
	}
	return ready + r.Triggers + fmt.Sprintf(`project: false
merge: {auto: %v}
adopt: {bots: [dependabot]}
review: {gate: %v, request: [%s]}
budget: {runs: %d, cost: %d, ci_rounds: %d, comment_rounds: %[6]d, review_rounds: %[6]d, conflict_rounds: %[6]d}
limits: {daily_runs: %d}
timeouts: {ci: %s}
`, r.AutoMerge, r.ReviewGate, string(reviewer), r.Runs, r.Cost, r.Rounds, r.DailyRuns, ciTimeout)
}
