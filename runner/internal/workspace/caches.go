package workspace

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/drover/drover/runner/internal/folder"
	"github.com/drover/drover/runner/internal/sandbox"
)

// layerDir holds a worktree's private layer over its repository's caches.
const layerDir = "caches"

// LayerDir has all that the worktree's commands have written to the caches.
func (t *Tree) LayerDir() string { return t.path(layerDir) }

// Compartment says which of a mirror's shared caches a job has. It ends their folder's name.
type Compartment string

// The compartments.
const (
	Common Compartment = ""
	// Ungranted is for the jobs that must not find what a grant has fetched.
	Ungranted Compartment = "-ungranted"
)

func (m *mirror) removeCaches() error {
	return errors.Join(folder.Remove(m.caches), folder.Remove(m.caches+string(Ungranted)))
}

// OpenCaches returns the view with the worktree's caches. Unless they are open,
// they start as the compartment's are now. What children write there goes with the worktree.
func (t *Tree) OpenCaches(ctx context.Context, view sandbox.View, in Compartment) (sandbox.View, error) {
	box := t.workspace.sandbox
	if !box.Enabled() { // Tools use the user's own.
		return view, nil
	}
	if t.caches.Load() == nil {
		if err := t.openLayer(ctx, in, box.Mounter(view)); err != nil {
			return view, fmt.Errorf("open the caches: %w", err)
		}
	}
	caches := t.caches.Load()
	view.Caches = caches.Dir()
	view.CachesIn = caches.Namespace()
	return view, nil
}

func (t *Tree) openLayer(ctx context.Context, in Compartment, bwrap []string) error {
	caches, err := t.mirror().shared[in].Open(ctx, t.path(layerDir), bwrap)
	if err != nil {
		return err
	}
	if caches.WhyCopied != nil {
		t.workspace.warnOfCopies.Do(func() {
			t.log.Warn("each worktree gets a copy of the caches, which is slower than an overlay", "why", caches.WhyCopied)
		})
	}
	t.caches.Store(caches)
	return nil
}

// HasCachesFromBefore reports whether the worktree's caches may lack what was shared by then.
func (t *Tree) HasCachesFromBefore(when time.Time) bool {
	caches := t.caches.Load()
	return caches != nil && caches.OpenedAt.Before(when)
}

// PublishCaches shares what has been written to the caches with all later jobs,
// and closes them, if that is worth its cost. Only children on the trusted base may have used them.
func (t *Tree) PublishCaches(ctx context.Context) {
	caches := t.caches.Load()
	if caches == nil || !caches.IsWorthPublishing() {
		return
	}
	t.caches.Store(nil)
	if err := caches.Publish(ctx); err != nil && ctx.Err() == nil {
		t.log.Warn("could not share the caches with later jobs", "error", err)
	}
}

// DiscardCaches closes the caches, and drops what children have written there.
func (t *Tree) DiscardCaches() {
	var err error
	if caches := t.caches.Swap(nil); caches != nil {
		err = caches.Discard()
	}
	if err := errors.Join(err, folder.Remove(t.path(layerDir))); err != nil { // A killed runner leaves one too.
		t.log.Warn("could not remove a worktree's caches", "error", err)
	}
}

// CachesGrowth is how many bytes children have added to the worktree's caches.
func (t *Tree) CachesGrowth() uint64 {
	if caches := t.caches.Load(); caches != nil {
		return caches.Growth()
	}
	return 0
}

// warmEvery is the least time between two runs of the gate on the base for the sake of the caches alone.
//
//drover:limit runner
const warmEvery = 24 * time.Hour

// NoteWarming notes that a gate is about to run on the base.
func (t *Tree) NoteWarming() { t.mirror().warmed.Store(time.Now().Unix()) }

// BeginWarming reports whether it is time for that again. It says so to one job alone.
func (t *Tree) BeginWarming() bool {
	warmed := &t.mirror().warmed
	last := warmed.Load()
	return time.Since(time.Unix(last, 0)) > warmEvery && warmed.CompareAndSwap(last, time.Now().Unix())
}

// Size is the room that the worktree and its caches take.
func (t *Tree) Size() uint64 { return folder.Size(t.Dir()) + t.CachesGrowth() }
