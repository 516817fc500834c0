package runner

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/runner/internal/host"
	"github.com/drover/drover/runner/internal/limit"
)

// What a runner does unless a Config says otherwise.
const (
	DefaultTimeout         = 30 * time.Minute
	DefaultIdleTimeout     = 10 * time.Minute
	DefaultCheckpointEvery = 3 * time.Minute
	DefaultMinFree         = 2_000_000_000
)

// NetworkMode says what children in the sandbox can reach. The zero value is NetworkClosed.
type NetworkMode string

// The modes of the network.
const (
	// NetworkClosed gives each worktree its own, whose way out is the runner's proxy.
	NetworkClosed NetworkMode = "closed"
	// NetworkOpen leaves children in the machine's.
	NetworkOpen NetworkMode = "open"
)

// Config sets a runner up. Server, Token, Dir and a coder are required; the
// zero value of any other field means its default.
type Config struct {
	// Server is the URL of the service.
	Server string
	Token  string
	// Dir holds the runner's identity, mirrors and worktrees.
	Dir string
	// Name is how the service shows the runner. The default is the host's name.
	Name string
	// Slots is how many jobs run at once. The default is one.
	Slots int
	// Sessions is how many coders work at once, over all jobs and their candidates.
	// The default is two more than Slots.
	Sessions int
	// Settings is the path of a file with coders, labels and grants.
	Settings string
	// Coders add to those of that file. Each is a preset's name, or the command
	// line of an ACP agent, which is split as a shell would, but no shell runs it.
	Coders []string
	// CoderEnv names the variables that coders get beyond the allow-list.
	CoderEnv []string
	// Timeout bounds a coder's work on one job, and IdleTimeout its silence.
	Timeout, IdleTimeout time.Duration
	CheckpointEvery      time.Duration
	// MinFree is the free space, in bytes, below which the runner takes no jobs.
	MinFree uint64
	// JobMemory and JobDisk, in bytes, and JobProcesses bound what one job uses at
	// once. The defaults are a slot's share of the machine.
	JobMemory, JobDisk, JobProcesses uint64
	Sandbox                          SandboxMode
	Network                          NetworkMode
	// ShareLoopback lets children on macOS listen on ports, and so reach the machine's own.
	ShareLoopback bool
	// Scripted says that the only coder is the demo's own, which may do without a sandbox.
	Scripted bool
	// Hidden are further paths that children must not read. The runner never opens
	// them: closing a SQLite file would drop the whole process's locks on it.
	Hidden []string
	// Credentials are hidden too, and read to learn the secrets in them.
	Credentials []string
	// Shared are further paths that children may read and write.
	Shared []string
	Log    *slog.Logger
}

func (c Config) withDefaults() Config {
	machine, _ := os.Hostname() // A machine without a name gets the fallback below.
	c.Name = cmp.Or(c.Name, machine, "runner")
	c.Slots = cmp.Or(c.Slots, 1)
	c.Sessions = cmp.Or(c.Sessions, c.Slots+2)
	c.Timeout = cmp.Or(c.Timeout, DefaultTimeout)
	c.IdleTimeout = cmp.Or(c.IdleTimeout, DefaultIdleTimeout)
	c.CheckpointEvery = cmp.Or(c.CheckpointEvery, DefaultCheckpointEvery)
	c.MinFree = cmp.Or(c.MinFree, DefaultMinFree)
	c.Sandbox = cmp.Or(SandboxMode(strings.ToLower(string(c.Sandbox))), SandboxAuto)
	c.Network = cmp.Or(NetworkMode(strings.ToLower(string(c.Network))), NetworkClosed)
	c.Log = cmp.Or(c.Log, slog.Default())
	return c
}

func (c Config) hostOptions() host.Options {
	return host.Options{
		Name: c.Name, Dir: c.Dir, Sessions: c.Sessions, Shared: c.Shared, OpenNetwork: c.Network == NetworkOpen, Log: c.Log,
		Timeout: c.Timeout, IdleTimeout: c.IdleTimeout, CheckpointEvery: c.CheckpointEvery,
	}
}

// hiddenPaths are those that no child may read.
func (c Config) hiddenPaths() []string {
	hidden := slices.Concat(c.Hidden, c.Credentials)
	if c.Settings != "" {
		hidden = append(hidden, c.Settings)
	}
	return hidden
}

// limits needs Dir to exist.
func (c Config) limits() (limit.Limits, error) {
	machine, err := limit.Machine(c.Dir)
	chosen := limit.Limits{Memory: c.JobMemory, Processes: c.JobProcesses, Disk: c.JobDisk}
	return chosen.Or(machine.Share(c.Slots)), err
}

func (c Config) check() error {
	if c.Dir == "" {
		return errors.New("a runner needs a folder: set --dir")
	}
	if err := c.checkFlags(); err != nil {
		return err
	}
	for _, path := range c.Shared {
		if _, err := os.Stat(path); err != nil {
			c.Log.Warn("a path named by --share is left out of the sandbox until it exists", "path", path)
		}
	}
	for _, name := range c.CoderEnv {
		if _, set := os.LookupEnv(name); !set {
			c.Log.Warn("a variable named by --coder-env is not set", "name", name)
		}
	}
	return nil
}

func (c Config) checkFlags() error {
	switch {
	case c.Slots < 0:
		return fmt.Errorf("--slots must be 1 or more, not %d", c.Slots)
	case c.Sessions < 0:
		return fmt.Errorf("--sessions must be 1 or more, not %d", c.Sessions)
	case c.Timeout < 0 || c.IdleTimeout < 0 || c.CheckpointEvery < 0:
		return errors.New("--coder-timeout, --coder-idle-timeout and --checkpoint-every cannot be negative")
	case !slices.Contains(sandboxModes, c.Sandbox):
		return fmt.Errorf("--sandbox must be auto, require, bubblewrap, srt or off, not %q", c.Sandbox)
	case c.Network != NetworkClosed && c.Network != NetworkOpen:
		return fmt.Errorf("--network must be closed or open, not %q", c.Network)
	}
	for _, entry := range c.CoderEnv {
		if name, _, hasValue := strings.Cut(entry, "="); hasValue {
			return fmt.Errorf("--coder-env takes a name: export %s for the runner, and pass --coder-env %[1]s", name)
		}
	}
	return nil
}
