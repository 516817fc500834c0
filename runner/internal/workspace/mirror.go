package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/install"
	"github.com/drover/drover/runner/internal/layer"
	"github.com/drover/drover/runner/internal/network"
)

// A mirror has GitHub's branches and tags, and these refs of its own.
const (
	// pinRefs hold the commits that each worktree stands on.
	pinRefs = "refs/jobs/"
	// savedRefs hold work that could not be pushed.
	savedRefs = "refs/saved/"
)

// knownTrees is more commits than a repository's running jobs look at.
const knownTrees = 256

// mirror is a bare repository with the objects of one GitHub repository.
type mirror struct {
	dir, caches string
	// shared has the caches of each compartment.
	shared   map[Compartment]*layer.Shared
	installs *install.Store
	// warmed is when a gate last began on the base, in Unix seconds.
	warmed atomic.Int64
	git    git
	// turn admits one writer of shared refs at a time.
	turn *semaphore.Weighted
	// defaultBranch is what GitHub last called that. It is used on the turn.
	defaultBranch string
	// trees has the trees of commits, which never change.
	trees *lru.Cache[job.SHA, job.SHA]
	// users is read-locked by each worktree, and locked by pruning.
	users sync.RWMutex
}

// mirrorName is the repository's id. Jobs with private siblings have a mirror apart, with its own
// caches and installs: what they read ends up in all three, and a mirror's jobs see all of its objects.
func mirrorName(a job.Assignment) string {
	private := a.Siblings.PrivateIDs()
	if private == nil {
		return fmt.Sprint(a.Repo.ID)
	}
	return fmt.Sprintf("%d+%.8x", a.Repo.ID, sha256.Sum256(fmt.Append(nil, private)))
}

var mirrorFolder = regexp.MustCompile(`^(\d+(?:\+[0-9a-f]+)?)\.git$`)

func (w *Workspace) mirror(name string) *mirror {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.mirrors[name] == nil {
		dir := filepath.Join(w.dir, mirrorsDir, name+".git")
		caches := filepath.Join(w.dir, cachesDir, name)
		trees, _ := lru.New[job.SHA, job.SHA](knownTrees) // Only a size below one fails.
		w.mirrors[name] = &mirror{
			dir: dir, caches: caches, trees: trees,
			shared:   map[Compartment]*layer.Shared{Common: layer.NewShared(caches), Ungranted: layer.NewShared(caches + string(Ungranted))},
			installs: install.NewStore(filepath.Join(w.dir, installsDir, name)),
			git:      newGit(dir).with("GIT_DIR=" + dir), turn: semaphore.NewWeighted(1),
		}
	}
	return w.mirrors[name]
}

// use keeps pruning away until release is called.
func (m *mirror) use() (release func()) {
	m.users.RLock()
	return sync.OnceFunc(m.users.RUnlock)
}

// Remote is how one attempt reaches its repository.
type Remote struct {
	// Credential returns a fresh credential to read with.
	Credential func(context.Context) (job.Credential, error)
	// Relay is the service's git remote, which takes pushes with Token.
	Relay, Token string
	// Submodules is where those may be fetched from. The trusted base's may also be on any public host.
	Submodules network.Access
}

// reader returns g with a credential that reads the job's repository.
func (t *Tree) reader(ctx context.Context, g git, remote Remote) (git, error) {
	credential, err := remote.Credential(ctx)
	if err != nil {
		return g, fmt.Errorf("get a credential to fetch with: %w", err)
	}
	t.workspace.secrets.AddUntil(credential.Token, credential.ExpiresAt)
	return g.authorized(t.state.Assignment.Repo.CloneURL, basic(credential)), nil
}

// origin reads the job's repository on GitHub into the mirror.
type origin struct {
	git git
	url string
}

// withOrigin calls use on the mirror's turn.
func (t *Tree) withOrigin(ctx context.Context, remote Remote, use func(origin) error) error {
	m := t.mirror()
	if err := m.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer m.turn.Release(1)
	if err := m.removeTurnLocks(); err != nil {
		return err
	}
	reader, err := t.reader(ctx, m.git, remote)
	if err != nil {
		return err
	}
	return use(origin{reader, t.state.Assignment.Repo.CloneURL})
}

