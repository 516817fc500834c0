package limit

import (
	"context"

	"golang.org/x/sys/unix"
)

func machineMemory() (uint64, error) { return unix.SysctlUint64("hw.memsize") }

// lister lists every process, since ps can leave none out.
type lister struct{}

func listerOfNewer() lister { return lister{} }

func (*lister) list(ctx context.Context) []member { return listWithPS(ctx) }

// ownMemory has no better figure here, so shared pages count for each process.
func ownMemory(m member) uint64 { return m.resident }

// temporaryBytes is zero, because a temporary folder is on the disk here.
func temporaryBytes([]member) uint64 { return 0 }

func preferAsVictim(int) {}

// Ceiling is empty, because macOS can only limit all of a user's processes together.
func (*Watcher) Ceiling() []string { return nil }
