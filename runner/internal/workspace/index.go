package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// indexChanges lists what a coder has told git and the files alone do not say:
// new files that it added, even ignored ones, ignored files that it untracked, and
// submodules that it pointed elsewhere. An index that cannot be read says nothing.
func (t *Tree) indexChanges(ctx context.Context, collector git) ([]change, error) {
	if !t.state.Editing {
		return nil, nil
	}
	differences, err := t.compareIndex(ctx, collector)
	if err != nil {
		t.log.Debug("could not read the coder's index", "error", err)
		return nil, context.Cause(ctx)
	}
	var changes []change
	var untracked []string
	for entry := range slices.Chunk(records(differences), 2) { // ":MODE MODE SHA SHA STATUS", then the path
		path := entry[1]
		fields := strings.Fields(entry[0])
		switch status := fields[4]; {
		case fields[1] == "160000":
			// A merge of the base moves submodules too, and the private index has those.
			known, err := collector.with("GIT_LITERAL_PATHSPECS=1").run(ctx, "ls-files", "--stage", "--", path)
			if err != nil {
				return nil, err
			}
			if !strings.HasPrefix(known, "160000 "+fields[3]) {
				changes = append(changes, change{path: path, kind: nested})
			}
		case !t.isFile(path):
		case status == "A":
			changes = append(changes, change{path: path, kind: added})
		case status == "D":
			untracked = append(untracked, path)
		}
	}
	if untracked == nil {
		return changes, nil
	}
	ignored, _, err := collector.reading(strings.Join(untracked, "\x00")).test(ctx, "check-ignore", "--no-index", "--stdin", "-z")
	for _, path := range records(ignored) {
		changes = append(changes, change{path: path, kind: deleted})
	}
	return changes, err
}

// compareIndex reads a copy, so that git follows no link that the coder has left.
func (t *Tree) compareIndex(ctx context.Context, collector git) (string, error) {
	index, err := os.Create(t.path(indexDir, "coder"))
	if err != nil {
		return "", err
	}
	_, err = t.copyFile(index, ".git/index")
	if err := errors.Join(err, index.Close()); err != nil {
		return "", err
	}
	return collector.with("GIT_INDEX_FILE="+index.Name()).
		run(ctx, "diff-index", "--cached", "-z", "--raw", "--ignore-submodules=none", string(t.state.Parents[0]), "--")
}

// isFile reports whether git could add path: a file or a link, and not beyond a link.
func (t *Tree) isFile(path string) bool {
	if !filepath.IsLocal(path) {
		return false
	}
	full := filepath.Join(t.Dir(), path)
	folder, _ := filepath.EvalSymlinks(filepath.Dir(full))
	info, err := os.Lstat(full)
	return folder == filepath.Dir(full) && err == nil && (info.Mode().IsRegular() || info.Mode().Type() == os.ModeSymlink)
}
