package settings

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/runner/internal/coder"
)

// server is an MCP server for the coders of an account or a repository.
type server struct {
	// For is an account or an `owner/repository`. The default is all.
	For          string `yaml:"for"`
	coder.Server `yaml:",inline"`
}

func (src Source) addServer(s *Settings, listed server) (err error) {
	listed.For = cmp.Or(strings.TrimSuffix(listed.For, "/*"), "*")
	if !grantee.MatchString(listed.For) {
		return errors.New(`"for" must be an account, an owner/repository, or "*" for all`)
	}
	listed.Server, err = listed.Resolve()
	if err != nil {
		return fmt.Errorf("an MCP server %w", err)
	}
	if slices.ContainsFunc(s.servers, func(other server) bool { return strings.EqualFold(other.Name, listed.Name) }) {
		return fmt.Errorf("another MCP server is named %q", listed.Name)
	}
	given, err := src.resolve(Access{Env: listed.Env, Files: listed.Files, Hosts: listed.Hosts})
	if err != nil {
		return err
	}
	listed.Env = given.Env
	listed.Files = given.Files
	listed.Hosts = given.Hosts
	for name, value := range listed.Headers {
		listed.Headers[name], err = src.expand(value)
		if err != nil {
			return err
		}
	}
	s.servers = append(s.servers, listed)
	return nil
}

var reference = regexp.MustCompile(`\$\{(\w+)\}`)

// expand puts the runner's variable in place of each ${NAME}.
func (src Source) expand(text string) (string, error) {
	for _, match := range reference.FindAllStringSubmatch(text, -1) {
		if _, err := src.resolve(Access{Env: match[1:]}); err != nil {
			return "", err
		}
	}
	return reference.ReplaceAllStringFunc(text, os.ExpandEnv), nil
}

// AllServers returns the MCP servers of all repositories.
func (s Settings) AllServers() []coder.Server {
	var servers []coder.Server
	for _, listed := range s.servers {
		servers = append(servers, listed.Server)
	}
	return servers
}

// Servers returns the MCP servers for a repository's coders.
func (s Settings) Servers(repo string) []coder.Server {
	var servers []coder.Server
	for _, listed := range s.servers {
		if covers(listed.For, repo) {
			servers = append(servers, listed.Server)
		}
	}
	return servers
}
