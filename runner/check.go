package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/coder"
	"github.com/drover/drover/runner/internal/completion"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/sandbox"
	"github.com/drover/drover/runner/internal/service"
	"github.com/drover/drover/runner/internal/settings"
	"github.com/drover/drover/runner/internal/workspace"
)

// probeTimeout is enough for an agent to use up its own retries.
const probeTimeout = 2 * time.Minute

// Check tries all that a runner needs, and writes a line on each. It takes no
// job, and works beside a runner that is running.
func Check(ctx context.Context, config Config, out io.Writer) error {
	r, err := newRunner(config)
	if err != nil {
		return err
	}
	failures := 0
	report := func(what string, check func() (string, error)) {
		mark := "ok"
		finding, err := check()
		if err != nil {
			mark = "FAIL"
			finding = err.Error()
			failures++
		} else if warning, ok := strings.CutPrefix(finding, warningMark); ok {
			mark = "warn"
			finding = warning
		}
		fmt.Fprintf(out, "%-4s  %s: %s\n", mark, what, strings.ReplaceAll(r.Secrets.Redact(strings.TrimSpace(finding)), "\n", "\n      "))
	}
	report("git", func() (string, error) { return workspace.CheckGit(ctx) })
	report("sandbox", func() (string, error) { return r.checkSandbox(ctx) })
	if r.Sandbox.Enabled() {
		report("network", func() (string, error) { return r.describeNetwork(), nil })
	}
	report("service", func() (string, error) { return r.checkService(ctx) })
	report("settings", func() (string, error) { return "valid", r.loadSettings() })
	report("tools", func() (string, error) { return describeTools(r.FindTools()), nil })
	for _, grantee := range r.Settings().Grantees() {
		if granted := describeGrants(r.Settings().Granted(grantee)); granted != "" {
			report("grants for "+grantee, func() (string, error) { return granted, nil })
		}
	}
	for _, c := range r.Settings().Coders {
		report("coder "+c.Name, func() (string, error) { return r.checkCoder(ctx, c) })
	}
	if fusion := r.Settings().Fusion; fusion.URL != "" {
		report("fusion "+fusion.Model, func() (string, error) { return "answers a prompt", checkFusion(ctx, fusion) })
	}
	if failures > 0 {
		return fmt.Errorf("%d of the checks failed", failures)
	}
	return nil
}

// warningMark starts a finding that is neither good nor a failure.
const warningMark = "warning: "

func (r *runner) checkSandbox(ctx context.Context) (string, error) {
	warning, err := r.config.confine(ctx, r.Sandbox)
	if warning != "" {
		return warningMark + warning, nil
	}
	return r.Sandbox.String() + " works: it kept a command from a file and from a listener", err
}

func (r *runner) checkService(ctx context.Context) (string, error) {
	client, err := service.New(r.config.Server, r.config.Token, r.config.Log)
	if err != nil {
		return "", err
	}
	welcome, err := client.Hello(ctx)
	switch {
	case service.IsRefusal(err):
		return "", err
	case err != nil:
		return "", fmt.Errorf("%w\ncheck --server, that `drover serve` is running, and that its --listen can be reached from here", err)
	case welcome.Repositories == 0:
		return "", fmt.Errorf("the token %q reaches no repository: install the App on one, or make a wider token with `drover token create`", welcome.Token)
	}
	return fmt.Sprintf("takes the token %q; repositories in its reach: %d", welcome.Token, welcome.Repositories), nil
}

// checkCoder tries a coder with what every job is granted. If that is not
// enough, it tries the grants of each account and repository.
func (r *runner) checkCoder(ctx context.Context, c coder.Coder) (string, error) {
	if !r.Sandbox.Enabled() && r.config.Sandbox != SandboxOff {
		return warningMark + "not tried without a sandbox", nil
	}
	current := r.Settings()
	common, _ := current.Granted("*")
	warden := &network.Warden{Registries: r.Registries, Log: slog.New(slog.DiscardHandler)}
	model, err := r.probe(ctx, c, common, warden)
	if err == nil {
		return "answers a prompt" + modelLine(model), nil
	}
	for _, grantee := range current.Grantees() {
		granted, _ := current.Granted(grantee)
		if reflect.DeepEqual(granted, common) {
			continue
		}
		if model, err := r.probe(ctx, c, granted, warden); err == nil {
			return "answers a prompt with the grants for " + grantee + ", but not without them" + modelLine(model), nil
		}
	}
	return "", errors.Join(withRemedy(c, err), describeRefusals(warden.TakeRefusals()))
}

func modelLine(model string) string {
	return "\nmodel: " + cmp.Or(model, "the agent does not say")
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

func checkFusion(ctx context.Context, endpoint completion.Endpoint) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if _, err := (&completion.Chat{Endpoint: endpoint}).Ask(ctx, prompt.Probe); err != nil {
		return fmt.Errorf("%w\ncheck url, model and key_env under `fusion` in the settings file", err)
	}
	return nil
}

// probe sends one prompt, because some agents notice a missing login only then.
// It returns the model that answered.
func (r *runner) probe(ctx context.Context, c coder.Coder, granted settings.Access, warden *network.Warden) (string, error) {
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
	session, err := c.Open(ctx, options)
	if err != nil {
		return "", err
	}
	defer session.Close()
	_, err = session.Prompt(ctx, prompt.Probe)
	return session.Model(), err
}
