package coder

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gateway"
	"github.com/drover/drover/runner/internal/sandbox"
)

// Server is an MCP server of the runner's settings. It has a Command or a URL.
type Server struct {
	// Name is what the coder calls it. It replaces the policy's server of that name.
	Name string `yaml:"name"`
	// Command is a command that speaks MCP on its standard input and output. It runs in the coder's sandbox.
	Command string `yaml:"command"`
	// Env lists the command's variables, as in a grant. The coder can read them too.
	Env []string `yaml:"env"`
	// Files lists the paths that the command may read, and so may the coder.
	Files []string `yaml:"files"`
	// Hosts lists the hosts that the command may reach, also private ones, and so may the coder.
	Hosts []job.Host `yaml:"hosts"`
	// URL is the address of a server that speaks streamable HTTP, in place of a command. The coder gets a local one.
	URL string `yaml:"url"`
	// Headers are added by the runner on the way to the URL, so the coder never has them. `${NAME}` is the runner's
	// variable.
	Headers map[string]string `yaml:"headers"`

	args []string
}

// Resolve checks a server, and finds its program.
func (s Server) Resolve() (Server, error) {
	if err := (job.MCPServer{Name: s.Name, Command: s.Command, URL: s.URL}).Check(); err != nil {
		return s, err
	}
	switch {
	case s.URL != "" && len(s.Env)+len(s.Files)+len(s.Hosts) > 0:
		return s, errors.New("has a url, so it takes headers, and no env, files or hosts")
	case s.URL != "":
		return s, nil
	case len(s.Headers) > 0:
		return s, errors.New("has a command, so it takes env, and no headers")
	}
	args, err := split(s.Command)
	if err != nil {
		return s, fmt.Errorf("has a command that cannot run: %w", err)
	}
	program, err := exec.LookPath(args[0])
	if err != nil {
		return s, fmt.Errorf("has a command that cannot run: %w", err)
	}
	args[0], err = filepath.Abs(program)
	s.args = args
	return s, err
}

// addTo returns a view in which the server's command can run.
func (s Server) addTo(view sandbox.View) sandbox.View {
	view.Network = view.Network.Plus(s.Hosts...)
	return view.Plus(s.Files, nil).Running(s.args)
}

// Codex gives a server only a few of its variables, and none that leads to the
// job's proxy. So the agent's environment is saved as it starts, for its servers.
const (
	savedEnvironment = `"${TMPDIR:-/tmp}/drover-environment"`
	saveEnvironment  = `export -p >` + savedEnvironment + `; exec "$@"`
	inEnvironment    = `. ` + savedEnvironment + `; cd "$0" && exec env "$@"`
)

// addServers lists the MCP servers for the agent, which starts them in its own sandbox.
func (e *equipment) addServers(options Options) error {
	e.servers = []acp.McpServer{}
	for _, server := range options.Servers {
		if server.URL == "" {
			e.view = server.addTo(e.view)
			e.addCommand(server.Name, options.Dir, slices.Concat(server.Env, server.args))
		} else if err := e.addRouted(server); err != nil {
			return err
		}
	}
	for _, server := range options.PolicyServers {
		if slices.ContainsFunc(options.Servers, func(own Server) bool { return strings.EqualFold(own.Name, server.Name) }) {
			continue
		}
		if server.URL == "" {
			e.addCommand(server.Name, options.Dir, []string{"/bin/sh", "-ec", server.Command})
			continue
		}
		// A repository can name only a public host. One on loopback is among the job's own services.
		if host, err := job.ParseHost(server.URL); err == nil && !host.IsLocal() {
			e.view.Network.Allowed = append(slices.Clone(e.view.Network.Allowed), host)
		}
		e.addURL(server.Name, server.URL)
	}
	return nil
}

func (e *equipment) addCommand(name, dir string, args []string) {
	e.servers = append(e.servers, acp.McpServer{Stdio: &acp.McpServerStdio{
		Name: name, Command: "/bin/sh", Args: append([]string{"-c", inEnvironment, dir}, args...), Env: []acp.EnvVariable{},
	}})
}

func (e *equipment) addURL(name, address string) {
	e.servers = append(e.servers, acp.McpServer{Http: &acp.McpServerHttpInline{Type: "http", Name: name, Url: address, Headers: []acp.HttpHeader{}}})
}

// addRouted leads the agent to a server through the gateway, which keeps its credentials.
func (e *equipment) addRouted(server Server) error {
	upstream, err := url.Parse(server.URL)
	if err != nil {
		return err
	}
	header := http.Header{}
	for name, value := range server.Headers {
		header.Set(name, value)
	}
	local, err := e.serve(gateway.Route{Upstream: upstream, Header: header, AnyCall: true, Transport: gateway.Transport(os.Getenv)})
	e.addURL(server.Name, local)
	return err
}

// command returns the command line that starts the agent.
func (e *equipment) command(args []string) []string {
	if !slices.ContainsFunc(e.servers, func(server acp.McpServer) bool { return server.Stdio != nil }) {
		return args
	}
	return append([]string{"/bin/sh", "-c", saveEnvironment, "sh"}, args...)
}

// offerServers drops those that the agent cannot use, and says so on the card.
func (s *Session) offerServers(can acp.McpCapabilities) {
	s.servers = slices.DeleteFunc(slices.Clone(s.equipment.servers), func(server acp.McpServer) bool {
		unusable := server.Http != nil && !can.Http
		if unusable {
			s.options.Note(fmt.Sprintf("The coder `%s` takes no MCP server by URL, so it worked without `%s`.", s.coder.Name, server.Http.Name))
		}
		return unusable
	})
}
