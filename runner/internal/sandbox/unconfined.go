package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/drover/drover/runner/internal/folder"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/process"
)

// unconfined only sees to it that what a child started ends with it.
type unconfined struct {
	tempDir func() (string, error)
}

// start gives the child a TMPDIR of its own. Its descendants inherit the
// variable, and are known by it even after they have left its process group.
func (u unconfined) start(ctx context.Context, view View, c process.Command) (*process.Process, error) {
	scratch, err := u.tempDir()
	if err != nil {
		return nil, err
	}
	c.Env = append(slices.Clone(c.Env), "TMPDIR="+scratch)
	view.Limits.AddFolder(func() uint64 { return folder.Size(scratch) })
	c = c.Then(func() { sweep(scratch) })
	return process.Start(ctx, c)
}

func (unconfined) network(context.Context) (*network.Network, error) { return network.Machine(), nil }

// SweepLeftovers ends what the children of a killed runner left running, as they can
// without bubblewrap, and removes its temporary folders.
func (s *Sandbox) SweepLeftovers() {
	for _, dir := range []string{os.TempDir(), srtScratch} {
		leftovers, _ := filepath.Glob(filepath.Join(dir, s.scratch+"*")) // A TMPDIR that is no pattern has none.
		for _, scratch := range leftovers {
			sweep(scratch)
		}
	}
}

func sweep(scratch string) {
	const rounds = 10 // a process may fork while the list is read
	for range rounds {
		strays := processesWith("TMPDIR=" + scratch)
		for _, pid := range strays {
			if stray, err := os.FindProcess(pid); err == nil {
				_ = stray.Kill() // it may have ended by itself
				_ = stray.Release()
			}
		}
		if len(strays) == 0 {
			break
		}
	}
	_ = os.RemoveAll(scratch) // the system clears what is left of its temporary files
}
