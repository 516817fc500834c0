package faults

import (
	"context"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/store"
)

const (
	// storm is how long faults and people go on. The calm after it has neither.
	storm = 3 * time.Minute
	// sweep is the time between the service's own looks at GitHub.
	sweep = 3 * time.Minute
	// runnerLease and passLease are the service's defaults.
	runnerLease = time.Minute
	passLease   = runnerLease / 4
)

// world is one history: a repository, the service, its runners and some people.
type world struct {
	*schedule
	weather weather
	rules   rules
	calm    bool
	// skew is how far GitHub's clock is ahead of the service's, which measures it as measuredSkew.
	skew, measuredSkew time.Duration
	// path is the store's file. restores counts the times that a backup has replaced
	// it, and no replica starts before downUntil.
	path      string
	restores  int
	downUntil time.Time

	store    *store.Store
	token    access.Token
	replicas []*replica
	runners  []*runner
	github   *github
	oracle   *oracle
	// newest is the last pass over each subject.
	newest map[due.Subject]*call
	// sayings numbers what people write, so that each text can be traced.
	sayings int

	dueChanged, jobsOffered <-chan struct{}
	nextTake                time.Time
}

func newWorld(seed uint64, db *store.Store, path string) *world {
	s := newSchedule(seed)
	w := &world{schedule: s, weather: drawWeather(s), rules: drawRules(s), store: db, path: path, newest: map[due.Subject]*call{}}
	w.skew = oneOf(s, 0, 0, 10*time.Minute, -10*time.Minute)
	if w.skew != 0 {
		w.measuredSkew = w.skew + s.upTo(2*time.Second) - time.Second
	}
	w.oracle = newOracle(w)
	w.github = newGitHub(w)
	if seed%2 == 1 {
		w.github.Workflows = workflowWithSecret
	}
	w.github.Rules.ResolvedThreads = seed%3 == 0
	w.token = access.Token{Hash: "hash", Name: "runners", Role: access.RoleRunner, Scope: access.Everywhere()}
	w.must(db.AddToken(context.Background(), w.token))
	w.dueChanged, w.jobsOffered = db.DueChanged(), db.JobsOffered()
	w.log("%+v signed commits: %v, merge queue: %v", w.rules, w.github.Rules.SignedCommits, w.github.Queue)
	w.log("%+v, clock skew: %v", w.weather, w.measuredSkew)
	for _, name := range []string{"east", "west"}[:oneOf(s, 1, 2)] {
		w.replicas = append(w.replicas, newReplica(w, name))
	}
	for _, name := range []string{"ada", "bob"} {
		w.runners = append(w.runners, newRunner(w, name))
	}
	return w
}

// play goes through the storm, and then waits for all to come to rest.
func (w *world) play() {
	w.runFor(2 * time.Second)
	w.fileIssues()
	w.endure()
}

// endure is the part of a history that follows the filing of its issues.
func (w *world) endure() {
	w.visit()
	if w.chance(0.3) {
		w.backUpAndRestore()
	}
	w.runFor(storm)
	w.weather, w.calm = weather{}, true
	w.log("the storm is over")
	w.awaitRest()
}

func (w *world) runFor(d time.Duration) {
	done := false
	for w.after(d, func() { done = true }); !done && w.violation == ""; {
		w.step()
		if fired(&w.dueChanged, w.store.DueChanged) {
			w.takeIn(w.upTo(50 * time.Millisecond))
		}
		if fired(&w.jobsOffered, w.store.JobsOffered) {
			for _, runner := range w.runners {
				runner.claimIn(w.upTo(500 * time.Millisecond))
			}
		}
	}
}

// fired reports whether one of the store's signals has, and listens for the next.
func fired(signal *<-chan struct{}, next func() <-chan struct{}) bool {
	select {
	case <-*signal:
		*signal = next()
		return true
	default:
		return false
	}
}

func (w *world) must(err error) {
	if err != nil {
		w.violate("an error that no fault explains: %v", err)
	}
}

const (
	maintainer = boardtest.Maintainer
	outsider   = boardtest.Outsider
)
