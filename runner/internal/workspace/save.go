package workspace

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
)

// Work is the files at one moment, as a commit that skips CI.
type Work struct {
	// commit is empty when there is nothing that GitHub lacks.
	commit job.SHA
	staged
	generations int
}

// generationsTrailer carries a search's count to whichever runner goes on from the commit.
const generationsTrailer = "Generations"

// Unique reports whether there is anything to lose.
func (w Work) Unique() bool { return w.commit != "" || w.leftOut != "" }

// Incomplete says why some of the work cannot be put into a commit, or is nil.
func (w Work) Incomplete() error {
	if w.leftOut == "" {
		return nil
	}
	return unpublishable(w.leftOut)
}

// Snapshot takes the work as it is, and may be called while a coder runs.
func (t *Tree) Snapshot(ctx context.Context) (w Work, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.state.Assignment.Order.Kind.Pushes() || t.state.Head == "" {
		return w, nil
	}
	start, err := t.mirror().treeOf(ctx, t.state.Parents[0])
	if err == nil && t.state.Editing {
		w.staged, err = t.stageAside(ctx)
	}
	if err == nil && (!t.state.Editing || w.tree == start) { // Edits that undo a commit do not make it worthless.
		w.tree, err = t.mirror().treeOf(ctx, t.state.Head)
	}
	if err != nil || slices.Contains([]job.SHA{start, t.state.Reproducible, t.state.Published}, w.tree) {
		return w, err
	}
	message := fmt.Sprintf("Unfinished work on issue %d [skip ci]\n", t.state.Assignment.Order.Brief.Issue)
	if w.generations = t.state.Generations; w.generations > 0 {
		message += fmt.Sprintf("\n%s: %d\n", generationsTrailer, w.generations)
	}
	w.commit, err = t.commit(ctx, Commit{Tree: w.tree, Parents: t.state.Parents, Message: message})
	return w, err
}

// stageAside uses a copy of the index, so that a file that is here only for the
// moment does not stay in the job's commit.
func (t *Tree) stageAside(ctx context.Context) (staged, error) {
	index := t.path(indexDir, "snapshot")
	if err := errors.Join(copyIndex(t.index(), index), os.RemoveAll(index+".lock")); err != nil { // a killed git leaves its lock
		return staged{}, err
	}
	return t.stage(ctx, t.collector(index), added, edited, deleted, nested)
}

// IsCheckpointed reports whether all of w has been pushed as a checkpoint.
func (t *Tree) IsCheckpointed(w Work) bool { return w.leftOut == "" && w.tree == t.state.Checkpointed }

// Checkpoint pushes w to the card's checkpoint ref, unless it is there.
func (t *Tree) Checkpoint(ctx context.Context, remote Remote, w Work) error {
	if w.commit == "" || w.tree == t.state.Checkpointed && w.generations == t.state.Counted {
		return nil
	}
	ref := t.state.Assignment.Order.CheckpointRef()
	if err := t.pushCheckpoint(ctx, remote, update{ref: ref, commit: w.commit, overwrite: true}); err != nil {
		return err
	}
	return t.update(func(s *state) { s.Checkpointed, s.Counted = w.tree, w.generations })
}

// Strand pushes w to a new stranded branch, and returns its name.
func (t *Tree) Strand(ctx context.Context, remote Remote, w Work) (string, error) {
	if t.state.Stranded != "" {
		return t.state.Stranded, nil
	}
	branch, err := t.strand(ctx, remote, w.commit)
	if err != nil {
		return "", err
	}
	return branch, t.update(func(s *state) { s.Stranded = branch })
}

// strand takes a new name for each try, because an attempt that is over may be
// unable to see whether the last one landed.
func (t *Tree) strand(ctx context.Context, remote Remote, commit job.SHA) (string, error) {
	order := t.state.Assignment.Order
	name := fmt.Sprintf("%s-%s", job.StrandedName(order.Brief.Issue, time.Now(), order.Untrusted), strings.ToLower(rand.Text()[:4]))
	return name, t.pushHistory(ctx, remote, update{ref: job.RefOf(name), commit: commit})
}

// SaveLocally keeps w in the mirror, where the job's next attempt on this runner
// finds it, and says where that is.
func (t *Tree) SaveLocally(ctx context.Context, w Work) (where string, err error) {
	ref := t.savedRef(t.state.Assignment.Attempt.Number)
	if t.state.Spare { // No attempt goes on from it.
		ref += "-" + t.name
	}
	return ref + " of " + t.mirror().dir, t.mirror().setRef(ctx, ref, cmp.Or(w.commit, t.state.Head))
}
