package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/drover/drover/app/job"
)

// The refs of a mirror.
const (
	// latestRef is the base that was fetched last. It keeps the next fetch small.
	latestRef = "refs/latest"
	// pinRefs hold the commits that each worktree stands on.
	pinRefs = "refs/jobs/"
	// savedRefs hold work that was never pushed.
	savedRefs = "refs/saved/"
)

// mirror is a bare repository with the objects of one GitHub repository.
type mirror struct {
	dir string
	git git
	// turn admits one writer of shared refs at a time.
	turn *semaphore.Weighted
}

func (w *Workspace) mirror(repo int64) *mirror {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.mirrors[repo] == nil {
		dir := filepath.Join(w.dir, mirrorsDir, fmt.Sprint(repo, ".git"))
		w.mirrors[repo] = &mirror{dir: dir, git: newGit(dir).with("GIT_DIR=" + dir), turn: semaphore.NewWeighted(1)}
	}
	return w.mirrors[repo]
}

// Credentials returns a fresh credential to read the job's repository.
type Credentials func(context.Context) (job.Credential, error)

// withRemote calls use on its turn, with a git that can read the repository.
func (m *mirror) withRemote(ctx context.Context, credentials Credentials, use func(remote git) error) error {
	if err := m.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer m.turn.Release(1)
	credential, err := credentials(ctx)
	if err != nil {
		return fmt.Errorf("get a credential to fetch with: %w", err)
	}
	return use(m.git.authorized(basic(credential)))
}

// fetch gets a job's base and branch, and pins them under name. The head is
// empty if the branch does not exist.
func (m *mirror) fetch(ctx context.Context, a job.Assignment, name string, credentials Credentials) (base, head job.SHA, err error) {
	baseRef, headRef := branchRef(a.Order.Base), branchRef(a.Order.Branch)
	basePin, headPin := pins(name)
	err = m.withRemote(ctx, credentials, func(remote git) error {
		if err := os.MkdirAll(m.dir, 0o700); err != nil {
			return err
		}
		if err := m.git.do(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
			return err
		}
		heads, err := listHeads(ctx, remote, a)
		if err != nil {
			return err
		}
		if heads[baseRef] == "" {
			return &job.Failure{Class: job.Infrastructure, Reason: fmt.Sprintf("%s has no branch %q to build on", a.Repo.Name, a.Order.Base)}
		}
		refspecs := []string{"+" + baseRef + ":" + latestRef, "+" + baseRef + ":" + basePin}
		resumed := heads[headRef] != ""
		if resumed {
			refspecs = append(refspecs, "+"+headRef+":"+headPin)
		}
		if err := fetchRefs(ctx, remote, a.Repo.CloneURL, refspecs...); err != nil {
			return err
		}
		if base, err = m.git.sha(ctx, "rev-parse", basePin); err == nil && resumed {
			head, err = m.git.sha(ctx, "rev-parse", headPin)
		}
		return err
	})
	return base, head, err
}

// listHeads returns where a job's base and branch are on GitHub, by ref.
func listHeads(ctx context.Context, remote git, a job.Assignment) (map[string]job.SHA, error) {
	listing, err := remote.run(ctx, "ls-remote", "--heads", "--", a.Repo.CloneURL, branchRef(a.Order.Base), branchRef(a.Order.Branch))
	heads := map[string]job.SHA{}
	for line := range strings.Lines(listing) {
		sha, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		heads[ref] = job.SHA(sha)
	}
	return heads, err
}

func fetchRefs(ctx context.Context, remote git, url string, refspecs ...string) error {
	return remote.do(ctx, append([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--", url}, refspecs...)...)
}

func (m *mirror) unpin(ctx context.Context, name string) error {
	if _, err := os.Stat(filepath.Join(m.dir, pinRefs, name)); err != nil {
		return nil // the job ended before it pinned anything
	}
	basePin, headPin := pins(name)
	return m.git.reading("delete "+basePin+"\ndelete "+headPin+"\n").do(ctx, "update-ref", "--stdin")
}

func pins(name string) (base, head string) { return pinRefs + name + "/base", pinRefs + name + "/head" }

func branchRef(branch string) string { return "refs/heads/" + branch }
