package runner_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/drover/drover/app/job"
)

// onlyGreets is an MCP server that answers each request as if it were the greeting.
const onlyGreets = `while read -r line; do echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/{"jsonrpc":"2.0","id":\1,` +
	`"result":{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"a","version":"1"}}}/p'; done`

func TestMCPServerThatDoesNotAnswerIsNamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.needSandbox()
	server := mcp.NewServer(&mcp.Implementation{Name: "a", Version: "1"}, nil)
	remote := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(remote.Close)
	w.withSettings("mcp: [{name: granted, url: %q}]", remote.URL)
	w.script(writes("hello.txt", "hello\n"))
	a := w.assignment(1)
	a.Order.MCP = []job.MCPServer{
		{Name: "sound", Command: onlyGreets},
		{Name: "missing", Command: "no-such-program"},
		{Name: "outside", URL: remote.URL}, // A policy cannot lead to the runner's own loopback.
	}
	result := w.build(a)
	w.wantPushed(result, "A hello.txt")
	notes := strings.Join(result.Notes, "\n")
	wantIn(t, notes, "The MCP server `missing` did not answer", "The MCP server `outside` did not answer")
	wantEqual(t, "servers that are named", strings.Count(notes, "The MCP server"), 2)
	wantIn(t, w.transcribed(), "no-such-program: not found")
}
