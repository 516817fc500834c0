package sandbox

import (
	"context"
	"fmt"
	"sync"

	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/process"
)

// ClosedNetwork returns a new network, from which children reach nothing yet. The
// caller closes its Network. Without a sandbox nothing can be closed, and it is open.
func (s *Sandbox) ClosedNetwork(ctx context.Context) (network.Access, error) {
	own, err := s.backend.network(ctx)
	return network.Access{Network: own, Open: !s.Enabled()}, err
}

// startConnected gives a child a way out of its network for as long as it runs.
func startConnected(ctx context.Context, b backend, view View, c process.Command) (*process.Process, error) {
	view.Network.AnyPublic = view.Trust == TrustedBase
	if r, isSrt := b.(srt); isSrt && r.macOS && view.Network.Open {
		// Seatbelt's open network includes every Unix socket, such as Docker's and the SSH agent's.
		view.Network.Open = false
		view.Network.AnyPublic = true
		view.Network.Guard = nil
	}
	gateway, err := view.Network.Connect(c.Env)
	if err != nil {
		return nil, fmt.Errorf("connect the sandbox: %w", err)
	}
	disconnect := sync.OnceFunc(gateway.Close)
	c.Env = gateway.Env
	child, err := b.start(ctx, view, c.Then(disconnect))
	if err != nil {
		disconnect()
	}
	return child, err
}
