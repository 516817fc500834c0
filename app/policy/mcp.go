package policy

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/drover/drover/app/job"
)

// MCPServer is a server of the Model Context Protocol for coders.
type MCPServer struct {
	Name    string `key:"name" doc:"What the coder calls it: up to 32 letters, digits, - and _."`
	Command string `key:"command" check:"required-command" doc:"A shell command that speaks MCP on its standard input and output. It runs in the worktree after setup, in the coder's sandbox and network."`
	URL     string `key:"url" check:"server-url" doc:"In place of a command, the address of a server that speaks streamable HTTP. Its host must be public, and is then allowed. On localhost, it is one of the services."`
}

// maxMCPServers is the most entries of `mcp`. A model could not keep more apart.
//
//drover:limit policy
const maxMCPServers = 20

// MCPServers returns what a job is told of them.
func (p Policy) MCPServers() []job.MCPServer {
	var servers []job.MCPServer
	for _, server := range p.MCP {
		servers = append(servers, job.MCPServer(server))
	}
	return servers
}

func checkMCPURL(text string) (string, error) {
	text = strings.TrimSpace(text)
	address, urlErr := url.Parse(text)
	host, hostErr := job.ParseHost(text)
	switch {
	case urlErr != nil || hostErr != nil:
		return "", fmt.Errorf("must be a URL such as https://example.com/mcp, not %s", quote(text))
	case address.User != nil:
		return "", fmt.Errorf("cannot hold a password; list the server at %s in a runner's settings", host)
	case host.IsLocal() && !host.IsLoopback():
		return "", fmt.Errorf("must be on a public host; list the server at %s in a runner's settings", host)
	}
	return text, nil
}

// usableMCPServers refuses a server that lacks a key, and two with one name.
func (d *decoder) usableMCPServers(servers []job.MCPServer) {
	keys := []string{"mcp"}
	if len(d.errors) > 0 { // A key that was refused would be reported again as missing.
		return
	}
	if len(servers) > maxMCPServers {
		d.failAtLatest(keys, fmt.Sprintf("mcp has more than %d entries", maxMCPServers))
		return
	}
	named := map[string]bool{}
	for i, server := range servers {
		if err := server.Check(); err != nil {
			d.failAtLatest(keys, fmt.Sprintf("entry %d of mcp %v", i+1, err))
		} else if named[strings.ToLower(server.Name)] {
			d.failAtLatest(keys, fmt.Sprintf("two entries of mcp are named %q", server.Name))
		}
		named[strings.ToLower(server.Name)] = true
	}
}
