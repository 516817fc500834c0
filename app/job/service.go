package job

import "strings"

// Service is a server, such as a database, that runs beside a worktree's commands.
type Service struct {
	// Name may be empty.
	Name string  `json:"name,omitempty"`
	Run  Command `json:"run"`
	// Port is zero for any.
	Port int `json:"port,omitempty"`
	// Ready passes once the service can be used. Without it, listening is enough.
	Ready Command `json:"ready,omitempty"`
	// AfterSetup is for a service that setup installs. Others start first, so that setup can use them.
	AfterSetup bool `json:"after_setup,omitempty"`
	// Timeout is how long it has to get ready. Zero is the runner's own.
	Timeout Seconds `json:"timeout,omitempty"`
}

// PortVariable tells commands where the service listens. One without a name has none.
func (s Service) PortVariable() string {
	if s.Name == "" {
		return ""
	}
	return strings.ToUpper(strings.ReplaceAll(s.Name, "-", "_")) + "_PORT"
}
