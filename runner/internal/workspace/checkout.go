package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/app/job"
)

// indexDir holds the private indexes, out of the children's reach.
const indexDir = "indexes"

func (t *Tree) index() string { return t.path(indexDir, "work") }

// Checkout writes the files: those of Head, or of a merge that is under way. The
// notes say what it had to do without.
func (t *Tree) Checkout(ctx context.Context, remote Remote) (notes []string, err error) {
	if err := t.initRepository(ctx); err != nil {
		return nil, err
	}
	submodules, err := t.checkOutSubmodules(ctx, remote)
	if err != nil {
		return nil, err
	}
	largeFiles, err := t.checkOutLargeFiles(ctx, remote)
	if err != nil {
		return nil, err
	}
	if err := copyIndex(filepath.Join(t.Dir(), ".git", "index"), t.index()); err != nil {
		return nil, err
	}
	return append(submodules, largeFiles...), t.store()
}

func (t *Tree) initRepository(ctx context.Context) error {
	a := t.state.Assignment
	if err := removeAll(t.Dir()); err != nil { // an earlier try may have left half of it
		return err
	}
	if err := newGit(t.path()).do(ctx, "init", "--quiet", "--template=", "--initial-branch="+cmp.Or(a.Order.Branch, a.Order.Base), t.Dir()); err != nil {
		return err
	}
	alternates := filepath.Join(t.Dir(), ".git", "objects", "info", "alternates")
	if err := os.WriteFile(alternates, []byte(filepath.Join(t.mirror().dir, "objects")+"\n"), 0o644); err != nil {
		return err
	}
	g := newGit(t.Dir())
	var steps errgroup.Group
	steps.Go(func() error {
		return cmp.Or(
			g.do(ctx, "config", "--", "user.name", a.Committer.Name),
			g.do(ctx, "config", "--", "user.email", a.Committer.Email),
			g.do(ctx, "update-ref", "refs/remotes/origin/"+a.Order.Base, string(t.state.Base)),
		)
	})
	steps.Go(func() error { return t.writeFiles(ctx, g.configured(setting{"checkout.workers", "0"})) }) // one for each core
	return steps.Wait()
}

func (t *Tree) writeFiles(ctx context.Context, g git) error {
	if err := g.do(ctx, "reset", "--quiet", "--hard", string(t.state.Head)); err != nil {
		return err
	}
	if unsettled := len(t.state.Parents) > 1 && t.state.Head == t.state.Parents[0]; !unsettled {
		return nil
	}
	if err := g.do(ctx, "read-tree", "--reset", "-u", string(t.state.Reproducible)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(t.Dir(), ".git", "MERGE_HEAD"), []byte(t.state.Base+"\n"), 0o644)
}

// copyIndex keeps the index's time, by which git knows the entries that are too
// young to be trusted without reading their files.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	index, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, index, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, time.Time{}, info.ModTime())
}

// commit makes a commit of tree on the job's parents, by the App's bot.
func (t *Tree) commit(ctx context.Context, tree job.SHA, message string) (job.SHA, error) {
	bot := t.state.Assignment.Committer
	args := []string{"commit-tree", string(tree)}
	for _, parent := range t.state.Parents {
		args = append(args, "-p", string(parent))
	}
	return t.mirror().git.
		with("GIT_AUTHOR_NAME="+bot.Name, "GIT_AUTHOR_EMAIL="+bot.Email, "GIT_COMMITTER_NAME="+bot.Name, "GIT_COMMITTER_EMAIL="+bot.Email).
		reading(message).sha(ctx, args...)
}
