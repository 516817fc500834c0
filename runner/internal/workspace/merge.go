package workspace

import (
	"context"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
)

// Merge is what git made of two commits.
type Merge struct {
	// tree has conflict markers where git gave up.
	tree  job.SHA
	Clean bool
	// Conflicts are paths, and Account is git's words on them.
	Conflicts []string
	Account   string
}

func (m *mirror) merge(ctx context.Context, ours, theirs job.SHA) (Merge, error) {
	out, clean, err := m.git.test(ctx, "merge-tree", "--write-tree", "--name-only", "-z", string(ours), string(theirs))
	if err != nil {
		return Merge{}, err
	}
	result, remarks, _ := strings.Cut(out, "\x00\x00")
	tree, paths, _ := strings.Cut(result, "\x00")
	merge := Merge{tree: job.SHA(tree), Clean: clean, Conflicts: records(paths)}
	for _, remark := range records(remarks) {
		if strings.HasPrefix(remark, "CONFLICT (") && strings.HasSuffix(remark, "\n") {
			merge.Account += remark
		}
	}
	return merge, nil
}

// MergeBase merges Base into Head, before Checkout. A clean merge becomes Head.
// Any other is left in the files, for Commit to conclude.
func (t *Tree) MergeBase(ctx context.Context, message string) (Merge, error) {
	merge, needed, err := t.mergeWithBase(ctx)
	if err != nil || !needed {
		return Merge{Clean: true}, err
	}
	t.state.Parents, t.state.Reproducible = append(t.state.Parents, t.state.Base), merge.tree
	if merge.Clean {
		err = t.advance(ctx, merge.tree, message)
	}
	return merge, err
}

// Markers returns the places, as path:line, where Head has a conflict marker
// that neither side of its merge has.
func (t *Tree) Markers(ctx context.Context) ([]string, error) {
	var markers []string
	for i, parent := range t.state.Parents {
		out, err := t.mirror().git.run(ctx, "diff-tree", "-r", "--check", string(parent), string(t.state.Head))
		if err != nil && exitStatus(err) != 2 { // 2 says that it has found something
			return nil, err
		}
		var found []string
		for line := range strings.Lines(out) {
			if place, ok := strings.CutSuffix(line, ": leftover conflict marker\n"); ok && (i == 0 || slices.Contains(markers, place)) {
				found = append(found, place)
			}
		}
		markers = found
	}
	return markers, nil
}
