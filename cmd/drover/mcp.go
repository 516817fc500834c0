package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/version"
)

func newMCPCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Offer the service's tools to an agent, over MCP on standard input and output",
		Long:    "The agent can do what the token can. One that speaks streamable HTTP can use the service's " + catalog.MCPPath + " itself.",
		Example: "  DROVER_SERVER=https://drover.example.com DROVER_TOKEN=drv_… drover mcp",
		Args:    cobra.NoArgs,
	}
	c := &client{}
	cmd.Flags().StringVar(&c.remote.URL, "server", "", "`URL` of the service")
	cmd.Flags().StringVar(&c.remote.Token, "token", "", "API token; better given as DROVER_TOKEN")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		server, err := c.bridge(cmd.Context())
		if err != nil {
			return err
		}
		if err := server.Run(cmd.Context(), &mcp.StdioTransport{}); cmd.Context().Err() == nil {
			return err
		}
		return nil
	}
	return cmd
}

// bridge offers whatever tools the service has for the token.
func (c *client) bridge(ctx context.Context) (*mcp.Server, error) {
	if c.remote.URL == "" {
		return nil, errors.New("drover mcp takes the service's address and a token: set DROVER_SERVER and DROVER_TOKEN")
	}
	// The API says what is wrong with a token, where MCP gives only a status.
	if _, err := call(ctx, c, catalog.Boards, query.BoardsQuery{Limit: 1}); err != nil {
		return nil, err
	}
	session, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	greeting := session.InitializeResult()
	server := mcp.NewServer(greeting.ServerInfo, &mcp.ServerOptions{Instructions: greeting.Instructions})
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		server.AddTool(tool, c.forward)
	}
	return server, nil
}

// forward connects for each call, so that the bridge outlasts a restart of the service.
func (c *client) forward(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	session, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return session.CallTool(ctx, &mcp.CallToolParams{Name: request.Params.Name, Arguments: request.Params.Arguments})
}

func (c *client) connect(ctx context.Context) (*mcp.ClientSession, error) {
	transport := &mcp.StreamableClientTransport{Endpoint: c.remote.Address(catalog.MCPPath), HTTPClient: c.remote.Authorized(), DisableStandaloneSSE: true}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "drover mcp", Version: version.String()}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", c.remote.URL, err)
	}
	return session, nil
}
