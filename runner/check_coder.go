package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/coder"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/sandbox"
	"github.com/drover/drover/runner/internal/settings"
)

// checkCoder tries a coder with what every job is granted. If that is not
// enough, it tries the grants of each account and repository.
func (r *runner) checkCoder(ctx context.Context, c coder.Coder) (string, error) {
	if !r.Sandbox.Enabled() && r.config.Sandbox != SandboxOff {
		return warningMark + "not tried without a sandbox", nil
	}
	current := r.Settings()
	common, _ := current.Granted("*")
	warden := &network.Warden{Registries: r.Registries, Log: slog.New(slog.DiscardHandler)}
	found, err := r.probe(ctx, c, common, warden)
	if err == nil {
		return "answers a prompt" + found, nil
	}
	for _, grantee := range current.Grantees() {
		granted, _ := current.Granted(grantee)
		if reflect.DeepEqual(granted, common) {
			continue
		}
		if found, err := r.probe(ctx, c, granted, warden); err == nil {
			return "answers a prompt with the grants for " + grantee + ", but not without them" + found, nil
		}
	}
	return "", errors.Join(withRemedy(c, err), describeRefusals(warden.TakeRefusals()))
}

// withRemedy adds how to mend a coder that failed its probe.
func withRemedy(c coder.Coder, err error) error {
	if failure, ok := errors.AsType[*job.Failure](err); ok {
		return fmt.Errorf("%s\nrun its command by hand; if it works there, list the variables and files that it needs under `env`, `state` or `files` "+
			"in the settings file\n%s", failure.Reason, failure.Output)
	}
	refusal, ok := errors.AsType[*coder.ProviderError](err)
	if !ok {
		return err
	}
	return fmt.Errorf("%w\n%s", err, map[job.RestCause]string{
		job.LoggedOut:    c.LoginHint(),
		job.ModelRefused: "set `model` in the settings file to one that its account can use",
		job.RateLimited:  "wait for the limit to reset, or add a coder with another provider",
	}[refusal.Cause])
}

// probe sends one prompt, because some agents notice a missing login only then.
// It returns lines on the model that answered, and on who holds its key.
func (r *runner) probe(ctx context.Context, c coder.Coder, granted settings.Access, warden *network.Warden) (string, error) {
	return r.inEmptyWorktree(ctx, granted, warden, func(options coder.Options) (string, error) {
		session, err := c.Open(ctx, options)
		if err != nil {
			return "", err
		}
		defer session.Close()
		_, err = session.Prompt(ctx, prompt.Probe)
		return "\nmodel: " + cmp.Or(session.Model(), "the agent does not say") + "\n" + session.Custody(), err
	})
}

func (r *runner) checkServer(ctx context.Context, server coder.Server) (string, error) {
	if !r.Sandbox.Enabled() && r.config.Sandbox != SandboxOff {
		return warningMark + "not tried without a sandbox", nil
	}
	common, _ := r.Settings().Granted("*")
	warden := &network.Warden{Registries: r.Registries, Log: slog.New(slog.DiscardHandler)}
	return r.inEmptyWorktree(ctx, common, warden, func(options coder.Options) (string, error) {
		count, err := server.CountTools(ctx, options)
		if err != nil {
			return "", errors.Join(err, describeRefusals(warden.TakeRefusals()))
		}
		return fmt.Sprint("answers; tools: ", count), nil
	})
}

// inEmptyWorktree calls try with the surroundings that a job would have.
func (r *runner) inEmptyWorktree(
	ctx context.Context, granted settings.Access, warden *network.Warden, try func(coder.Options) (string, error),
) (string, error) {
	scratch, err := os.MkdirTemp("", "drover-check-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	scratch, err = filepath.EvalSymlinks(scratch)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(scratch, "worktree")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	access, err := r.NewNetwork(ctx)
	if err != nil {
		return "", err
	}
	defer access.Network.Close()
	access.Guard = warden
	view, env := r.Equip(sandbox.View{Write: []string{dir}, Caches: filepath.Join(scratch, "caches"), Network: access}, granted)
	options := r.SessionOptions(dir, view, env)
	options.Timeout = min(options.Timeout, probeTimeout)
	return try(options)
}
