// Package sandbox confines the runner's children. A child sees the system's
// programs and what its View lets in, and nothing else.
package sandbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"

	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/process"
)

// backend is one way to hold a child to its View.
type backend interface {
	start(ctx context.Context, view View, c process.Command) (*process.Process, error)
	// network returns a loopback that children can share, and that is private if the backend can make one.
	network(ctx context.Context) (*network.Network, error)
}

// Sandbox starts children. Until Enable has succeeded it confines nothing, and
// only sees to it that what a child started ends with it.
type Sandbox struct {
	backend backend
	hidden  []string
	// scratch starts the name of every TempDir.
	scratch string
}

// New returns the sandbox of the runner that owns dir. That folder and the
// hidden paths stay out of sight even inside a folder that is let in.
func New(dir string, hidden []string) *Sandbox {
	owner := sha256.Sum256([]byte(dir))
	s := &Sandbox{hidden: append(slices.Clone(hidden), dir), scratch: fmt.Sprintf("drover-%x-", owner[:6])}
	s.backend = unconfined{tempDir: s.TempDir}
	return s
}

// IsTemporary reports whether path lies in a temporary folder that a child with
// this view has to itself.
func (s *Sandbox) IsTemporary(view View, path string) bool {
	holdsPath := func(dir string) bool { return within(path, dir) || within(path, realPath(dir)) }
	return s.Enabled() && slices.ContainsFunc(temporaryFolders, holdsPath) && !slices.ContainsFunc(s.hidden, holdsPath) && !view.grants(path)
}

// TempDir makes a folder that SweepLeftovers removes if the runner is killed.
func (s *Sandbox) TempDir() (string, error) { return os.MkdirTemp("", s.scratch) }

// Starter starts children that see view.
func (s *Sandbox) Starter(view View) process.Starter { return starter(s.backend, view) }

func starter(b backend, view View) process.Starter {
	return func(ctx context.Context, c process.Command) (*process.Process, error) {
		if view.OnStart != nil {
			view.OnStart()
		}
		c.Args = slices.Concat(view.Tools.Launcher, c.Args)
		child, err := startConnected(ctx, b, view, c)
		if err == nil {
			view.Limits.Add(child)
		}
		return child, err
	}
}
