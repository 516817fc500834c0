package network

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
)

// Access is what a child can connect to. The zero value is nothing at all.
type Access struct {
	Network *Network
	// Open leaves the child to connect by itself. It needs the machine's network.
	Open bool
	// Named are the hosts that the runner's own settings name. They may have any address.
	Named []job.Host
	// Allowed are further hosts, which must have a public address.
	Allowed []job.Host
	// AnyPublic allows every host that has a public address.
	AnyPublic bool
	// Quiet hosts are refused without a word to Guard.
	Quiet []job.Host
	// Guard may be nil.
	Guard Guard
	// Proxy is the upstream proxy for when the environment names none.
	Proxy string
}

// Guard decides on the hosts that an Access does not list, and hears how they fare.
type Guard interface {
	// IsRegistry reports whether host is to be treated as a Named one.
	IsRegistry(host job.Host) bool
	// Allows reports whether host is to be treated as an Allowed one. It may take long.
	Allows(ctx context.Context, host job.Host) bool
	// Reached tells of a host that a child with AnyPublic has connected to.
	Reached(host job.Host)
	Refused(Refusal)
}

// Plus returns an Access with further Named hosts.
func (a Access) Plus(named ...job.Host) Access {
	a.Named = slices.Concat(a.Named, named)
	return a
}

// Refusal is a connection that the runner would not make.
type Refusal struct {
	Host job.Host
	// Local says that the host has no public address, so that only a grant can allow it.
	Local bool
}

func (r Refusal) Error() string {
	if r.Local {
		return "Drover refused " + string(r.Host) + ": it is not a public host, and no grant in the runner's settings names it"
	}
	return "Drover refused " + string(r.Host) + ": it is not in network.allow of .github/drover.yml"
}

var (
	urlPattern = regexp.MustCompile(`(?i)[a-z][a-z\d+.-]*://[^\s,|"'<>\\/?#]+`)
	// proxyVariable names an upstream proxy, through which a child would get past the runner.
	proxyVariable = regexp.MustCompile(`(?i)^\w*_proxy=`)
)

// HostsIn returns the hosts of the URLs in texts, which may be NAME=value pairs.
// Only a web address can do without a port.
func HostsIn(texts ...string) []job.Host {
	var hosts []job.Host
	for _, text := range texts {
		if proxyVariable.MatchString(text) {
			continue
		}
		for _, url := range urlPattern.FindAllString(text, -1) {
			host, err := job.ParseHost(url)
			scheme, _, _ := strings.Cut(strings.ToLower(url), ":")
			isWeb := strings.Contains(scheme, "http")
			if err == nil && (isWeb || len(host.Ports()) == 1) && !slices.Contains(hosts, host) {
				hosts = append(hosts, host)
			}
		}
	}
	return hosts
}

// Covers reports whether one of hosts covers host.
func Covers(hosts []job.Host, host job.Host) bool {
	return slices.ContainsFunc(hosts, func(h job.Host) bool { return h.Covers(host) })
}

// OpenAccess is the machine's network, with nothing in the way.
func OpenAccess() Access { return Access{Network: Machine(), Open: true} }
