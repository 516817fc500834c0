package coder

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	acp "github.com/coder/acp-go-sdk"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gateway"
	"github.com/drover/drover/runner/internal/process"
)

// CountTools connects to the server as an agent would. Agents say nothing of one that does not start.
func (s Server) CountTools(ctx context.Context, options Options) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, options.Timeout)
	defer cancel()
	if s.URL != "" {
		return s.countRemoteTools(ctx, options)
	}
	var count int
	command := process.Command{Args: s.args, Dir: options.Dir, Env: slices.Concat(options.Env, s.Env)}
	err := withServer(ctx, options.Sandbox.Starter(s.addTo(options.View)), command, func(transport mcp.Transport) (err error) {
		count, err = countTools(ctx, transport)
		return err
	})
	return count, err
}

// serverStartTimeout is how long an MCP server gets to answer before a session. That leaves it the time to be downloaded
// first.
//
//drover:limit coders
const serverStartTimeout = time.Minute

// tryServers greets each MCP server once as the agent will, and tells of those that
// do not answer. The agent still gets them, since it may have more luck.
func (e *equipment) tryServers(ctx context.Context, options Options) {
	for _, server := range e.servers {
		name, err := e.tryServer(ctx, options, server)
		if err != nil && ctx.Err() == nil {
			options.Record(job.OutputEntry, fmt.Sprintf("The MCP server %s did not answer: %v\n", name, err))
			options.Note(fmt.Sprintf("The MCP server `%s` did not answer when the runner tried it, so the coder may have worked without it. "+
				"The transcript says why.", name))
		}
	}
}

func (e *equipment) tryServer(ctx context.Context, options Options, server acp.McpServer) (name string, err error) {
	ctx, cancel := context.WithTimeout(ctx, serverStartTimeout)
	defer cancel()
	if server.Http != nil {
		return server.Http.Name, e.greetAt(ctx, server.Http.Url)
	}
	args := append([]string{server.Stdio.Command}, server.Stdio.Args...)
	command := process.Command{Args: e.command(args), Dir: options.Dir, Env: e.env}
	return server.Stdio.Name, withServer(ctx, options.Sandbox.Starter(e.view), command, func(transport mcp.Transport) error {
		return greet(ctx, transport)
	})
}

// greetAt connects through the coder's network, since a repository may have named the URL.
func (e *equipment) greetAt(ctx context.Context, url string) error {
	way, err := e.view.Network.Connect(e.env)
	if err != nil {
		return err
	}
	defer way.Close()
	client := &http.Client{Transport: way.Transport}
	return greet(ctx, &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: client, DisableStandaloneSSE: true})
}

func greet(ctx context.Context, transport mcp.Transport) error {
	session, err := connect(ctx, transport)
	if err == nil {
		_ = session.Close() // It has answered.
	}
	return err
}

// withServer runs a command for as long as use talks to it. An error ends with what it printed.
func withServer(ctx context.Context, start process.Starter, command process.Command, use func(mcp.Transport) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stdin, input, err := os.Pipe()
	if err != nil {
		return err
	}
	output, stdout, err := os.Pipe()
	if err != nil {
		closeAll(stdin, input)
		return err
	}
	defer closeAll(input, output)
	stderr := process.NewTail(job.MaxOutput)
	command.Stdin = stdin
	command.Stdout = stdout
	command.Stderr = stderr
	server, err := start(ctx, command)
	closeAll(stdin, stdout)
	if err != nil {
		return err
	}
	err = use(&mcp.IOTransport{Reader: output, Writer: input})
	cancel()
	<-server.Done()
	if err != nil {
		return fmt.Errorf("%w\n%s", err, stderr)
	}
	return nil
}

func (s Server) countRemoteTools(ctx context.Context, options Options) (int, error) {
	e := &equipment{gateway: gateway.New(options.Secrets)} // Without a view, the gateway is on the runner's own loopback.
	defer e.gateway.Close()
	defer e.release()
	if err := e.addRouted(s); err != nil {
		return 0, err
	}
	return countTools(ctx, &mcp.StreamableClientTransport{Endpoint: e.servers[0].Http.Url})
}

func connect(ctx context.Context, transport mcp.Transport) (*mcp.ClientSession, error) {
	return mcp.NewClient(&mcp.Implementation{Name: "drover", Version: "1"}, nil).Connect(ctx, transport, nil)
}

func countTools(ctx context.Context, transport mcp.Transport) (int, error) {
	session, err := connect(ctx, transport)
	if err != nil {
		return 0, err
	}
	defer func() { _ = session.Close() }() // It has answered.
	listed, err := session.ListTools(ctx, nil)
	if err != nil {
		return 0, err
	}
	return len(listed.Tools), nil
}
