package settings

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/network"
)

// Access is what a child gets beyond the allow-list.
type Access struct {
	// Env lists variables: `NAME` for the runner's own, which must be set, or `NAME=value`. A URL in one grants its host.
	Env []string `yaml:"env"`
	// Files lists files and folders that may be read, at their own paths.
	Files []string `yaml:"files"`
	// Hosts lists hosts and ports that may be reached, also private ones such as `localhost:5432`.
	Hosts []job.Host `yaml:"hosts"`
}

// IsEmpty reports whether it gives nothing.
func (a Access) IsEmpty() bool { return len(a.Env)+len(a.Files)+len(a.Hosts) == 0 }

// Names returns the variables' names, the files' paths and the hosts.
func (a Access) Names() []string {
	var names []string
	for _, variable := range a.Env {
		name, _, _ := strings.Cut(variable, "=")
		names = append(names, name)
	}
	names = append(names, a.Files...)
	for _, host := range a.Hosts {
		names = append(names, string(host))
	}
	return names
}

// grant gives access to the jobs of an account or a repository.
type grant struct {
	// For is an account, an `owner/repository`, or `"*"` for all.
	For string `yaml:"for"`
	// Only is `setup` for a grant that only the setup of the base gets. Without it, setup, coders and the gate all do.
	Only   string `yaml:"only"`
	Access `yaml:",inline"`
}

var grantee = regexp.MustCompile(`^(\*|[\w.-]+(/[\w.-]+)?)$`)

func (src Source) addGrant(s *Settings, g grant) (err error) {
	g.For = strings.TrimSuffix(g.For, "/*")
	switch {
	case !grantee.MatchString(g.For):
		return errors.New(`a grant needs "for": an account, an owner/repository, or "*" for all`)
	case g.Only != "" && !strings.EqualFold(g.Only, "setup"):
		return fmt.Errorf(`"only" can be setup or left out, not %q`, g.Only)
	}
	g.Access, err = src.resolve(g.Access)
	if err != nil {
		return err
	}
	// A registry's address is no credential. Without its login, a tool should be refused by it, and not wait for it.
	registries := grant{For: g.For}
	for _, path := range g.Files {
		registries.Hosts = append(registries.Hosts, registriesIn(path)...)
	}
	s.grants = append(s.grants, g, registries)
	return nil
}

// resolve gives each variable its value and each file its full path. All must exist.
func (src Source) resolve(a Access) (_ Access, err error) {
	for _, entry := range a.Env {
		if _, set := os.LookupEnv(entry); !set && variableName.MatchString(entry) {
			return a, fmt.Errorf("%s is not set: export it for the runner, or write %[1]s=value", entry)
		}
	}
	a.Env, err = src.variables(a.Env)
	if err != nil {
		return a, err
	}
	a.Files = src.absolute(a.Files)
	for _, path := range a.Files {
		if _, err := os.Stat(path); err != nil {
			return a, err
		}
	}
	for i, text := range a.Hosts {
		a.Hosts[i], err = job.ParseHost(string(text))
		if err != nil {
			return a, fmt.Errorf("%q is %w", text, err)
		}
	}
	a.Hosts = append(a.Hosts, network.HostsIn(a.Env...)...)
	return a, nil
}

// covers reports whether the value of a "for" includes a repository.
func covers(grantee, repo string) bool {
	account, _, _ := strings.Cut(repo, "/")
	return grantee == "*" || strings.EqualFold(grantee, account) || strings.EqualFold(grantee, repo)
}

// Granted returns what all children of a repository's jobs get, and what only
// its setup gets besides.
func (s Settings) Granted(repo string) (all, setupOnly Access) {
	for _, g := range s.grants {
		switch {
		case !covers(g.For, repo):
		case g.Only == "":
			all.add(g.Access)
		default:
			setupOnly.add(g.Access)
		}
	}
	return all, setupOnly
}

// Grantees returns "*", and then each account and repository that has a grant of its own.
func (s Settings) Grantees() []string {
	names := []string{"*"}
	for _, g := range s.grants {
		if !slices.Contains(names, g.For) {
			names = append(names, g.For)
		}
	}
	return names
}

// Everything returns all that the settings give to any child.
func (s Settings) Everything() (all Access) {
	for _, g := range s.grants {
		all.add(g.Access)
	}
	for _, listed := range s.servers {
		all.add(Access{Env: listed.Env, Files: listed.Files})
	}
	for _, c := range s.Coders {
		all.add(Access{Env: c.Env, Files: c.Files})
		all.add(Access{Files: slices.Concat(c.State, c.Logins())})
	}
	return all
}

func (a *Access) add(more Access) {
	a.Env = append(a.Env, more.Env...)
	a.Files = append(a.Files, more.Files...)
	a.Hosts = append(a.Hosts, more.Hosts...)
}
