package workspace

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover/drover/runner/internal/network"
)

// checkOutSubmodules fetches those that are public, or that the job's credential
// reads. Each gets a private index, by which changes in it are noticed.
func (t *Tree) checkOutSubmodules(ctx context.Context, remote Remote) (notes []string, err error) {
	t.state.Submodules = nil
	if _, err := os.Lstat(filepath.Join(t.Dir(), ".gitmodules")); err != nil {
		return nil, nil
	}
	entries, err := newGit(t.Dir()).run(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return nil, err
	}
	cloneURL := t.state.Assignment.Repo.CloneURL
	reader, err := t.reader(ctx, newGit(t.Dir()).with("GIT_LITERAL_PATHSPECS=1").configured(overHTTP(cloneURL)...), remote)
	if err != nil {
		return nil, err
	}
	reader, disconnect, err := t.throughProxy(ctx, reader, remote.Submodules)
	if err != nil {
		return nil, err
	}
	defer disconnect()
	for _, entry := range records(entries) {
		mode, path, _ := strings.Cut(entry, "\t")
		if !strings.HasPrefix(mode, "160000") {
			continue
		}
		t.state.Submodules = append(t.state.Submodules, path)
		if err := reader.do(ctx, "submodule", "update", "--init", "--checkout", "--recursive", "--depth=1", "--", path); err != nil {
			t.log.Warn("could not check out a submodule", "path", path, "error", err)
			notes = append(notes, fmt.Sprintf("The submodule %q could not be read, so the work was done without it. A private one is read only as one of the policy's `siblings`.", path))
		}
		if _, err := os.Stat(filepath.Join(t.Dir(), path, ".git")); err != nil {
			continue
		}
		if gitDir, err := newGit(filepath.Join(t.Dir(), path)).run(ctx, "rev-parse", "--absolute-git-dir"); err == nil {
			// Without an index, every file in there counts as new, and is litter.
			_ = copyIndex(filepath.Join(strings.TrimSuffix(gitDir, "\n"), "index"), t.submoduleIndex(len(t.state.Submodules)-1))
		}
	}
	return notes, context.Cause(ctx)
}

// throughProxy holds g to a job's hosts. It runs outside the sandbox, where an
// address in .gitmodules could otherwise lead it anywhere.
func (t *Tree) throughProxy(ctx context.Context, g git, access network.Access) (_ git, disconnect func(), err error) {
	if access.Open {
		return g, func() {}, nil
	}
	trusted, err := t.TrustedCommit(ctx)
	if err != nil {
		return g, nil, err
	}
	access.AnyPublic = trusted != "" && newGit(t.Dir()).do(ctx, "diff", "--quiet", "--cached", string(trusted), "--", ".gitmodules") == nil
	way, err := access.Connect(nil)
	if err != nil {
		return g, nil, err
	}
	proxy := setting{"http.proxy", fmt.Sprint("http://127.0.0.1:", way.Port)}
	return g.configured(proxy).with("no_proxy=", "NO_PROXY="), way.Close, nil
}

// overHTTP turns SSH addresses on the same GitHub into HTTP ones.
func overHTTP(cloneURL string) []setting {
	u, err := url.Parse(cloneURL)
	if err != nil {
		return nil
	}
	key := "url." + site(cloneURL) + ".insteadOf"
	return []setting{{key, "git@" + u.Hostname() + ":"}, {key, "ssh://git@" + u.Hostname() + "/"}}
}

func (t *Tree) submoduleIndex(number int) string {
	return t.path(indexDir, fmt.Sprint("submodule-", number))
}

// withSubmoduleChanges adds the submodules with edits that were never committed
// there, which would otherwise be dropped without a word.
func (t *Tree) withSubmoduleChanges(ctx context.Context, collector git, changes []change) ([]change, error) {
	for i, path := range t.state.Submodules {
		dir := filepath.Join(t.Dir(), path)
		if resolved, _ := filepath.EvalSymlinks(dir); resolved != dir || slices.ContainsFunc(changes, func(c change) bool { return c.path == path }) {
			continue
		}
		inside := collector.with("GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+t.submoduleIndex(i))
		inside.dir = dir
		listing, err := inside.run(ctx, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
		if err != nil {
			return nil, err
		}
		if edits := slices.DeleteFunc(records(listing), isToolState); len(edits) > 0 {
			changes = append(changes, change{path: path, kind: nested, inside: strings.Join(edits, "\n")})
		}
	}
	return changes, nil
}
