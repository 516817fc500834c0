package limit

import (
	"time"

	"golang.org/x/sys/unix"
)

// measureEvery bounds how long what others delete can hide a job's growth.
const measureEvery = 30 * time.Second

// diskMeter spares most walks through a job's folders: they cannot have grown by
// more than the whole disk has filled, which is quick to ask.
type diskMeter struct {
	dir      string
	measured time.Time
	size     uint64
	// free is the disk's free room at the last look, and filled the sum of its falls since the last walk.
	free, filled uint64
}

// read returns the folders' size. The figure is fresh if it may be over limit.
func (d *diskMeter) read(folders []func() uint64, limit uint64) uint64 {
	var disk unix.Statfs_t
	if unix.Statfs(d.dir, &disk) == nil {
		free := disk.Bavail * uint64(disk.Bsize)
		d.filled += d.free - min(free, d.free)
		d.free = free
	}
	if len(folders) == 0 {
		return 0
	}
	if d.size+d.filled <= limit && time.Since(d.measured) < measureEvery {
		return d.size
	}
	d.size = 0
	d.filled = 0
	for _, size := range folders {
		d.size += size()
	}
	d.measured = time.Now()
	return d.size
}
