package workspace

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/app/job"
)

// BeginEditing marks the start of a coder's turn. What setup or the formatter has
// left lying about until now is committed only if it changes again.
func (t *Tree) BeginEditing(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.state.Edited {
		t.hideToolState()
	}
	// Looking would read every file, since all are as young as the index.
	isClean := t.verbatim && t.unused.Load() && t.state.Resumed == ""
	if !isClean {
		if err := t.noteLitter(ctx); err != nil {
			return err
		}
	}
	t.unused.Store(false) // A checkpoint may begin just before the coder does.
	t.state.Editing = true
	t.state.Edited = true
	return t.store()
}

func (t *Tree) noteLitter(ctx context.Context) error {
	var listing errgroup.Group
	if !t.state.Edited {
		listing.Go(func() (err error) {
			t.state.Unowned, err = t.ignored(ctx)
			return err
		})
	}
	changes, err := t.changes(ctx, t.collector(t.index()))
	if err := cmp.Or(listing.Wait(), err); err != nil {
		return err
	}
	t.state.Litter = map[string]fingerprint{}
	for _, c := range changes {
		t.state.Litter[c.path] = t.fingerprint(c)
	}
	return nil
}

// Collect takes in what has changed since BeginEditing, and reports whether the
// files then differ from those of a commit.
func (t *Tree) Collect(ctx context.Context, from job.SHA) (differs bool, err error) {
	return t.collect(ctx, from, added, edited, deleted, nested)
}

// CollectEdits is Collect without new files, which for a formatter are caches.
func (t *Tree) CollectEdits(ctx context.Context, from job.SHA) (differs bool, err error) {
	return t.collect(ctx, from, edited, deleted)
}

func (t *Tree) collect(ctx context.Context, from job.SHA, kinds ...changeKind) (bool, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	staged, err := t.stage(ctx, t.collector(t.index()), kinds...)
	if err != nil {
		return false, err
	}
	if staged.leftOut != "" {
		return false, unpublishable(staged.leftOut)
	}
	other, err := t.mirror().treeOf(ctx, from)
	return staged.tree != other, err
}

func unpublishable(reason string) *job.Failure {
	return &job.Failure{Class: job.Unpublishable, Reason: reason}
}

// staged is a git tree of the files.
type staged struct {
	tree job.SHA
	// leftOut says why some of the work cannot be in it.
	leftOut string
}

func (t *Tree) stage(ctx context.Context, collector git, kinds ...changeKind) (s staged, err error) {
	changes, err := t.changes(ctx, collector)
	if err != nil {
		return s, err
	}
	var remove, add []string
	for _, c := range changes {
		switch {
		case !slices.Contains(kinds, c.kind) || t.isLitter(c):
		case c.kind == nested:
			s.leftOut = fmt.Sprintf("the work changes %q, a git repository of its own, whose commits cannot be pushed with this one", c.path)
		case c.kind == deleted:
			remove = append(remove, c.path)
		default:
			add = append(add, c.path)
		}
	}
	if err := updateIndex(ctx, collector, remove, "--force-remove", "--stdin"); err != nil {
		return s, err
	}
	add, unpushed, err := t.stageLargeFiles(ctx, collector, add)
	if err != nil {
		return s, err
	}
	// With --remove, a file that a running coder has just deleted is no error.
	if err := updateIndex(ctx, collector, add, "--add", "--remove", "--replace", "--stdin"); err != nil {
		return s, err
	}
	s.leftOut = cmp.Or(s.leftOut, unpushed)
	s.tree, err = collector.sha(ctx, "write-tree")
	return s, err
}

func updateIndex(ctx context.Context, collector git, entries []string, options ...string) error {
	if len(entries) == 0 {
		return nil
	}
	return collector.reading(strings.Join(entries, "\x00")+"\x00").do(ctx, append([]string{"update-index", "-z"}, options...)...)
}
