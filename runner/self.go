package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/coder"
	"github.com/drover/drover/runner/internal/settings"
)

const (
	// lookEvery is how soon the service hears of an edit, a rest's end or a full disk.
	lookEvery = time.Second
	tidyEvery = 10 * time.Minute
)

// claim waits for a job, and asks afresh whenever the runner has changed.
func (r *runner) claim(ctx context.Context) (job.Assignment, error) {
	changed := errors.New("the runner has changed")
	for {
		self := r.describe()
		current, withdraw := context.WithCancelCause(ctx)
		var watcher sync.WaitGroup
		watcher.Go(func() {
			r.awaitChange(current, self)
			withdraw(changed)
		})
		assignment, err := r.service.Claim(current, self, r.holding)
		withdraw(nil)
		watcher.Wait()
		if !errors.Is(err, changed) {
			return assignment, err
		}
	}
}

// awaitChange returns once the runner differs from self, or ctx has ended.
func (r *runner) awaitChange(ctx context.Context, self job.Runner) {
	for reflect.DeepEqual(self, r.describe()) {
		select {
		case <-time.After(lookEvery):
		case <-r.changed:
		case <-ctx.Done():
			return
		}
	}
}

// rest takes a coder out of the turns. The claim of a free slot is withdrawn at
// once, or it would be given the job that this coder is about to give back.
func (r *runner) rest(c coder.Coder, why *coder.ProviderError) (until time.Time) {
	until = r.coders.Rest(c, why)
	select {
	case r.changed <- struct{}{}:
	default:
	}
	return until
}

// describe returns the runner as it is now.
func (r *runner) describe() job.Runner {
	r.reloadSettings()
	return job.Runner{
		ID: r.id, Name: r.config.Name, Slots: r.config.Slots, Kinds: slices.Sorted(maps.Keys(kinds)),
		Coders: r.coders.Describe(), Labels: r.currentSettings().Labels, Sandboxed: r.sandbox.Enabled(), Paused: r.diskProblem(),
		Fusion: r.currentSettings().Fusion.URL != "",
	}
}

func (r *runner) loadSettings() error {
	loaded, err := settings.Source{File: r.config.Settings, Coders: r.config.Coders, CoderEnv: r.config.CoderEnv, Token: r.config.Token}.Load()
	if err != nil || reflect.DeepEqual(loaded, r.currentSettings()) {
		return err
	}
	r.mu.Lock()
	r.settings = loaded
	r.mu.Unlock()
	r.learnSecrets()
	r.coders.Set(loaded.Coders)
	r.config.Log.Debug("settings loaded", "coders", len(loaded.Coders))
	return nil
}

// reloadSettings keeps the last good settings through a broken edit, and says so once.
func (r *runner) reloadSettings() {
	if r.config.Settings == "" {
		return
	}
	problem := ""
	if err := r.loadSettings(); err != nil {
		problem = err.Error()
	}
	if problem != "" && problem != r.settingsProblem {
		r.config.Log.Warn("the settings are broken, so the last good ones stay", "error", problem)
	}
	r.settingsProblem = problem
}

func (r *runner) currentSettings() settings.Settings {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.settings
}

// learnSecrets is called again before work leaves, because logins are refreshed.
func (r *runner) learnSecrets() {
	current := r.currentSettings()
	given := current.Everything()
	r.secrets.Add(current.Fusion.Key)
	r.secrets.AddVariables(given.Env)
	r.secrets.AddFiles(given.Files)
}

func (r *runner) diskProblem() string {
	if free, err := r.workspace.FreeBytes(); err == nil && free < r.config.MinFree {
		return fmt.Sprintf("its disk has less than %s free", humanize.Bytes(r.config.MinFree))
	}
	return ""
}

// tidy prunes the mirrors until ctx ends.
func (r *runner) tidy(ctx context.Context) {
	for more := true; more; more = wait(ctx, tidyEvery) {
		problem := r.diskProblem()
		if problem != "" {
			r.config.Log.Warn("the runner takes no jobs, and clears its caches", "why", problem)
		}
		if err := r.workspace.Prune(ctx, problem != ""); err != nil && ctx.Err() == nil {
			r.config.Log.Warn("could not prune the mirrors", "error", err)
		}
	}
}

// wait reports whether the time has passed with ctx still alive.
func wait(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

// outlasting returns a context that ends some time after ctx.
func outlasting(ctx context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, func() { time.AfterFunc(by, cancel) })
	return longer, func() { detach(); cancel() }
}
