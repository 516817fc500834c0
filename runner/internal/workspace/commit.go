package workspace

import (
	"cmp"
	"context"
	"strings"

	"github.com/drover/drover/app/job"
)

// Commit is a commit as git shows it.
type Commit struct {
	ID, Tree          job.SHA
	Parents           []job.SHA
	Author, Committer job.Identity
	// Date is the author's, in git's raw form. It is empty for a commit that is made now.
	Date    string
	Message string
}

// log lists the commits that the arguments of git log select.
func (m *mirror) log(ctx context.Context, selection ...string) ([]Commit, error) {
	const format = "--format=%H%n%T%n%P%n%an%n%ae%n%cn%n%ce%n%ad%n%B"
	out, err := m.git.run(ctx, append([]string{"log", "-z", "--date=raw", format}, selection...)...)
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for _, record := range records(out) {
		field := strings.SplitN(record, "\n", 9)
		if len(field) < 9 {
			continue
		}
		commit := Commit{
			ID: job.SHA(field[0]), Tree: job.SHA(field[1]), Date: field[7], Message: field[8],
			Author: job.Identity{Name: field[3], Email: field[4]}, Committer: job.Identity{Name: field[5], Email: field[6]},
		}
		for parent := range strings.FieldsSeq(field[2]) {
			commit.Parents = append(commit.Parents, job.SHA(parent))
		}
		commits = append(commits, commit)
	}
	return commits, nil
}

// Recent lists the newest commits of the base that are no merges.
func (t *Tree) Recent(ctx context.Context) ([]Commit, error) {
	return t.mirror().log(ctx, "--no-merges", "--max-count=100", string(t.state.Base))
}

// Message is the message of a commit.
func (t *Tree) Message(ctx context.Context, commit job.SHA) (string, error) {
	return t.mirror().git.run(ctx, "log", "-1", "--pretty=format:%B", string(commit))
}

// commit writes c in the name of the App's bot.
func (t *Tree) commit(ctx context.Context, c Commit) (job.SHA, error) {
	bot := t.state.Assignment.Committer
	args := []string{"commit-tree", string(c.Tree)}
	for _, parent := range c.Parents {
		args = append(args, "-p", string(parent))
	}
	g := t.mirror().git.with("GIT_AUTHOR_NAME="+bot.Name, "GIT_AUTHOR_EMAIL="+bot.Email, "GIT_COMMITTER_NAME="+bot.Name, "GIT_COMMITTER_EMAIL="+bot.Email)
	if c.Date != "" {
		g = g.with("GIT_AUTHOR_DATE="+c.Date, "GIT_COMMITTER_DATE="+c.Date)
	}
	return g.reading(c.Message).sha(ctx, args...)
}

// Commit ends the editing, and makes what was collected the job's one commit, in
// place of any that it made before.
func (t *Tree) Commit(ctx context.Context, message string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	tree, err := t.collector(t.index()).sha(ctx, "write-tree")
	if err != nil {
		return err
	}
	if err := t.advance(ctx, tree, message); err != nil {
		return err
	}
	t.state.Editing = false
	t.state.Litter = nil
	return t.store()
}

// advance makes no commit that would add nothing, unless it concludes a merge.
// It keeps Head if that is the same commit, so that the gate's verdict stands.
func (t *Tree) advance(ctx context.Context, tree job.SHA, message string) error {
	start := cmp.Or(t.state.Reworded, t.state.Parents[0])
	wanted := Commit{Tree: tree, Parents: append([]job.SHA{start}, t.state.Parents[1:]...), Message: message}
	known, err := t.mirror().log(ctx, "--no-walk", string(start), string(t.state.Head))
	if err != nil {
		return err
	}
	for _, c := range known {
		addsNothing := c.ID == start && len(wanted.Parents) == 1
		isSame := c.ID != start && len(c.Parents) == len(wanted.Parents) && c.Parents[0] == start && c.Message == message
		if c.Tree == tree && (addsNothing || isSame) {
			t.state.Head = c.ID
			return nil
		}
	}
	commit, err := t.commit(ctx, wanted)
	if err != nil {
		return err
	}
	t.state.Head = commit
	return t.mirror().setRef(ctx, t.pin("work"), commit)
}
