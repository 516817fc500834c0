package history

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/job/paths"
)

// Commit is one step of the branch.
type Commit struct {
	// Name is what the original calls it, which in a shallow clone is not ID.
	Name, ID job.SHA
	// Parent is the first one. It is empty for the oldest commit.
	Parent  job.SHA
	Message string
	// Merged are the messages of the commits that a merge brought in, oldest first.
	Merged  []string
	Changes []Change
}

// Change is a file that differs between two commits.
type Change struct {
	Path string
	// New is true for a file that the first of them lacks.
	New bool
	// mode and object are the second's, or zeros if it lacks the file.
	mode, object string
}

// Last returns the newest commits along first parents, oldest first. A short history gives fewer.
func (h *History) Last(ctx context.Context, count int) ([]Commit, error) {
	// No history is this long, and git reads the number as 32 bits.
	limit := "--max-count=" + strconv.Itoa(min(count, 1<<30))
	listing, err := h.git().run(ctx, "log", "-z", "--first-parent", "--reverse", "--encoding=UTF-8", "--format=%H %P%n%B", limit, tipRef)
	if err != nil {
		return nil, err
	}
	listedNames, err := h.git().run(ctx, "rev-list", "--first-parent", "--reverse", limit, originalRef)
	if err != nil {
		return nil, err
	}
	names := strings.Fields(listedNames)
	var commits []Commit
	for i, record := range records(listing) {
		commit, err := h.read(ctx, record)
		if err != nil {
			return nil, err
		}
		commit.Name = job.SHA(names[i])
		commits = append(commits, commit)
	}
	return commits, nil
}

// read takes a line with the commit and its parents, followed by its message.
func (h *History) read(ctx context.Context, record string) (commit Commit, err error) {
	first, message, _ := strings.Cut(strings.ToValidUTF8(record, "\uFFFD"), "\n")
	ids := strings.Fields(first)
	commit = Commit{ID: job.SHA(ids[0]), Message: message}
	if len(ids) == 1 {
		return commit, nil
	}
	commit.Parent = job.SHA(ids[1])
	if len(ids) > 2 {
		messages, err := h.git().run(ctx, "log", "-z", "--no-merges", "--reverse", "--encoding=UTF-8", "--format=%B", ids[1]+".."+ids[0])
		if err != nil {
			return commit, err
		}
		commit.Merged = records(strings.ToValidUTF8(messages, "\uFFFD"))
	}
	commit.Changes, err = h.Diff(ctx, commit.Parent, commit.ID)
	return commit, err
}

// Diff lists the files that differ between two commits. A renamed file counts twice.
func (h *History) Diff(ctx context.Context, from, to job.SHA) ([]Change, error) {
	listing, err := h.git().run(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", string(from), string(to))
	if err != nil {
		return nil, err
	}
	var changes []Change
	for pair := range slices.Chunk(records(listing), 2) {
		// These are the old and new mode, the old and new object, and a letter for the kind of change.
		fields := strings.Fields(pair[0])
		changes = append(changes, Change{Path: pair[1], New: fields[4] == "A", mode: fields[1], object: fields[3]})
	}
	return changes, nil
}

// Pack returns what a repository that has the commit's parent needs to have the commit too.
func (h *History) Pack(ctx context.Context, commit Commit) ([]byte, error) {
	pack, err := h.git().reading(fmt.Sprintf("%s\n^%s\n", commit.ID, commit.Parent)).run(ctx, "pack-objects", "--revs", "--stdout")
	return []byte(pack), err
}

// HasTests reports whether the commit adds, changes or removes a test file. testFiles are the policy's.
func (c Commit) HasTests(testFiles []string) bool {
	return slices.ContainsFunc(c.Changes, func(change Change) bool { return paths.IsTest(change.Path, testFiles) })
}

// WithTestsOf makes a commit on top of work, whose test files are exactly those of
// the real commit. The work's own go: they could be weaker, or declare the same names.
func (h *History) WithTestsOf(ctx context.Context, actual Commit, work job.SHA, testFiles []string) (job.SHA, error) {
	changes, err := h.Diff(ctx, work, actual.ID)
	if err != nil {
		return "", err
	}
	var entries strings.Builder
	for _, change := range changes {
		if paths.IsTest(change.Path, testFiles) {
			fmt.Fprintf(&entries, "%s %s\t%s\x00", change.mode, change.object, change.Path)
		}
	}
	index := filepath.Join(h.Dir, "tests-index")
	defer func() { _ = os.Remove(index) }()
	git := h.git()
	git.env = []string{"GIT_INDEX_FILE=" + index}
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		git.env = append(git.env, "GIT_"+role+"_NAME=Drover demo", "GIT_"+role+"_EMAIL=demo@example.com")
	}
	if _, err := git.run(ctx, "read-tree", string(work)); err != nil {
		return "", err
	}
	if _, err := git.reading(entries.String()).run(ctx, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	tree, err := git.line(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	commit, err := git.line(ctx, "commit-tree", "-p", string(work), "-m", "test: use the tests of the real commit", tree)
	return job.SHA(commit), err
}
