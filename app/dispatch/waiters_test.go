package dispatch

import (
	"context"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// shelf is a store of waiting jobs that counts the looks at it.
type shelf struct {
	Store
	Host

	mu      sync.Mutex
	jobs    []board.Job
	looks   int
	offered chan struct{}
	// refuses is a runner whose bids fail.
	refuses job.RunnerID
}

func (s *shelf) offer(jobs ...board.Job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.jobs, s.looks = jobs, 0
	close(s.offered)
	s.offered = make(chan struct{})
}

func (s *shelf) JobsOffered() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.offered
}

func (s *shelf) look() []board.Job {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.looks++
	return slices.Clone(s.jobs)
}

func (s *shelf) Candidates(context.Context) iter.Seq2[Candidate, error] {
	return func(yield func(Candidate, error) bool) {
		for _, waiting := range s.look() {
			if !yield(Candidate{Job: waiting, Repo: board.Repo{Name: "acme/app"}}, nil) {
				return
			}
		}
	}
}

func (s *shelf) Claim(_ context.Context, bid Bid, _ func(board.Job, board.Load) board.WaitReason) (*Attempt, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if bid.Runner.ID == s.refuses {
		return nil, nil
	}
	s.jobs = slices.DeleteFunc(s.jobs, func(j board.Job) bool { return j.ID == bid.Job.ID })
	return &Attempt{Job: bid.Job}, nil
}

func (*shelf) CheckIn(context.Context, access.Token, job.Claim, time.Time) error { return nil }
func (*shelf) PreflightsToRetry(context.Context) ([]job.RunnerID, error)         { return nil, nil }
func (*shelf) Committer(context.Context, board.Repo) (job.Identity, error) {
	return job.Identity{}, nil
}
func (*shelf) FailedPreflights(context.Context, job.RunnerID) (map[forge.RepoID]FailedPreflight, error) {
	return nil, nil
}

// The bubble also fails the test if wakeLoop outlives the last waiter.
func TestAnOfferWakesOnlyRunnersThatMayTakeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const runners, withGPU = 500, 400
		store := &shelf{offered: make(chan struct{}), refuses: "0"}
		d := &Dispatcher{Store: store, GitHub: store, Lease: time.Minute, Now: time.Now, Log: slog.New(slog.DiscardHandler)}
		takers := make([]int, 4) // by job
		var waiting sync.WaitGroup
		for i := range runners {
			runner := job.Runner{ID: job.RunnerID(fmt.Sprint(i)), Name: "box", Kinds: []job.Kind{job.Verify}}
			if i == withGPU {
				runner.Labels = []string{"gpu"}
			}
			waiting.Go(func() {
				offer, err := d.Claim(t.Context(), access.Token{Scope: access.Everywhere()}, job.Claim{Runner: runner, Protocol: job.Protocol, Wait: 20})
				if err != nil {
					t.Error(err)
				} else if offer.Assignment != nil {
					takers[offer.Assignment.Attempt.Job] = i
				}
			})
			synctest.Wait()
		}

		needing := func(id job.ID, labels ...string) board.Job {
			return board.Job{ID: id, Order: job.Order{Kind: job.Verify, RunsOn: labels}}
		}
		store.offer(needing(0, "nobody's"), needing(1), needing(2, "gpu"), needing(3))
		synctest.Wait()
		if want := []int{0, 1, withGPU, 2}; !slices.Equal(takers, want) || len(store.jobs) != 1 || store.looks > 20 {
			t.Errorf("the jobs went to %v after %d looks, with %d left; want %v", takers, store.looks, len(store.jobs), want)
		}
		waiting.Wait()
	})
}
