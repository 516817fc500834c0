package coder

import (
	"context"
	"fmt"
	"os"
	"slices"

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
	stdin, input, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	output, stdout, err := os.Pipe()
	if err != nil {
		closeAll(stdin, input)
		return 0, err
	}
	defer closeAll(input, output)
	stderr := process.NewTail(job.MaxOutput)
	command := process.Command{Args: s.args, Dir: options.Dir, Env: slices.Concat(options.Env, s.Env), Stdin: stdin, Stdout: stdout, Stderr: stderr}
	server, err := options.Sandbox.Starter(s.addTo(options.View))(ctx, command)
	closeAll(stdin, stdout)
	if err != nil {
		return 0, err
	}
	count, err := countTools(ctx, &mcp.IOTransport{Reader: output, Writer: input})
	cancel()
	<-server.Done()
	if err != nil {
		return 0, fmt.Errorf("%w\n%s", err, stderr)
	}
	return count, nil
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

func countTools(ctx context.Context, transport mcp.Transport) (int, error) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "drover", Version: "1"}, nil).Connect(ctx, transport, nil)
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
