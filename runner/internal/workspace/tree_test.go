package workspace

import (
	"log/slog"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/sandbox"
)

// The runner's git is confined only in a worktree that has been used.
func TestAnyChildMakesAWorktreeUsed(t *testing.T) {
	dir := t.TempDir()
	log := slog.New(slog.DiscardHandler)
	box := sandbox.New(dir, nil)
	w, err := Open(dir, box, nil, log)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.Close() })
	tree, err := w.newTree(job.Assignment{}, log)
	if err != nil {
		t.Fatal(err)
	}
	view := tree.View().Plus([]string{t.TempDir()}, nil).WithoutCaches()
	if !tree.unused.Load() {
		t.Error("a new worktree counts as used")
	}
	if err := box.Starter(view).Run(t.Context(), process.Command{Args: []string{"true"}}); err != nil {
		t.Fatal(err)
	}
	if tree.unused.Load() {
		t.Error("a worktree counts as unused after a child")
	}
}
