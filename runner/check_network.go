package runner

import (
	"errors"
	"slices"
	"strings"

	"github.com/drover/drover/runner/internal/network"
)

func (r *runner) describeNetwork() string {
	if !r.ClosesNetwork() {
		return warningMark + "open, so coders reach this machine, its network and the internet, and jobs share ports"
	}
	var registries []string
	for _, host := range slices.Concat(r.FindTools().Hosts, r.Registries.Hosts()) {
		registries = append(registries, string(host))
	}
	slices.Sort(registries)
	return strings.Join(appendList([]string{"closed"}, "your tools' registries", slices.Compact(registries)), "\n")
}

// describeRefusals is for a coder that failed its probe. It is nil if no host was refused.
func describeRefusals(refusals []network.Refusal) error {
	if len(refusals) == 0 {
		return nil
	}
	var hosts []string
	for _, refusal := range refusals {
		hosts = append(hosts, string(refusal.Host))
	}
	return errors.New("the sandbox refused " + strings.Join(hosts, ", ") + "; if the coder needs that, name it under `hosts` in the settings file")
}
