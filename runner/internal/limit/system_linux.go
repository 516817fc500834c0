package limit

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

func machineMemory() (uint64, error) {
	var info unix.Sysinfo_t
	if err := unix.Sysinfo(&info); err != nil {
		return 0, err
	}
	memory := uint64(info.Totalram) * uint64(info.Unit) //nolint:unconvert // Its type depends on the processor.
	text, _ := os.ReadFile("/sys/fs/cgroup/memory.max") // Only a container has it.
	if allowed, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
		return min(memory, allowed), nil
	}
	return memory, nil
}

// lister spares itself the reading of older processes, which are most of a machine's.
type lister struct{ older map[int]bool }

// listerOfNewer returns a lister of the processes that start from now on.
func listerOfNewer() lister {
	all, _ := procfs.AllProcs() // It then lists them all.
	l := lister{older: map[int]bool{}}
	for _, p := range all {
		l.older[p.PID] = true
	}
	return l
}

// list must be called often, since the id of a process that has ended is used again.
func (l *lister) list(context.Context) []member {
	all, _ := procfs.AllProcs() // The next look tries again.
	older := l.older
	l.older = make(map[int]bool, len(older))
	var members []member
	for _, p := range all {
		if older[p.PID] {
			l.older[p.PID] = true
			continue
		}
		stat, err := p.Stat()
		if err != nil {
			continue // It has ended.
		}
		members = append(members, member{
			id: stat.PID, parent: stat.PPID, group: stat.PGRP, name: stat.Comm,
			threads: uint64(stat.NumThreads), resident: uint64(stat.ResidentMemory()),
		})
	}
	return members
}

// ownMemory divides each shared page among the processes that have it.
func ownMemory(m member) uint64 {
	p, err := procfs.NewProc(m.id)
	if err != nil {
		return 0
	}
	pages, err := p.ProcSMapsRollup()
	if os.IsPermission(err) {
		return m.resident
	}
	return pages.Pss + pages.SwapPss
}

// temporaryBytes is what the members' sandboxes hold in file systems of their own,
// such as /tmp and the home. Those are in memory.
func temporaryBytes(members []member) uint64 {
	sandboxes := map[string]bool{}
	var counted map[string]bool
	var used uint64
	for _, m := range members {
		// Each sandbox has one bubblewrap inside it, as its first process.
		if m.name != "bwrap" {
			continue
		}
		namespace, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/mnt", m.id))
		if err != nil || sandboxes[namespace] {
			continue
		}
		sandboxes[namespace] = true
		if counted == nil {
			counted = devicesOfHost()
		}
		mounts, _ := procfs.GetProcMounts(m.id) // It may have ended.
		for _, mount := range mounts {
			if mount.FSType == "tmpfs" && !counted[mount.MajorMinorVer] {
				counted[mount.MajorMinorVer] = true
				used += usedBytes(fmt.Sprintf("/proc/%d/root%s", m.id, mount.MountPoint), mount.MajorMinorVer)
			}
		}
	}
	return used
}

func devicesOfHost() map[string]bool {
	devices := map[string]bool{}
	mounts, _ := procfs.GetMounts() // Nothing else could be read either.
	for _, mount := range mounts {
		devices[mount.MajorMinorVer] = true
	}
	return devices
}

// usedBytes is zero if path leads to another device, as it does while a sandbox is being built.
func usedBytes(path, device string) uint64 {
	dir, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0
	}
	defer unix.Close(dir)
	var file unix.Stat_t
	var disk unix.Statfs_t
	if unix.Fstat(dir, &file) != nil || unix.Fstatfs(dir, &disk) != nil || device != fmt.Sprintf("%d:%d", unix.Major(file.Dev), unix.Minor(file.Dev)) {
		return 0
	}
	return (disk.Blocks - disk.Bfree) * uint64(disk.Bsize)
}

// preferAsVictim has the kernel kill a job's process before the runner or the
// user's own, should the memory run out between two looks.
func preferAsVictim(id int) {
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", id), []byte("500"), 0) // It may have ended.
}

// Ceiling is put before a command in a user namespace of its own. The kernel then
// refuses it twice the processes that it may have, which a runaway loop would
// reach between two looks. Root is exempt from that.
func (w *Watcher) Ceiling() []string {
	prlimit, err := exec.LookPath("/usr/bin/prlimit")
	var current unix.Rlimit
	if w == nil || err != nil || !countsByNamespace() || unix.Getrlimit(unix.RLIMIT_NPROC, &current) != nil {
		return nil
	}
	return []string{prlimit, fmt.Sprint("--nproc=", min(2*w.limits.Processes, current.Cur)), "--"}
}

// countsByNamespace is false before Linux 5.14, where all of a user's processes would count.
func countsByNamespace() bool {
	release, _ := os.ReadFile("/proc/sys/kernel/osrelease") // The version is then zero.
	var major, minor int
	_, _ = fmt.Sscanf(string(release), "%d.%d", &major, &minor)
	return major > 5 || major == 5 && minor >= 14
}
