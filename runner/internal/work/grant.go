package work

import (
	"github.com/drover/drover/runner/internal/coder"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/settings"
)

// Nobody has approved what an inquiry reads, and a stranger may have written it.
// So such a job gets no grant, no MCP server, and no host but its coder's.
// A job on a foreign pull request gets no grant and no server either, and keeps the public hosts.

func (j *Job) getsNoGrant() bool { return j.Order.Kind.IsInquiry() || j.Order.IsStrangers() }

func (j *Job) granted() (all, setupOnly settings.Access) {
	if j.getsNoGrant() {
		return settings.Access{}, settings.Access{}
	}
	all, setupOnly = j.Host.Settings().Granted(j.Repo.Name)
	if j.Order.IsForeign() {
		return settings.Access{}, setupOnly // A bot's update. Only setup on the trusted base is ever given that.
	}
	return all, setupOnly
}

func (j *Job) grantedServers() []coder.Server {
	if j.Order.Kind.IsInquiry() || j.Order.IsForeign() {
		return nil
	}
	return j.Host.Settings().Servers(j.Repo.Name)
}

func (j *Job) grantedHosts(access network.Access) network.Access {
	if j.Order.Kind.IsInquiry() {
		return network.Access{Network: access.Network, Open: access.Open, Proxy: access.Proxy}
	}
	return access
}
