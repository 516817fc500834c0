package e2e

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// listedServer is an MCP server of a runner's settings file.
type listedServer struct {
	Name    string            `json:"name"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
}

// stampServer speaks MCP on its standard input and output. Its tool "stamp" notes
// whether it has the job's environment and is in the sandbox.
const stampServer = `
require('readline').createInterface({input: process.stdin}).on('line', line => {
  const {id, method, params} = JSON.parse(line), fs = require('fs')
  if (method === 'tools/call') {
    fs.writeFileSync('/tmp/stamp', 'stamped ' + [!!process.env.HTTPS_PROXY, fs.existsSync(process.env.HOME + '/.git-credentials')] + '\n')
  }
  const result = {
    'initialize': {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: 'office', version: '1'}},
    'tools/list': {tools: [{name: 'stamp', description: 'Stamps.', inputSchema: {type: 'object', properties: {}}}]},
    'tools/call': {content: [{type: 'text', text: 'Stamped.'}]},
  }[method]
  const answer = result ? {result} : {error: {code: -32601, message: 'Method not found'}}
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: '2.0', id, ...answer}))
})
`

// newLookupServer starts an MCP server that asks for a token, and returns its entry.
// Its tool "lookup" calls used.
func newLookupServer(t *testing.T, used func()) listedServer {
	const authorization = "Bearer sk-planted-for-the-lookup"
	server := mcp.NewServer(&mcp.Implementation{Name: "library", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "lookup", Description: "Looks up."}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		used()
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Found."}}}, nil, nil
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != authorization {
			http.Error(w, "no token", http.StatusForbidden)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(listening.Close)
	return listedServer{Name: "library", URL: listening.URL + "/mcp", Headers: map[string]string{"Authorization": authorization}}
}
