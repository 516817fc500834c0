// Package runner is Drover's agent on a dev box. It claims jobs from the
// service, has a coder do each in a worktree of its own, and pushes the work
// through the service's git relay. It only ever dials out.
package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/coder"
	"github.com/drover/drover/runner/internal/service"
	"github.com/drover/drover/runner/internal/workspace"
)

type runner struct {
	config    Config
	service   *service.Client
	workspace *workspace.Workspace
	coders    *coder.Pool

	mu   sync.Mutex
	held []job.Attempt
}

// Run works until ctx ends, and then returns nil once its jobs have stopped and
// their work is saved. It waits for a service that is down. It returns an error
// when it cannot start, or when the service refuses its token.
func Run(ctx context.Context, config Config) (err error) {
	r := &runner{config: config.withDefaults()}
	if err := r.config.check(); err != nil {
		return err
	}
	if r.service, err = service.New(config.Server, config.Token, r.config.Log); err != nil {
		return err
	}
	if r.coders, err = coder.NewPool(config.Coders); err != nil {
		return err
	}
	if r.workspace, err = workspace.Open(ctx, config.Dir, r.config.Log); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.workspace.Close()) }()
	id, err := identity(config.Dir)
	if err != nil {
		return fmt.Errorf("keep the runner's identity: %w", err)
	}

	r.config.Log.Info("runner started", "name", r.config.Name, "slots", r.config.Slots, "dir", config.Dir)
	err = r.serve(ctx, job.Runner{
		ID: id, Name: r.config.Name, Slots: r.config.Slots, Kinds: slices.Sorted(maps.Keys(kinds)), Coders: r.coders.Describe(),
	})
	if ctx.Err() != nil {
		return nil // being told to stop is no failure
	}
	return err
}

// serve claims a job whenever a slot is free.
func (r *runner) serve(ctx context.Context, self job.Runner) error {
	var jobs sync.WaitGroup
	defer jobs.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	slots := semaphore.NewWeighted(int64(self.Slots))
	for {
		if err := slots.Acquire(ctx, 1); err != nil {
			return err
		}
		assignment, err := r.service.Claim(ctx, self, r.holding)
		if err != nil {
			return err
		}
		release := r.hold(assignment.Attempt)
		jobs.Go(func() {
			defer slots.Release(1)
			defer release()
			r.work(ctx, assignment)
		})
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
	}
}

func (r *runner) holding() []job.Attempt {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.held)
}

// identity returns the id stored in dir, and makes one the first time.
func identity(dir string) (job.RunnerID, error) {
	path := filepath.Join(dir, "id")
	stored, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if id := strings.TrimSpace(string(stored)); id != "" {
		return job.RunnerID(id), nil
	}
	id := rand.Text()
	return job.RunnerID(id), os.WriteFile(path, []byte(id+"\n"), 0o600)
}
