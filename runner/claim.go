package runner

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/drover/drover/app/job"
)

// lookEvery is how soon the service hears of an edit, a rest's end or a full disk.
const lookEvery = time.Second

// claim waits for a job, and asks afresh whenever the runner has changed.
func (r *runner) claim(ctx context.Context) (job.Assignment, error) {
	changed := errors.New("the runner has changed")
	for {
		self := r.describe()
		busy := r.isBusy()
		current, withdraw := context.WithCancelCause(ctx)
		var watcher sync.WaitGroup
		watcher.Go(func() {
			r.awaitChange(current, self, busy)
			withdraw(changed)
		})
		assignment, err := r.Service.Claim(current, self, busy, r.holding)
		withdraw(nil)
		watcher.Wait()
		if !errors.Is(err, changed) {
			return assignment, err
		}
	}
}

// awaitChange returns once the runner differs from self, has a slot free again, or ctx has ended.
func (r *runner) awaitChange(ctx context.Context, self job.Runner, busy bool) {
	for busy == r.isBusy() && reflect.DeepEqual(self.ForDispatch(), r.describe().ForDispatch()) {
		select {
		case <-time.After(lookEvery):
		case <-r.Rested():
		case <-r.released:
		case <-ctx.Done():
			return
		}
	}
}

// describe returns the runner as it is now.
func (r *runner) describe() job.Runner {
	r.reloadSettings()
	return job.Runner{
		ID: r.id, Name: r.config.Name, Slots: r.config.Slots, Kinds: slices.Sorted(maps.Keys(r.flows)),
		Coders: r.Coders.Describe(), Labels: r.Settings().Labels, Sandboxed: r.Sandbox.Enabled(), Paused: r.diskProblem(),
		Fusion: r.Settings().Fusion.URL != "",
	}
}

func (r *runner) hold(attempt job.Attempt) (release func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held = append(r.held, attempt)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.held = slices.DeleteFunc(r.held, func(held job.Attempt) bool { return held == attempt })
		select {
		case r.released <- struct{}{}:
		default:
		}
	}
}

func (r *runner) isBusy() bool { return len(r.holding()) >= r.config.Slots }

func (r *runner) holding() []job.Attempt {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.held)
}
