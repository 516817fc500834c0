package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/drover/drover/runner/internal/folder"
)

const (
	// abandonedAfter is how long a mirror is kept without a job, with its caches and installs.
	//
	//drover:limit runner
	abandonedAfter = 30 * 24 * time.Hour
	// collectEvery is the time between two collections of a mirror's garbage.
	//
	//drover:limit runner
	collectEvery = 24 * time.Hour

	// The times of these files in a mirror say when it last had a job, and last
	// had its garbage collected.
	usedStamp, collectedStamp = "drover-used", "drover-collected"
)

// FreeBytes is the room that is left on the workspace's disk.
func (w *Workspace) FreeBytes() (uint64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(w.dir, &disk)
	return disk.Bavail * uint64(disk.Bsize), err
}

// Prune collects the garbage of the mirrors that no job is using. One that has
// long been unused goes altogether, with its repository's caches, as does any
// when the disk is short of room. Saved and kept work always stays.
func (w *Workspace) Prune(ctx context.Context, shortOfRoom bool) error {
	entries, err := os.ReadDir(filepath.Join(w.dir, mirrorsDir))
	for _, entry := range entries {
		match := mirrorFolder.FindStringSubmatch(entry.Name())
		if match == nil {
			continue
		}
		if m := w.mirror(match[1]); m.users.TryLock() {
			err = errors.Join(err, w.prune(ctx, m, shortOfRoom || m.age(usedStamp) > abandonedAfter))
			m.users.Unlock()
		}
	}
	return errors.Join(err, w.pruneLeftOut(shortOfRoom))
}

func (w *Workspace) prune(ctx context.Context, m *mirror, evict bool) error {
	if !evict && m.age(collectedStamp) < collectEvery {
		return nil
	}
	holdsWork, err := w.dropStalePins(ctx, m)
	if err != nil {
		return err
	}
	if evict {
		if err := errors.Join(m.removeCaches(), m.installs.Clear(ctx), folder.Remove(filepath.Join(m.dir, "lfs"))); err != nil {
			return err
		}
		if !holdsWork {
			w.log.Info("removing a mirror", "dir", m.dir)
			return errors.Join(folder.Remove(filepath.Join(m.dir, usedStamp)), folder.Remove(m.dir))
		}
	}
	collector := m.git
	collector.timeout = remoteTimeout
	// The delay spares what only the index of a recently kept worktree names.
	return errors.Join(collector.do(ctx, "gc", "--quiet", "--prune=3.days.ago"), m.stamp(collectedStamp))
}

// dropStalePins frees the commits of worktrees that a person has deleted.
func (w *Workspace) dropStalePins(ctx context.Context, m *mirror) (holdsWork bool, err error) {
	refs, err := m.refs(ctx, pinRefs, savedRefs)
	for ref := range refs {
		pin, isPin := strings.CutPrefix(ref, pinRefs)
		if tree := filepath.Dir(pin); !isPin || exists(filepath.Join(w.dir, jobsDir, tree)) || exists(filepath.Join(w.dir, keptDir, tree)) {
			holdsWork = true
		} else {
			err = errors.Join(err, m.git.do(ctx, "update-ref", "-d", ref))
		}
	}
	return holdsWork, err
}

func (m *mirror) stamp(name string) error {
	return os.WriteFile(filepath.Join(m.dir, name), []byte(time.Now().UTC().Format(time.RFC3339)+"\n"), 0o600)
}

// age is that of a stamp, or of the mirror while it has none.
func (m *mirror) age(stamp string) time.Duration {
	for _, name := range []string{stamp, "HEAD"} {
		if info, err := os.Stat(filepath.Join(m.dir, name)); err == nil {
			return time.Since(info.ModTime())
		}
	}
	return 0
}
