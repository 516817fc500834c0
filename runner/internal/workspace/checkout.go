package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/folder"
)

// indexDir holds the private indexes, out of the children's reach.
const indexDir = "indexes"

func (t *Tree) index() string { return t.path(indexDir, "work") }

// Checkout writes the files: those of Head, or of a merge that is under way. The
// notes say what it had to do without.
func (t *Tree) Checkout(ctx context.Context, remote Remote) (notes []string, err error) {
	if err := t.cloneAfresh(ctx); err != nil {
		return nil, err
	}
	return t.switchToWork(ctx, remote)
}

func (t *Tree) switchToWork(ctx context.Context, remote Remote) (notes []string, err error) {
	if err := t.switchTo(ctx, t.state.Head); err != nil {
		return nil, err
	}
	if err := t.writeUnsettledMerge(ctx); err != nil {
		return nil, err
	}
	return t.completeCheckout(ctx, remote)
}

func (t *Tree) completeCheckout(ctx context.Context, remote Remote) (notes []string, err error) {
	submodules, err := t.checkOutSubmodules(ctx, remote)
	if err != nil {
		return nil, err
	}
	attributes, err := newGit(t.Dir()).run(ctx, "ls-files", "--", ":(glob)**/.gitattributes")
	if err != nil {
		return nil, err
	}
	var largeFiles []string
	if attributes != "" {
		largeFiles, err = t.checkOutLargeFiles(ctx, remote)
	}
	if err != nil {
		return nil, err
	}
	keepsNames := runtime.GOOS == "linux" && !exists(filepath.Join(t.Dir(), ".GIT"))
	t.verbatim = attributes == "" && t.state.Submodules == nil && keepsNames
	if err := copyIndex(filepath.Join(t.Dir(), ".git", "index"), t.index()); err != nil {
		return nil, err
	}
	return append(submodules, largeFiles...), t.store()
}

func (t *Tree) cloneAfresh(ctx context.Context) error {
	if err := folder.Remove(t.Dir()); err != nil { // an earlier try may have left half of it
		return err
	}
	return t.clone(ctx, t.Dir())
}

// clone makes a repository in dir that has no files yet.
func (t *Tree) clone(ctx context.Context, dir string) error {
	a := t.state.Assignment
	if err := newGit(t.path()).with("GIT_ALLOW_PROTOCOL=file").do(ctx, "clone", "--quiet", "--shared", "--no-checkout",
		"--config=user.name="+a.Committer.Name, "--config=user.email="+a.Committer.Email, "--", t.mirror().dir, dir); err != nil {
		return err
	}
	return newGit(dir).do(ctx, "config", "--", "remote.origin.url", a.Repo.CloneURL)
}

// switchTo makes the clone what a person would have after switching to the branch,
// had the commit been pushed to it.
func (t *Tree) switchTo(ctx context.Context, commit job.SHA) error {
	order := t.state.Assignment.Order
	g := newGit(t.Dir()).configured(setting{"checkout.workers", "0"}) // one for each core
	// Another job may have fetched a newer base since this one began.
	branch := cmp.Or(order.Branch, order.Base)
	heads := map[string]job.SHA{branchRef(order.Base): t.state.Base, trackingRef(order.Base): t.state.Base}
	heads[trackingRef(branch)] = commit
	var updates strings.Builder
	for ref, commit := range heads {
		fmt.Fprintf(&updates, "update %s %s\n", ref, commit)
	}
	if err := g.reading(updates.String()).do(ctx, "update-ref", "--stdin"); err != nil {
		return err
	}
	return g.do(ctx, "checkout", "--quiet", "--force", "--track", "-B", branch, trackingRef(branch), "--")
}

func trackingRef(branch string) string { return "refs/remotes/origin/" + branch }

func (t *Tree) hasUnsettledMerge() bool {
	return len(t.state.Parents) > 1 && t.state.Head == t.state.Parents[0]
}

func (t *Tree) writeUnsettledMerge(ctx context.Context) error {
	if !t.hasUnsettledMerge() {
		return nil
	}
	if err := newGit(t.Dir()).do(ctx, "read-tree", "--reset", "-u", string(t.state.Reproducible)); err != nil {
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
