package coder

import (
	"cmp"
	"slices"
	"strings"
)

// Custody says who holds the session's credentials, and which hosts the agent may reach for its model.
func (s *Session) Custody() string {
	access := s.equipment.access
	var lines []string
	if s.equipment.exposure != "" {
		lines = append(lines, "key: the agent can read its key or login, because "+s.equipment.exposure)
	} else {
		if access.Routed != nil {
			lines = append(lines, "key: stays with the runner, which adds it on the way to "+strings.Join(access.Routed, ", "))
		}
		if access.Holds != nil {
			lines = append(lines, "key: the agent itself holds "+strings.Join(access.Holds, ", "))
		}
	}
	var hosts []string
	for _, host := range slices.Concat(access.Hosts, s.coder.Hosts) {
		hosts = append(hosts, string(host))
	}
	if hosts != nil && !s.equipment.view.Network.Open {
		lines = append(lines, "may reach: "+strings.Join(hosts, ", "))
	}
	return cmp.Or(strings.Join(lines, "\n"), "key: Drover knows of none")
}
