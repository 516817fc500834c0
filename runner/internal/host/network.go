package host

import (
	"context"
	"path/filepath"
	"strconv"

	"github.com/drover/drover/runner/internal/network"
)

// hostsDir has a file for each repository, with the hosts that its base uses.
const hostsDir = "hosts"

// ClosesNetwork reports whether children connect only through the runner.
func (h *Host) ClosesNetwork() bool { return h.Sandbox.Enabled() && !h.OpenNetwork }

// NewNetwork returns one for a worktree's children. The caller closes its Network.
func (h *Host) NewNetwork(ctx context.Context) (network.Access, error) {
	if !h.ClosesNetwork() {
		return network.OpenAccess(), nil
	}
	return h.Sandbox.ClosedNetwork(ctx)
}

// MemoryOf returns the hosts that a repository's base is known to use.
func (h *Host) MemoryOf(repo int64) *network.Memory {
	return h.memories.At(filepath.Join(h.Dir, hostsDir, strconv.FormatInt(repo, 10)))
}
