package workspace

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/drover/drover/app/job"
)

// Limits on what Edits reads, in bytes.
const (
	maxText    = 2 << 20
	maxAllText = 64 << 20
)

// Version is a file as one commit has it. Without a Mode, it is the absence of the file.
type Version struct {
	Path, Mode string
	// ID is empty for a Text that git does not have yet.
	ID   job.SHA
	Text string
	// Unread says that Text is empty because the file is too large, or a submodule.
	Unread bool
}

// Exists reports whether there is a file.
func (v Version) Exists() bool { return v.Mode != "" }

// Edit is a file that differs between two commits. Its paths differ if it has moved.
type Edit struct{ Old, New Version }

// ForkOfHead is the newest commit of the base that Head includes.
func (t *Tree) ForkOfHead(ctx context.Context) (job.SHA, error) {
	if slices.Contains(t.state.Parents, t.state.Base) {
		return t.state.Base, nil
	}
	return t.mirror().git.sha(ctx, "merge-base", string(t.state.Base), string(t.state.Head))
}

// Edits lists how one commit differs from another. No attribute of the repository's can hide a file's text.
func (t *Tree) Edits(ctx context.Context, from, to job.SHA) ([]Edit, error) {
	out, err := t.mirror().git.run(ctx, "diff-tree", "-r", "-z", "--raw", "--find-renames", "--ignore-submodules=none", string(from), string(to))
	if err != nil {
		return nil, err
	}
	var edits []Edit
	for rest := records(out); len(rest) > 0; { // ":MODE MODE SHA SHA STATUS", then the path, or two for a rename
		fields := strings.Fields(strings.TrimPrefix(rest[0], ":"))
		last := 1
		if strings.HasPrefix(fields[4], "R") {
			last = 2
		}
		edits = append(edits, Edit{Old: versionOf(rest[1], fields[0], fields[2]), New: versionOf(rest[last], fields[1], fields[3])})
		rest = rest[last+1:]
	}
	var versions []*Version
	for i := range edits {
		for _, version := range []*Version{&edits[i].Old, &edits[i].New} {
			if version.Exists() {
				versions = append(versions, version)
			}
		}
	}
	return edits, t.mirror().readTexts(ctx, versions)
}

func versionOf(path, mode, id string) Version {
	if mode == "000000" {
		return Version{Path: path}
	}
	return Version{Path: path, Mode: mode, ID: job.SHA(id), Unread: true}
}

// readTexts fills in those that are within the limits.
func (m *mirror) readTexts(ctx context.Context, versions []*Version) error {
	if len(versions) == 0 {
		return nil
	}
	var all, wanted strings.Builder
	for _, version := range versions {
		fmt.Fprintln(&all, version.ID)
	}
	listing, err := m.git.reading(all.String()).run(ctx, "cat-file", "--batch-check=%(objectsize)")
	if err != nil {
		return err
	}
	sizes := map[*Version]int{}
	room := maxAllText
	for i, line := range strings.Split(strings.TrimSpace(listing), "\n") {
		size, err := strconv.Atoi(line) // A submodule's commit is "ID missing".
		if err == nil && size <= min(maxText, room) {
			room -= size
			sizes[versions[i]] = size
			fmt.Fprintln(&wanted, versions[i].ID)
		}
	}
	texts, err := m.git.reading(wanted.String()).run(ctx, "cat-file", "--batch=")
	if err != nil {
		return err
	}
	for _, version := range versions {
		if size, isRead := sizes[version]; isRead { // Each text has a line break before it and after it.
			version.Text = texts[1 : size+1]
			version.Unread = false
			texts = texts[size+2:]
		}
	}
	return nil
}

// Mix makes a commit on top of another, with these versions in place of its own. It is
// for a gate to judge, and lasts as long as the worktree.
func (t *Tree) Mix(ctx context.Context, onto job.SHA, versions []Version) (job.SHA, error) {
	scratch, err := os.MkdirTemp(t.path(), "mix-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	g := t.mirror().git.with("GIT_INDEX_FILE=" + scratch + "/index")
	var removals, additions strings.Builder
	for _, version := range versions {
		if !version.Exists() {
			fmt.Fprintf(&removals, "0 %s\t%s\x00", strings.Repeat("0", len(onto)), version.Path)
			continue
		}
		if version.ID == "" {
			version.ID, err = g.reading(version.Text).sha(ctx, "hash-object", "-w", "--stdin")
			if err != nil {
				return "", err
			}
		}
		fmt.Fprintf(&additions, "%s %s\t%s\x00", version.Mode, version.ID, version.Path)
	}
	if err := g.do(ctx, "read-tree", string(onto)); err != nil {
		return "", err
	}
	if err := g.reading(removals.String()+additions.String()).do(ctx, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	tree, err := g.sha(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	mixed, err := t.commit(ctx, Commit{Tree: tree, Parents: []job.SHA{onto}, Message: "Try other versions of the tests\n"})
	if err != nil {
		return "", err
	}
	return mixed, t.mirror().setRef(ctx, t.pin("mix-"+string(mixed)), mixed)
}
