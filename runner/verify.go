package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/drover/drover/runner/internal/sandbox"
	"github.com/drover/drover/runner/internal/settings"
	"github.com/drover/drover/runner/internal/workspace"
)

// Verify returns all that would keep a runner from starting on this machine: a wrong
// flag, broken settings, or a missing git, coder or sandbox. It prints nothing and
// leaves nothing behind, so a command can call it before it does either.
func Verify(ctx context.Context, config Config) error {
	config = config.withDefaults()
	_, gitErr := workspace.CheckGit(ctx)
	_, settingsErr := config.source().Load()
	if err := errors.Join(config.checkFlags(), gitErr); err != nil {
		return errors.Join(err, settingsErr) // The sandbox's proof needs both.
	}
	_, sandboxErr := config.confine(ctx, sandbox.New(filepath.Join(os.TempDir(), "drover-verify"), nil))
	return errors.Join(settingsErr, sandboxErr)
}

// HasCoders reports whether the flags or the settings file name a coder.
func (c Config) HasCoders() bool { return c.source().HasCoders() }

func (c Config) source() settings.Source {
	return settings.Source{File: c.Settings, Coders: c.Coders, CoderEnv: c.CoderEnv, Token: c.Token}
}
