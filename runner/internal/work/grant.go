package work

import (
	"github.com/drover/drover/runner/internal/coder"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/settings"
)

// Nobody has approved what a one-off job reads, and a stranger may have written it.
// So such a job gets no grant, no MCP server, and no host but its coder's.

func (j *Job) granted() (all, setupOnly settings.Access) {
	if j.Order.Kind.IsOneOff() {
		return settings.Access{}, settings.Access{}
	}
	return j.Host.Settings().Granted(j.Repo.Name)
}

func (j *Job) grantedServers() []coder.Server {
	if j.Order.Kind.IsOneOff() {
		return nil
	}
	return j.Host.Settings().Servers(j.Repo.Name)
}

func (j *Job) grantedHosts(access network.Access) network.Access {
	if j.Order.Kind.IsOneOff() {
		return network.Access{Network: access.Network, Open: access.Open, Proxy: access.Proxy}
	}
	return access
}
