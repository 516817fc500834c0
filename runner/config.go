package runner

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"
)

// The deadlines of a coder, unless a Config sets others.
const (
	DefaultTimeout     = 30 * time.Minute
	DefaultIdleTimeout = 10 * time.Minute
)

// commandTimeout bounds each of setup, format and the gate.
const commandTimeout = 10 * time.Minute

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
	// Coders are the command lines of ACP agents, which take turns. They are
	// split into words as a shell would, but no shell runs them.
	Coders []string
	// CoderEnv names the variables that coders get beyond the allow-list.
	CoderEnv []string
	// Timeout bounds a coder's work on one job, and IdleTimeout its silence.
	Timeout, IdleTimeout time.Duration
	// Hidden are further paths that children must not read.
	Hidden []string
	// Shared are further paths that children may read and write.
	Shared []string
	Log    *slog.Logger
}

func (c Config) withDefaults() Config {
	host, _ := os.Hostname() // a machine without a name gets the fallback below
	c.Name = cmp.Or(c.Name, host, "runner")
	c.Slots = cmp.Or(c.Slots, 1)
	c.Timeout = cmp.Or(c.Timeout, DefaultTimeout)
	c.IdleTimeout = cmp.Or(c.IdleTimeout, DefaultIdleTimeout)
	c.Log = cmp.Or(c.Log, slog.Default())
	return c
}

func (c Config) check() error {
	switch {
	case c.Dir == "":
		return errors.New("a runner needs a folder: set --dir")
	case c.Slots < 0:
		return fmt.Errorf("--slots must be 1 or more, not %d", c.Slots)
	case c.Timeout < 0 || c.IdleTimeout < 0:
		return errors.New("--coder-timeout and --coder-idle-timeout cannot be negative")
	}
	for _, entry := range c.CoderEnv {
		name, _, hasValue := strings.Cut(entry, "=")
		switch value, set := os.LookupEnv(name); {
		case hasValue:
			return fmt.Errorf("--coder-env takes a name: export %s for the runner, and pass --coder-env %[1]s", name)
		case !set:
			c.Log.Warn("a variable named by --coder-env is not set", "name", name)
		case value != "" && value == c.Token:
			return fmt.Errorf("--coder-env %s would give coders the runner's own token", name)
		}
	}
	return nil
}
