package layer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/drover/drover/runner/internal/folder"
)

// The names in a layer's folder.
const (
	// filesDir is the copy, or the overlay's mount point.
	filesDir = "files"
	// An overlay reads through lowerLink, writes to upperDir, and needs workDir for itself.
	lowerLink = "lower"
	upperDir  = "upper"
	workDir   = "work"
	// nextDir is the generation that is being made.
	nextDir = "next"
)

// Layer is the shared caches as they were when it was opened, with its own
// changes. It ends with Discard or Publish.
type Layer struct {
	shared *Shared
	dir    string
	// lower is the generation that an overlay stands on. A copy needs none.
	lower   string
	overlay *overlay
	// copiedSize is what a copy took before anything was written to it.
	copiedSize uint64
	OpenedAt   time.Time
	// WhyCopied is the reason that an overlay was wanted and could not be had.
	WhyCopied error
}

// Open makes a layer in dir, which must be on the same disk. The command bwrap
// starts bubblewrap, to mount an overlay. Without one, the layer is a copy.
func (s *Shared) Open(ctx context.Context, dir string, bwrap []string) (*Layer, error) {
	if err := errors.Join(folder.Remove(dir), os.Mkdir(dir, 0o700)); err != nil {
		return nil, err
	}
	l := &Layer{shared: s, dir: dir, OpenedAt: time.Now()}
	lower, err := s.acquire()
	if err != nil {
		return nil, err
	}
	if bwrap != nil {
		l.overlay, l.WhyCopied = mount(ctx, dir, lower, bwrap)
	}
	if l.overlay != nil {
		l.lower = lower
		return l, nil
	}
	err = errors.Join(os.RemoveAll(l.path(filesDir)), folder.Copy(ctx, lower, l.path(filesDir)), s.release(lower))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("copy the caches: %w", err), folder.Remove(dir))
	}
	l.copiedSize = folder.Size(l.path(filesDir))
	return l, nil
}

func (l *Layer) path(name string) string { return filepath.Join(l.dir, name) }

// Namespace is where the layer is mounted.
func (l *Layer) Namespace() Namespace {
	if l.overlay == nil {
		return Namespace{}
	}
	return l.overlay.namespace
}

// Dir is where the runner finds the layer's files.
func (l *Layer) Dir() string { return l.Namespace().root() + l.path(filesDir) }

// Growth is the room that has been taken since the layer was opened.
func (l *Layer) Growth() uint64 {
	if l.overlay != nil {
		return folder.Size(l.path(upperDir))
	}
	return max(folder.Size(l.path(filesDir)), l.copiedSize) - l.copiedSize
}

// Discard ends the layer, and drops its changes.
func (l *Layer) Discard() error {
	if l.overlay == nil {
		return folder.Remove(l.dir)
	}
	l.overlay.unmount()
	return errors.Join(l.shared.release(l.lower), folder.Remove(l.dir))
}

const (
	// smallChange is the size below which a change to the caches is shared only when that is quick.
	//
	//drover:limit runner bytes
	smallChange = 1_000_000
	// smallCopy is the size below which a copy is quick to make again.
	smallCopy = 100_000_000
)

// IsWorthPublishing is false for a small change that would cost a pass over all
// of the caches. Some tools write a few bytes there each time they run.
func (l *Layer) IsWorthPublishing() bool {
	if l.overlay == nil {
		return l.copiedSize < smallCopy || l.Growth() >= smallChange
	}
	return l.shared.hasOneReader(l.lower) || l.Growth() >= smallChange
}

// Publish ends the layer, and makes its files the shared caches. Every child that
// used it must have ended.
func (l *Layer) Publish(ctx context.Context) error {
	if l.overlay == nil {
		return errors.Join(l.publishCopy(), l.Discard())
	}
	return errors.Join(l.publishOverlay(ctx), l.Discard())
}

func (l *Layer) publishCopy() error {
	replaced, err := l.shared.acquire()
	if err != nil {
		return err
	}
	return errors.Join(l.shared.add(l.path(filesDir)), l.shared.release(replaced))
}

func (l *Layer) publishOverlay(ctx context.Context) error {
	l.overlay.unmount()
	next := l.path(nextDir)
	apply := func() error { return applyChanges(l.path(upperDir), next) }
	done, err := l.shared.amend(l.lower, next, apply)
	if done {
		return err
	}
	// Generations can share their files by hard links, because none is ever written in place.
	if err := folder.Link(ctx, l.lower, next); err != nil {
		return err
	}
	if err := apply(); err != nil {
		return err
	}
	return l.shared.add(next)
}
