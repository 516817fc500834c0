package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/drover/drover/runner/internal/completion"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/service"
	"github.com/drover/drover/runner/internal/workspace"
)

// probeTimeout is enough for an agent to use up its own retries.
const probeTimeout = 2 * time.Minute

// ErrChecksFailed is Check's verdict when it has written a failure.
var ErrChecksFailed = errors.New("checks failed")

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
	for _, server := range r.Settings().AllServers() {
		report("mcp "+server.Name, func() (string, error) { return r.checkServer(ctx, server) })
	}
	if fusion := r.Settings().Fusion; fusion.URL != "" {
		report("fusion "+fusion.Model, func() (string, error) { return "answers a prompt", checkFusion(ctx, fusion) })
	}
	if failures > 0 {
		return fmt.Errorf("%d of the %w", failures, ErrChecksFailed)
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

func checkFusion(ctx context.Context, endpoint completion.Endpoint) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if _, err := (&completion.Chat{Endpoint: endpoint}).Ask(ctx, prompt.Probe); err != nil {
		return fmt.Errorf("%w\ncheck url, model and key_env under `fusion` in the settings file", err)
	}
	return nil
}
