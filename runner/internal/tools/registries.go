package tools

import (
	"context"
	_ "embed"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/sandbox"
)

//go:embed registries.sh
var registriesScript string

// AskRegistries asks the installed tools where they would fetch from, which takes
// about a second. They run outside every repository, so none can sway the answer.
func (k Kit) AskRegistries(ctx context.Context, box *sandbox.Sandbox) ([]job.Host, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var answers strings.Builder
	ask := process.Command{Args: []string{"/bin/sh", "-c", registriesScript}, Dir: "/", Env: k.Env, Stdout: &answers}
	err := box.Starter(sandbox.View{Tools: k.View}).Run(ctx, ask)
	return network.HostsIn(answers.String()), err
}

// leavesOutProxy reports whether a setting would lead a child past the runner's
// proxy. The runner then uses that proxy itself.
func (b *builder) leavesOutProxy(k kind, name, value string) bool {
	if !b.Proxied || k != proxy && k != proxyDetail {
		return false
	}
	value = strings.Trim(value, `"'`)
	isStandard := variables.kindOf(name) == proxy // The runner reads those by scheme.
	if k == proxy && b.kit.Proxy == "" && !isStandard && strings.Contains(value, ":") {
		b.kit.Proxy = value
	}
	return true
}
