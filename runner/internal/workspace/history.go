package workspace

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/sandbox"
)

// History is what a coder has committed in its worktree.
type History struct {
	// Messages are those of its new commits, oldest first.
	Messages []string
	// Reworded has its new messages for commits that were on the branch already.
	Reworded map[job.SHA]string
	// Merged is the commit of the base that it has merged or rebased onto, if the branch lacks that.
	Merged job.SHA
}

// tip is a commit that one of the worktree's refs points at.
type tip struct {
	ref    string
	commit job.SHA
}

const stashRef = "refs/stash"

// History reads the commits that lead to the worktree's HEAD.
func (t *Tree) History(ctx context.Context) (History, error) {
	tips, err := t.importTips(ctx)
	at := slices.IndexFunc(tips, func(c tip) bool { return c.ref == "HEAD" })
	if err != nil || at < 0 {
		return History{}, err
	}
	history, err := t.historyOf(ctx, tips[at].commit)
	if err != nil {
		return History{}, err
	}
	history.Merged, err = t.newerBaseIn(ctx, tips[at].commit)
	return history, err
}

// newerBaseIn returns the newest commit of the base that head has and Start lacks, if there is one.
func (t *Tree) newerBaseIn(ctx context.Context, head job.SHA) (job.SHA, error) {
	if t.Start() == t.state.Base {
		return "", nil
	}
	out, related, err := t.mirror().git.test(ctx, "merge-base", string(head), string(t.state.Base))
	if err != nil || !related {
		return "", err
	}
	shared := job.SHA(strings.TrimSpace(out))
	had, err := t.mirror().isAncestor(ctx, shared, t.Start())
	if err != nil || had {
		return "", err
	}
	return shared, nil
}

// FollowMerge makes the job's commit a merge of what the coder has taken in of the
// base. Otherwise the base's changes would pass for the work.
func (t *Tree) FollowMerge(history History) error {
	if t.state.Assignment.Order.Kind == job.Resolve { // It merges all of the base anyway.
		return nil
	}
	parents := []job.SHA{t.Start()}
	if history.Merged != "" {
		parents = append(parents, history.Merged)
	}
	if slices.Equal(parents, t.state.Parents) {
		return nil
	}
	return t.update(func(s *state) { s.Parents = parents })
}

func (t *Tree) historyOf(ctx context.Context, head job.SHA) (History, error) {
	made, err := t.newCommits(ctx, head)
	if err != nil {
		return History{}, err
	}
	dropped, err := t.mirror().log(ctx, "--reverse", "--first-parent", "--no-merges", string(t.Start()), "^"+string(head), "^"+string(t.state.Base))
	if err != nil {
		return History{}, err
	}
	history := History{Reworded: map[job.SHA]string{}}
	for _, old := range dropped {
		// A rebase and an amendment keep the date. A reset and a new commit keep the files.
		at := slices.IndexFunc(made, func(c Commit) bool { return c.Tree == old.Tree })
		if at < 0 {
			at = slices.IndexFunc(made, func(c Commit) bool { return c.Date == old.Date && c.Author == old.Author })
		}
		if at < 0 {
			continue
		}
		if strings.TrimSpace(made[at].Message) != strings.TrimSpace(old.Message) {
			history.Reworded[old.ID] = made[at].Message
		}
		made = slices.Delete(made, at, at+1)
	}
	for _, commit := range made {
		history.Messages = append(history.Messages, commit.Message)
	}
	return history, nil
}

// newCommits lists those that lead to head and that GitHub lacks, oldest first.
func (t *Tree) newCommits(ctx context.Context, head job.SHA) ([]Commit, error) {
	return t.mirror().log(ctx, "--reverse", "--topo-order", "--no-merges", string(head), "--not", string(t.Start()), string(t.state.Base), "--branches", "--tags")
}

// importTips copies the coder's commits into the mirror, and returns the refs
// that have moved. A repository that cannot be read has none: the files still count.
func (t *Tree) importTips(ctx context.Context) ([]tip, error) {
	pack, err := os.Create(t.path(indexDir, "pack"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = pack.Close() }()
	tips, err := t.packTips(ctx, pack)
	if err != nil {
		t.log.Warn("could not read the coder's commits", "error", err)
		return nil, context.Cause(ctx)
	}
	if tips == nil {
		return nil, nil
	}
	_, err = pack.Seek(0, io.SeekStart)
	return tips, errors.Join(err, t.mirror().git.readingFrom(pack).do(ctx, "unpack-objects", "-q"))
}

// packTips is the only git that opens the worktree's .git after a child has run.
// Its commands run no hook or filter, and it is confined with less than a coder has.
func (t *Tree) packTips(ctx context.Context, pack io.Writer) ([]tip, error) {
	g := newGit(t.Dir()).with("GIT_DIR="+filepath.Join(t.Dir(), ".git"), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_NO_REPLACE_OBJECTS=1")
	if box := t.workspace.sandbox; box.Enabled() {
		g.start = box.Starter(sandbox.View{Program: "git", Read: []string{t.Dir(), filepath.Join(t.mirror().dir, "objects")}})
	}
	listing, err := g.run(ctx, "show-ref", "--head")
	if err != nil {
		return nil, err
	}
	var tips []tip
	for line := range strings.Lines(listing) {
		name, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
		commit := job.SHA(name)
		switch {
		case commit == t.Start() || commit == t.state.Base:
		case ref == "HEAD", strings.HasPrefix(ref, branchRef("")):
			tips = append(tips, tip{ref, commit})
		case ref == stashRef:
			entries, err := g.run(ctx, "rev-list", "--walk-reflogs", stashRef)
			if err != nil {
				return nil, err
			}
			for entry := range strings.FieldsSeq(entries) {
				tips = append(tips, tip{ref, job.SHA(entry)})
			}
		}
	}
	if tips == nil {
		return nil, nil
	}
	revisions := []string{"^" + string(t.Start()), "^" + string(t.state.Base)}
	for _, tip := range tips {
		revisions = append(revisions, string(tip.commit))
	}
	return tips, g.reading(strings.Join(revisions, "\n")+"\n").stream(ctx, pack, "pack-objects", "--quiet", "--revs", "--local", "--stdout")
}
