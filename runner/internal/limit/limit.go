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

const (
	// leastMemory is the least that `--job-memory` is by default, if the machine has that much for jobs. Jobs share three
	// quarters of its memory.
	//
	//drover:limit runner bytes
	leastMemory = 4_000_000_000
	// leastProcesses is the least that `--job-processes` is by default, if the machine has that many for jobs.
	//
	//drover:limit runner
	leastProcesses = 2048
	// leastDisk is the least that `--job-disk` is by default, if the machine has that much for jobs. Jobs share three
	// quarters of what is free at the start.
	//
	//drover:limit runner bytes
	leastDisk = 10_000_000_000
)

// ordinary is what an ordinary build may need. Many slots seldom need it at
// once, so no default is lower unless the machine is that small.
var ordinary = Limits{Memory: leastMemory, Processes: leastProcesses, Disk: leastDisk}

// maxProcesses is the most processes that a machine is taken to allow, since Linux's table is commonly no larger. Jobs
// share half of that, or of `ulimit -u` if it is less.
//
//drover:limit runner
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
