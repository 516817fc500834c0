package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/layer"
	"github.com/drover/drover/runner/internal/sandbox"
)

// Tree is the worktree of one attempt. It ends with Remove, Keep or Leave.
type Tree struct {
	workspace *Workspace
	name      string
	log       *slog.Logger
	release   func()
	// caches is nil until OpenCaches. The job's limits read it at any time.
	caches atomic.Pointer[layer.Layer]
	// unused says that no child has been in the worktree, and that no coder is about to be.
	unused atomic.Bool
	// verbatim says that Checkout wrote exactly the index's files, as git does unless attributes or the disk interfere.
	verbatim bool
	// deferred end what runs in the worktree.
	deferred []func()

	// mu lets a checkpoint be taken while the job goes on.
	mu    sync.Mutex
	state state
}

// state is kept beside the worktree, so that a runner that starts after a crash
// can carry on, and tell work from litter.
type state struct {
	Assignment job.Assignment `json:"assignment"`
	Base       job.SHA        `json:"base"`
	// Remote is the branch's head on GitHub, empty while there is no branch.
	Remote job.SHA `json:"remote"`
	// Parents are those of the job's one commit: where it starts, and for a merge the base.
	Parents []job.SHA `json:"parents"`
	// Head is the job's commit, or where it starts while it has none.
	Head job.SHA `json:"head"`
	// Reworded replaces the first of Parents once the branch's commits have new messages.
	Reworded job.SHA `json:"reworded,omitempty"`
	// Earlier is the commit with an earlier attempt's work, and Resumed its files
	// as they go on top of Parents.
	Earlier    job.SHA  `json:"earlier,omitempty"`
	Resumed    job.SHA  `json:"resumed,omitempty"`
	Submodules []string `json:"submodules,omitempty"`
	// Spare says that the job has another worktree as its own.
	Spare bool `json:"spare,omitempty"`
	// Generations is how many candidates it took to come by the work, over all
	// attempts, and Counted how many of them the checkpoint tells of.
	Generations int `json:"generations,omitempty"`
	Counted     int `json:"counted,omitempty"`

	// Editing says that the files may hold work that Head does not.
	Editing bool `json:"editing"`
	// Litter is what differed from Head before the editing began.
	Litter map[string]fingerprint `json:"litter"`
	// Edited says that there has been editing, and Unowned lists the ignored files from before any.
	Edited  bool     `json:"edited,omitempty"`
	Unowned []string `json:"unowned,omitempty"`
	// Accounted are the coder's side commits that are saved, or part of the work.
	Accounted []job.SHA `json:"accounted,omitempty"`

	// Reproducible, Checkpointed and Published are git trees that are not unique
	// to this worktree: made by git alone, or on GitHub.
	Reproducible job.SHA `json:"reproducible,omitempty"`
	Checkpointed job.SHA `json:"checkpointed,omitempty"`
	Published    job.SHA `json:"published,omitempty"`
	// Stranded is the branch that has taken the rest.
	Stranded string `json:"stranded,omitempty"`
	// Result is set once all is done but pushing and reporting.
	Result *job.Result `json:"result,omitempty"`
}

func (w *Workspace) newTree(a job.Assignment, log *slog.Logger) (*Tree, error) {
	prefix := fmt.Sprintf("issue-%d-job-%d-%s-", a.Order.Brief.Issue, a.Attempt.Job, time.Now().UTC().Format("20060102T150405"))
	dir, err := os.MkdirTemp(filepath.Join(w.dir, jobsDir), prefix)
	if err != nil {
		return nil, err
	}
	return w.newTreeIn(dir, a, log)
}

func (w *Workspace) newTreeIn(dir string, a job.Assignment, log *slog.Logger) (*Tree, error) {
	t := &Tree{workspace: w, name: filepath.Base(dir), log: log, state: state{Assignment: a}}
	if err := errors.Join(os.Mkdir(t.path(indexDir), 0o700), t.store()); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	t.unused.Store(true)
	t.release = t.mirror().use()
	return t, nil
}

// Assignment is the attempt that the worktree belongs to.
func (t *Tree) Assignment() job.Assignment { return t.state.Assignment }

// Dir is where the files are.
func (t *Tree) Dir() string { return t.path("tree") }

// View is what the job's children need of the workspace.
func (t *Tree) View() sandbox.View {
	return sandbox.View{
		Read: []string{filepath.Join(t.mirror().dir, "objects")}, Write: []string{t.Dir()},
		OnStart: func() { t.unused.Store(false) },
	}
}

// Base is the commit of the base branch that was fetched.
func (t *Tree) Base() job.SHA { return t.state.Base }

// Head is the latest commit of the work.
func (t *Tree) Head() job.SHA { return t.state.Head }

// Branch is the head of the job's branch on GitHub, or empty if there is none.
func (t *Tree) Branch() job.SHA { return t.state.Remote }

// HasBase reports whether all of Base is merged into a commit.
func (t *Tree) HasBase(ctx context.Context, commit job.SHA) (bool, error) {
	return t.mirror().isAncestor(ctx, t.state.Base, commit)
}

// TreeOf names a commit's files.
func (t *Tree) TreeOf(ctx context.Context, commit job.SHA) (job.SHA, error) {
	return t.mirror().treeOf(ctx, commit)
}

// Fork is the commit at which the job's start left the base.
func (t *Tree) Fork(ctx context.Context) (job.SHA, error) {
	if t.state.Parents[0] == t.state.Base {
		return t.state.Base, nil
	}
	return t.mirror().git.sha(ctx, "merge-base", string(t.state.Base), string(t.state.Parents[0]))
}

// ForkOf is the commit at which a head left the base. For one that has been merged,
// that takes the commit that it was merged onto.
func (t *Tree) ForkOf(ctx context.Context, head, mergedOnto job.SHA) (job.SHA, error) {
	base := t.state.Base
	// A commit that the base has lost is not in the mirror either.
	if isKept, _ := t.mirror().isAncestor(ctx, mergedOnto, base); isKept {
		base = mergedOnto
	}
	return t.mirror().git.sha(ctx, "merge-base", string(base), string(head))
}

// Diff shows a commit against an earlier one.
func (t *Tree) Diff(ctx context.Context, from, to job.SHA) (string, error) {
	return t.mirror().git.run(ctx, "diff-tree", "--patch-with-stat", "--find-renames", string(from), string(to))
}

// Finish notes the result of a job that has only to be pushed and reported, so
// that a restart can do that.
func (t *Tree) Finish(result job.Result) error {
	return t.update(func(s *state) { s.Result = &result })
}

// Finished returns what Finish noted, or nil.
func (t *Tree) Finished() *job.Result { return t.state.Result }

func (t *Tree) mirror() *mirror { return t.workspace.mirror(mirrorName(t.state.Assignment)) }

func (t *Tree) pin(name string) string { return pinRefs + t.name + "/" + name }

func (t *Tree) path(below ...string) string {
	return filepath.Join(t.workspace.dir, jobsDir, t.name, filepath.Join(below...))
}

const stateFile = "state.json"

func (t *Tree) update(change func(*state)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.state)
	return t.store()
}

// store syncs, because the state must be whole after a power cut too.
func (t *Tree) store() error {
	file, err := os.OpenFile(t.path(stateFile+".new"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(t.state), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), t.path(stateFile))
}

// load finds no state in a worktree that was hardly begun or partly removed.
func (t *Tree) load() error {
	data, err := os.ReadFile(t.path(stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &t.state); err != nil {
		return err
	}
	if t.state.Head != "" && t.state.Parents == nil {
		return errors.New("it does not say where the work starts")
	}
	return nil
}
