// Package provider works out how an agent reaches its model. It finds the keys and
// addresses in the agent's environment and files, moves the keys to a gateway, and
// returns what the agent is to see in their place.
package provider

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gateway"
	"github.com/drover/drover/runner/internal/network"
)

// Agent is a coder as the user has set it up.
type Agent struct {
	// Preset is empty for an agent that is not well known.
	Preset string
	Model  string
	// Granted is the environment of every child of the job, and Env the coder's own on top of it.
	Granted, Env []string
	// Settings are the paths of its settings files, of which later ones win.
	Settings []string
	// Login is the path of its login, and Account that of a file with a saved key.
	Login, Account string
	// Files are all that it may read of the user's.
	Files []string
	// Catalogue is the path of its list of providers.
	Catalogue string
	// Ask runs its program with other arguments and further variables, and returns what it prints.
	Ask func(env []string, args ...string) string
	// MayAsk says that it may stop with a question for a person.
	MayAsk bool
}

// Serve adds a route to a gateway, and returns its address as the agent sees it.
type Serve func(gateway.Route) (string, error)

// Access is what an agent gets.
type Access struct {
	Env []string
	// Files are shown in place of the user's, by path.
	Files map[string][]byte
	// Lends says which entries of the login the agent gets. It is nil if it needs none.
	Lends func(entry string) bool
	// Hosts are those that it reaches by itself, and TokenHosts those that refresh its login.
	Hosts, TokenHosts []job.Host
	// Quiet are those that it tries without need.
	Quiet []job.Host
	// Routed are the hosts for which the runner adds a key.
	Routed []string
	// Keys are all that were found.
	Keys []string
	// Holds names the credentials that the agent has itself.
	Holds []string
}

// Arrange returns an agent's access. Without serve, the agent keeps its keys and
// its files, and reaches all of its model's hosts by itself.
func Arrange(agent Agent, serve Serve) (Access, error) {
	p := &plan{Agent: agent, serve: serve, env: newVariables(agent.Granted, agent.Env), documents: map[string]*document{}}
	p.access.Files = map[string][]byte{}
	p.own = newVariables(agent.Env)
	arrange := map[string]func(){"claude": p.claude, "codex": p.codex, "gemini": p.gemini, "opencode": p.openCode}[agent.Preset]
	if arrange == nil {
		p.other()
	} else {
		arrange()
		p.dropOtherKeys()
	}
	p.allowNamedHosts()
	if serve == nil {
		p.access.Env = slices.Concat(agent.Granted, agent.Env)
		p.access.Files = nil
		p.access.Lends = func(string) bool { return true }
		return p.access, nil
	}
	if p.Login != "" && p.access.Lends == nil && p.documents[p.Login] == nil {
		p.replace(p.Login, table{}) // The user may have let its folder in.
	}
	p.writeDocuments()
	p.sweep()
	p.access.Env = p.env.list()
	return p.access, p.err
}

// plan is an Access in the making.
type plan struct {
	Agent
	serve Serve
	// env is what the agent will get, and own what the user set for this coder.
	env, own  variables
	documents map[string]*document
	access    Access
	// err is the first problem.
	err error
}

func (p *plan) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

// allow lets the agent reach hosts, or the hosts of URLs.
func (p *plan) allow(addresses ...string) {
	for _, address := range addresses {
		host, err := job.ParseHost(address)
		if err == nil && !slices.Contains(p.access.Hosts, host) {
			p.access.Hosts = append(p.access.Hosts, host)
		}
	}
}

// hold notes a credential that the agent needs itself, and where it takes it.
func (p *plan) hold(credential string, addresses ...string) {
	if !slices.Contains(p.access.Holds, credential) {
		p.access.Holds = append(p.access.Holds, credential)
	}
	p.allow(addresses...)
}

var startsWithURL = regexp.MustCompile(`^[\w+.:-]+://`)

// allowNamedHosts allows each address that is still the value of one of the coder's
// own variables. A proxy is left out, since it leads everywhere.
func (p *plan) allowNamedHosts() {
	for _, name := range slices.Sorted(maps.Keys(p.own)) {
		value := p.own[name]
		if !startsWithURL.MatchString(value) || p.env[name] != value {
			continue
		}
		for _, host := range network.HostsIn(name + "=" + value) {
			p.allow(string(host))
		}
	}
}

// dropOtherKeys removes the keys that --coder-env passes on for the sake of other coders.
func (p *plan) dropOtherKeys() {
	for _, name := range keyVariables() {
		if value := p.own[name]; value != "" && p.env[name] == value {
			p.forget(value)
			delete(p.env, name)
		}
	}
}

// forget has a key removed from wherever else the agent could read it.
func (p *plan) forget(key string) {
	// A shorter one is a word such as "ollama", for a server that asks for none.
	const shortestKey = 12
	if key = strings.TrimSpace(key); len(key) >= shortestKey && !strings.HasPrefix(key, placeholder) {
		p.access.Keys = append(p.access.Keys, key)
	}
}

// sweep removes the keys from all other variables and files.
func (p *plan) sweep() {
	var pairs []string
	for _, key := range p.access.Keys {
		pairs = append(pairs, key, placeholder)
	}
	without := strings.NewReplacer(pairs...)
	for name, value := range p.env {
		p.env[name] = without.Replace(value)
	}
	for path, content := range p.access.Files {
		p.access.Files[path] = []byte(without.Replace(string(content)))
	}
	for _, path := range p.Files {
		content := readSmall(path)
		if swept := without.Replace(content); swept != content && p.access.Files[path] == nil {
			p.access.Files[path] = []byte(swept)
		}
	}
}

// readSmall returns nothing for a folder, and for a file too large to be settings.
func readSmall(path string) string {
	const largest = 1 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return ""
	}
	content, _ := os.ReadFile(path) // What the runner cannot read, the agent cannot either.
	return string(content)
}