// removeTurnLocks frees the files that are written only on the turn. A git that
// is stopped with its job can leave one locked, which would fail every later job.
func (m *mirror) removeTurnLocks() error {
	var errs []error
	for _, name := range []string{"config.lock", "HEAD.lock", "refs/heads", "refs/tags"} {
		errs = append(errs, removeLocks(filepath.Join(m.dir, name)))
	}
	return errors.Join(errs...)
}

// listing is what GitHub says of some refs.
type listing struct {
	// heads has the commits of those that exist.
	heads map[string]job.SHA
	// defaultBranch is set if HEAD was asked for.
	defaultBranch string
}

func (o origin) list(ctx context.Context, refs ...string) (listing, error) {
	out, err := o.git.run(ctx, append([]string{"ls-remote", "--symref", "--", o.url}, refs...)...)
	found := listing{heads: map[string]job.SHA{}}
	for line := range strings.Lines(out) {
		value, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		branch, isSymbolic := strings.CutPrefix(value, "ref: "+branchRef(""))
		switch {
		case !isSymbolic:
			found.heads[ref] = job.SHA(value)
		case ref == "HEAD":
			found.defaultBranch = branch
		}
	}
	return found, err
}

// everyBranchAndTag are the refspecs that keep a mirror as a clone would find GitHub.
var everyBranchAndTag = []string{"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}

func (o origin) fetch(ctx context.Context, refspecs ...string) error {
	return o.git.do(ctx, append([]string{"fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--", o.url}, refspecs...)...)
}

// create goes by the stamp, which is written last and removed first.
func (m *mirror) create(ctx context.Context) error {
	if _, err := os.Stat(filepath.Join(m.dir, usedStamp)); err == nil {
		return m.stamp(usedStamp)
	}
	m.defaultBranch = ""
	if err := os.MkdirAll(m.dir, 0o700); err != nil {
		return err
	}
	if err := m.git.do(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return err
	}
	return m.stamp(usedStamp)
}

// learnDefaultBranch has the mirror's HEAD follow GitHub's.
func (m *mirror) learnDefaultBranch(ctx context.Context, o origin) error {
	listed, err := o.list(ctx, "HEAD")
	if err != nil || listed.defaultBranch == "" || listed.defaultBranch == m.defaultBranch {
		return err
	}
	if err := m.git.do(ctx, "symbolic-ref", "HEAD", branchRef(listed.defaultBranch)); err != nil {
		return err
	}
	m.defaultBranch = listed.defaultBranch
	return nil
}

// refs returns the refs below the prefixes, with their commits.
func (m *mirror) refs(ctx context.Context, prefixes ...string) (map[string]job.SHA, error) {
	listing, err := m.git.run(ctx, append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, prefixes...)...)
	refs := map[string]job.SHA{}
	for line := range strings.Lines(listing) {
		sha, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[ref] = job.SHA(sha)
	}
	return refs, err
}

// setRef finishes even after ctx has ended, since a stopped git could leave the ref locked.
func (m *mirror) setRef(ctx context.Context, ref string, commit job.SHA) error {
	return m.git.do(context.WithoutCancel(ctx), "update-ref", ref, string(commit))
}

// deleteRefs finishes even after ctx has ended, as setRef does.
func (m *mirror) deleteRefs(ctx context.Context, prefix string) error {
	ctx = context.WithoutCancel(ctx)
	if _, err := os.Stat(filepath.Join(m.dir, "refs")); err != nil {
		return nil // the job ended before there was a mirror
	}
	commands, err := m.git.run(ctx, "for-each-ref", "--format=delete %(refname)", prefix)
	if err != nil || commands == "" {
		return err
	}
	return m.git.reading(commands).configured(setting{"core.packedRefsTimeout", "30000"}).do(ctx, "update-ref", "--stdin")
}

func (m *mirror) isAncestor(ctx context.Context, ancestor, of job.SHA) (bool, error) {
	_, yes, err := m.git.test(ctx, "merge-base", "--is-ancestor", string(ancestor), string(of))
	return yes, err
}

func (m *mirror) treeOf(ctx context.Context, commit job.SHA) (job.SHA, error) {
	if tree, known := m.trees.Get(commit); known {
		return tree, nil
	}
	tree, err := m.git.sha(ctx, "rev-parse", string(commit)+"^{tree}")
	if err == nil && objectName.MatchString(string(commit)) {
		m.trees.Add(commit, tree)
	}
	return tree, err
}

func branchRef(branch string) string { return "refs/heads/" + branch }
