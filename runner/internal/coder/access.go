package coder

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gateway"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/provider"
	"github.com/drover/drover/runner/internal/sandbox"
)

// equipment is what an agent is started with, and what the runner keeps up for it meanwhile.
type equipment struct {
	view    sandbox.View
	env     []string
	servers []acp.McpServer
	access  provider.Access
	// exposure says why the agent can read its keys, if it can.
	exposure string
	login    *borrowedLogin

	// gateway listens at gatewayURL once it has a route.
	gateway    *gateway.Gateway
	gatewayURL string
	closers    []func()
}

// equip keeps the coder's keys with the runner, and gives the agent a way to its
// model and its MCP servers. The caller must release the result.
func (c Coder) equip(ctx context.Context, options Options) (*equipment, error) {
	e := &equipment{view: c.view(options), gateway: gateway.New(options.Secrets)}
	e.closers = append(e.closers, e.gateway.Close)
	e.exposure = c.exposure(options.Sandbox, e.view)
	serve := provider.Serve(e.serve)
	if e.exposure != "" {
		serve = nil
		e.view = c.withKeys(e.view)
	}
	var err error
	e.access, err = provider.Arrange(c.asAgent(ctx, options), serve)
	if err != nil {
		e.release()
		return nil, &ProviderError{Cause: job.LoggedOut, Words: err.Error()}
	}
	for _, key := range e.access.Keys {
		options.Secrets.Add(key)
	}
	e.env = e.access.Env
	if e.access.Lends != nil {
		e.view = c.withLastingLogins(e.view)
	}
	e.view.Network = e.view.Network.Plus(slices.Concat(e.access.Hosts, c.Hosts, network.HostsIn(c.args...))...)
	e.view.Network.Quiet = slices.Concat(e.view.Network.Quiet, e.access.Quiet, e.access.TokenHosts)
	if e.exposure != "" {
		e.view.Network = e.view.Network.Plus(e.access.TokenHosts...)
	}
	c.copyAccount(e)
	err = errors.Join(e.addStandIns(options.Sandbox), e.addServers(options), c.borrowLogin(ctx, options, e))
	if err != nil {
		e.release()
		return nil, &job.Failure{Class: job.Infrastructure, Reason: "prepare the coder " + c.Name + ": " + err.Error()}
	}
	return e, nil
}

// exposure is empty where the runner can keep keys from the agent.
func (c Coder) exposure(box *sandbox.Sandbox, view sandbox.View) string {
	if !box.Enabled() {
		return "there is no sandbox"
	}
	// An agent would save its placeholder there, and could change the helper that the runner runs.
	if folder := c.locate(c.preset.folder); c.preset.folder != "" && view.Writes(folder) {
		return "it may write " + folder
	}
	return ""
}

func (c Coder) asAgent(ctx context.Context, options Options) provider.Agent {
	agent := provider.Agent{
		Preset: c.preset.name, Model: c.Model, Granted: options.Env, Env: c.Env, MayAsk: options.MayAsk,
		Settings: c.locateAll(c.preset.settings), Login: c.login.Path, Files: slices.Concat(options.View.Read, c.Files),
	}
	if c.preset.account.path != "" {
		agent.Account = c.locate(c.preset.account.path)
	}
	if c.preset.catalogue != "" {
		agent.Catalogue = c.locate(c.preset.catalogue)
	}
	agent.Ask = func(env []string, args ...string) string {
		ctx, cancel := context.WithTimeout(ctx, options.IdleTimeout)
		defer cancel()
		program := c.args
		if at := slices.Index(program, "acp"); at > 0 {
			program = program[:at]
		}
		var output bytes.Buffer
		command := process.Command{Args: slices.Concat(program, args), Dir: "/", Env: slices.Concat(options.Env, env), Stdout: &output}
		_ = options.Sandbox.Starter(options.View.Running(c.args).ReadOnly()).Run(ctx, command) // The caller reports what it lacks.
		return output.String()
	}
	return agent
}

// serve adds a route, and returns its address in the agent's network.
func (e *equipment) serve(route gateway.Route) (string, error) {
	if e.gatewayURL == "" {
		url, stop, err := e.view.Network.Network.Serve(e.gateway)
		if err != nil {
			return "", err
		}
		e.gatewayURL = url
		e.closers = append(e.closers, stop)
	}
	return e.gatewayURL + e.gateway.Add(route), nil
}

// copyAccount gives the agent a copy that it can write, as Claude keeps its own notes
// there. Where the user has let the real file in, only a stand-in can cover it.
func (c Coder) copyAccount(e *equipment) {
	path := c.locate(c.preset.account.path)
	content, found := e.access.Files[path]
	letIn := sandbox.View{Write: slices.Concat(e.view.Read, e.view.Write)}
	if found && !letIn.Writes(path) {
		e.view.Tools.Copies = append(slices.Clone(e.view.Tools.Copies), sandbox.Copy{Path: path, Content: content})
		delete(e.access.Files, path)
	}
}

// addStandIns shows the agent the copies of its files that have no key.
func (e *equipment) addStandIns(box *sandbox.Sandbox) error {
	if len(e.access.Files) == 0 {
		return nil
	}
	dir, err := e.tempDir(box)
	if err != nil {
		return err
	}
	for i, path := range slices.Sorted(maps.Keys(e.access.Files)) {
		source := filepath.Join(dir, strconv.Itoa(i))
		mode := os.FileMode(0o600)
		if original, err := os.Stat(path); err == nil {
			mode |= original.Mode() & 0o100 // A script stays one.
		}
		if err := os.WriteFile(source, e.access.Files[path], mode); err != nil {
			return err
		}
		e.standIn(path, source)
	}
	return nil
}

func (e *equipment) standIn(path, source string) {
	e.view.StandIns = append(slices.Clone(e.view.StandIns), sandbox.StandIn{Path: path, Source: source})
}

func (e *equipment) tempDir(box *sandbox.Sandbox) (string, error) {
	dir, err := box.TempDir()
	if err == nil {
		e.closers = append(e.closers, func() { _ = os.RemoveAll(dir) }) // The runner's next start removes what is left.
	}
	return dir, err
}

func (e *equipment) release() {
	for _, closer := range slices.Backward(e.closers) {
		closer()
	}
	e.closers = nil
}
