// Package runner is Drover's agent on a dev box. It claims jobs from the
// service, has a coder do each in a worktree of its own, and pushes the work
// through the service's git relay. It only ever dials out.
//
// This package is the loop: claim.go, run.go and report.go. The kinds of job are
// under internal/jobs, and the steps that they share are in internal/work.
package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/host"
	"github.com/drover/drover/runner/internal/sandbox"
	"github.com/drover/drover/runner/internal/secret"
	"github.com/drover/drover/runner/internal/service"
	"github.com/drover/drover/runner/internal/work"
	"github.com/drover/drover/runner/internal/workspace"
)

type runner struct {
	*host.Host
	config Config
	id     job.RunnerID
	flows  map[job.Kind]flow
	// settingsProblem is the last one that was logged.
	settingsProblem string

	mu   sync.Mutex
	held []job.Attempt
	// released tells a claim that is under way that a job has ended.
	released chan struct{}
}

func newRunner(config Config) (*runner, error) {
	config = config.withDefaults()
	secrets := &secret.Set{}
	secrets.Add(config.Token)
	secrets.AddVariables(os.Environ())
	secrets.AddFiles(config.Credentials)
	config.Log = secrets.Logger(config.Log)
	dir, err := filepath.Abs(config.Dir)
	box := sandbox.New(dir, config.hiddenPaths())
	r := &runner{Host: host.New(config.hostOptions(), box, secrets), config: config, flows: newFlows(), released: make(chan struct{}, 1)}
	return r, errors.Join(err, config.check())
}

// Run works until ctx ends, and then returns nil once its jobs have stopped and
// their work is saved. It waits for a service that is down. It returns an error
// when it cannot start, or when the service refuses its token.
func Run(ctx context.Context, config Config) error {
	r, err := newRunner(config)
	if err != nil {
		return err
	}
	err = r.start(ctx)
	if ctx.Err() != nil {
		return nil // Being told to stop is no failure.
	}
	return err
}

func (r *runner) start(ctx context.Context) (err error) {
	config := r.config
	r.Service, err = service.New(config.Server, config.Token, config.Log)
	if err := errors.Join(err, r.loadSettings()); err != nil {
		return err
	}
	if _, err := workspace.CheckGit(ctx); err != nil {
		return err
	}
	r.Workspace, err = workspace.Open(config.Dir, r.Sandbox, r.Secrets, config.Log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Workspace.Close()) }()
	r.id, err = identity(config.Dir)
	if err != nil {
		return fmt.Errorf("keep the runner's identity: %w", err)
	}
	r.Limits, err = config.limits()
	if err != nil {
		return err
	}
	warning, err := config.confine(ctx, r.Sandbox)
	if err != nil {
		return err
	}
	if warning != "" {
		config.Log.Warn(warning)
	}
	config.Log.Info("runner started", "name", config.Name, "slots", config.Slots, "dir", config.Dir, "limits", r.Limits.String(), "sandboxed", r.Sandbox.Enabled())
	r.Sandbox.SweepLeftovers()
	if err := r.recoverLeftovers(ctx); err != nil {
		return err
	}
	return r.serve(ctx)
}

// serve claims a job whenever there is room. With every slot taken there is still room
// for a one-off job, so that a person's question does not wait for a build.
func (r *runner) serve(ctx context.Context) error {
	var jobs sync.WaitGroup
	defer jobs.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	jobs.Go(func() { r.tidy(ctx) })
	room := semaphore.NewWeighted(int64(r.config.Slots + 1))
	for {
		if err := room.Acquire(ctx, 1); err != nil {
			return err
		}
		assignment, err := r.claim(ctx)
		if err != nil {
			return err
		}
		release := r.hold(assignment.Attempt)
		jobs.Go(func() {
			defer room.Release(1)
			defer release()
			r.run(ctx, work.New(r.Host, assignment), r.do)
		})
	}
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
