package runner

import (
	"context"
	"errors"

	"github.com/drover/drover/runner/internal/settings"
	"github.com/drover/drover/runner/internal/workspace"
)

// Verify returns all that would keep a runner from starting on this machine: a
// wrong flag, broken settings, or a missing git or coder. It prints and creates
// nothing, so a command can call it before it does either.
func Verify(ctx context.Context, config Config) error {
	_, gitErr := workspace.CheckGit(ctx)
	_, settingsErr := config.source().Load()
	return errors.Join(config.withDefaults().checkFlags(), gitErr, settingsErr)
}

// HasCoders reports whether the flags or the settings file name a coder.
func (c Config) HasCoders() bool { return c.source().HasCoders() }

func (c Config) source() settings.Source {
	return settings.Source{File: c.Settings, Coders: c.Coders, CoderEnv: c.CoderEnv, Token: c.Token}
}
