// Package host is what a runner lends to its jobs: its sandbox, worktrees,
// coders, settings and line to the service.
package host

import (
	"fmt"
	"log/slog"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/coder"
	"github.com/drover/drover/runner/internal/limit"
	"github.com/drover/drover/runner/internal/login"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/sandbox"
	"github.com/drover/drover/runner/internal/secret"
	"github.com/drover/drover/runner/internal/service"
	"github.com/drover/drover/runner/internal/settings"
	"github.com/drover/drover/runner/internal/tools"
	"github.com/drover/drover/runner/internal/workspace"
)

// Options are the parts of a runner's configuration that jobs need.
type Options struct {
	// Name is how the service shows the runner.
	Name string
	// Dir holds the runner's mirrors and worktrees.
	Dir string
	// Sessions is how many coders may work at once.
	Sessions int
	// Timeout bounds a coder's work on one job, and IdleTimeout its silence.
	Timeout, IdleTimeout time.Duration
	CheckpointEvery      time.Duration
	// Shared are further paths that children may read and write.
	Shared []string
	// OpenNetwork leaves children in the machine's network.
	OpenNetwork bool
	Log         *slog.Logger
}

// Host is shared by all of a runner's jobs.
type Host struct {
	Options
	Sandbox *sandbox.Sandbox
	Secrets *secret.Set
	Coders  coder.Pool
	// Seats bound the open sessions.
	Seats *semaphore.Weighted
	// Limits are each job's.
	Limits limit.Limits
	// RepeatableSetups has a key for each commit and command whose setup can run again without its grant.
	RepeatableSetups *lru.Cache[string, struct{}]
	// Passes are the gate's, by the tree and the commands that they are about.
	Passes *lru.Cache[job.Fingerprint, job.Gate]
	// Failures have the output of red gates, by the same key. They serve only to show that a later pass is flaky.
	Failures *lru.Cache[job.Fingerprint, string]
	// Registries are those that the installed tools say they use.
	Registries *tools.Registries
	// Service and Workspace are nil for a runner that only checks itself.
	Service   *service.Client
	Workspace *workspace.Workspace

	logins login.Keeper
	rested chan struct{}

	memories network.Memories

	mu       sync.Mutex
	settings settings.Settings
}

// remembered is how many passes, failures and setups a host knows of.
const remembered = 1000

// New returns a host that has no settings yet.
func New(options Options, box *sandbox.Sandbox, secrets *secret.Set) *Host {
	// These fail only for a size below one.
	setups, _ := lru.New[string, struct{}](remembered)
	passes, _ := lru.New[job.Fingerprint, job.Gate](remembered)
	failures, _ := lru.New[job.Fingerprint, string](remembered)
	h := &Host{
		Options: options,
		Sandbox: box,
		Secrets: secrets,
		Seats:   semaphore.NewWeighted(int64(options.Sessions)),
		rested:  make(chan struct{}, 1),

		RepeatableSetups: setups,
		Passes:           passes,
		Failures:         failures,
	}
	h.Registries = &tools.Registries{Find: h.FindTools, Sandbox: box, Log: options.Log}
	return h
}

// Settings returns those that are in force now.
func (h *Host) Settings() settings.Settings {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.settings
}

// UseSettings puts new settings in force, also for the jobs that are running.
func (h *Host) UseSettings(next settings.Settings) {
	h.mu.Lock()
	h.settings = next
	h.mu.Unlock()
	// Other grants may lead to other outcomes.
	h.RepeatableSetups.Purge()
	h.Passes.Purge()
	h.Failures.Purge()
	h.LearnSecrets()
	h.Coders.Set(next.Coders)
}

// LearnSecrets reads the secrets that the settings name. Jobs call it before
// their work leaves the machine, because logins are refreshed.
func (h *Host) LearnSecrets() {
	current := h.Settings()
	given := current.Everything()
	h.Secrets.Add(current.Fusion.Key)
	h.Secrets.AddVariables(given.Env)
	h.Secrets.AddFiles(given.Files)
}

// Rest takes a coder out of the turns, and returns when it will be back.
func (h *Host) Rest(c coder.Coder, why *coder.ProviderError) time.Time {
	until := h.Coders.Rest(c, why)
	select {
	case h.rested <- struct{}{}:
	default:
	}
	return until
}

// Rested receives when a coder has begun to rest. The runner then withdraws its
// claim at once, or it would be given the job that this coder is giving back.
func (h *Host) Rested() <-chan struct{} { return h.rested }

// LogOf returns a log that names the job's card on every line. A preflight has only a repository.
func (h *Host) LogOf(a job.Assignment) *slog.Logger {
	subject := slog.String("card", fmt.Sprintf("%s#%d", a.Repo.Name, a.Order.Brief.Issue))
	if a.Order.Brief.Issue == 0 {
		subject = slog.String("repo", a.Repo.Name)
	}
	return h.Log.With(subject).With("job", a.Attempt.Job, "attempt", a.Attempt.Number)
}
