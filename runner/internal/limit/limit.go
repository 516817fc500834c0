// Package limit stops a job that takes too much memory, too many processes or too
// much disk. It measures what the job's children use, because few users have a
// cgroup of their own, and macOS has none.
package limit

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"
)

// Limits are what one job may use at once. Memory and Disk are in bytes.
type Limits struct {
	Memory uint64
	// Processes counts threads too, on Linux.
	Processes uint64
	Disk      uint64
}

func (l Limits) String() string {
	return fmt.Sprintf("%s of memory, %d processes and %s of disk", humanize.Bytes(l.Memory), l.Processes, humanize.Bytes(l.Disk))
}

// Or fills in the limits that are zero.
func (l Limits) Or(other Limits) Limits {
	return Limits{Memory: cmp.Or(l.Memory, other.Memory), Processes: cmp.Or(l.Processes, other.Processes), Disk: cmp.Or(l.Disk, other.Disk)}
}

// ordinary is what an ordinary build may need. Many slots seldom need it at
// once, so no default is lower unless the machine is that small.
var ordinary = Limits{Memory: 4 * humanize.GByte, Processes: 2048, Disk: 10 * humanize.GByte}

// maxProcesses is the smallest table of processes that Linux commonly has.
const maxProcesses = 32768

// Machine returns the size of this one, with the free room of the disk that has dir.
func Machine(dir string) (Limits, error) {
	memory, err := machineMemory()
	if err != nil {
		return Limits{}, fmt.Errorf("find the size of the memory: %w", err)
	}
	var processes unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NPROC, &processes); err != nil {
		return Limits{}, fmt.Errorf("find the limit on processes: %w", err)
	}
	var disk unix.Statfs_t
	if err := unix.Statfs(dir, &disk); err != nil {
		return Limits{}, fmt.Errorf("find the free room in %s: %w", dir, err)
	}
	return Limits{Memory: memory, Processes: min(processes.Cur, maxProcesses), Disk: disk.Bavail * uint64(disk.Bsize)}, nil
}

// Share is a job's part of a machine of this size. Some is kept for its owner.
func (l Limits) Share(slots int) Limits {
	share := func(forJobs, usual uint64) uint64 { return max(forJobs/uint64(slots), min(usual, forJobs)) }
	return Limits{
		Memory:    share(l.Memory/4*3, ordinary.Memory),
		Processes: share(l.Processes/2, ordinary.Processes),
		Disk:      share(l.Disk/4*3, ordinary.Disk),
	}
}

// Resource is something that is limited.
type Resource string

// The resources.
const (
	Memory    Resource = "memory"
	Processes Resource = "processes"
	Disk      Resource = "disk"
)

// Exceeded is why a job was stopped.
type Exceeded struct {
	Resource    Resource
	Used, Limit uint64
	// Culprit names what used the most, if that is known.
	Culprit string
}

func (e *Exceeded) Error() string {
	used := fmt.Sprintf("%s of %s", humanize.Bytes(e.Used), e.Resource)
	limit := humanize.Bytes(e.Limit)
	if e.Resource == Processes {
		used = fmt.Sprintf("%d processes and threads", e.Used)
		limit = fmt.Sprint(e.Limit)
	}
	if e.Culprit != "" {
		used += fmt.Sprintf(" (most of all %s)", e.Culprit)
	}
	return fmt.Sprintf("the job used %s, past its limit of %s", used, limit)
}
