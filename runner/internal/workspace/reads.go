package workspace

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/drover/drover/app/job"
)

// Reads tells which of the work's changes a setup on the base may depend on, by
// the files' times of access.
type Reads struct {
	dir string
	// changes has, for each watched file, the work's file that it stands for.
	changes map[string]string
}

// unread is earlier than any file's last change, so that a disk notes the next read.
var unread = time.Unix(1, 0)

// WatchChangedFiles comes after Rewind. It watches the commit's files that the work
// edits or deletes. For a new file it watches those of its kind in the same folder: a
// setup that reads one migration would read the next.
func (t *Tree) WatchChangedFiles(ctx context.Context, commit job.SHA) (Reads, error) {
	git := t.mirror().git
	changed := func(filter string) (string, error) {
		return git.run(ctx, "diff-tree", "-r", "-z", "--name-only", "--diff-filter="+filter, string(commit), string(t.state.Head))
	}
	added, addedErr := changed("A")
	edited, editedErr := changed("a")
	existing, existingErr := git.run(ctx, "ls-tree", "-r", "-z", "--name-only", string(commit))
	if err := errors.Join(addedErr, editedErr, existingErr); err != nil {
		return Reads{}, err
	}

	addedByKind := map[string]string{}
	for _, file := range records(added) {
		addedByKind[kindOf(file)] = file
	}
	reads := Reads{dir: t.Dir(), changes: map[string]string{}}
	for _, file := range records(existing) {
		if like := addedByKind[kindOf(file)]; like != "" && isRegular(filepath.Join(reads.dir, file)) {
			reads.changes[file] = like
		}
	}
	for _, file := range records(edited) {
		reads.changes[file] = file
	}
	for file := range reads.changes {
		if path := filepath.Join(reads.dir, file); isRegular(path) {
			_ = os.Chtimes(path, unread, time.Time{}) // The file then counts as read.
		}
	}
	return reads, nil
}

// kindOf is a file's folder and extension. A file without one is of its own kind.
func kindOf(file string) string {
	extension := filepath.Ext(file)
	if extension == "" {
		return file
	}
	return filepath.Join(filepath.Dir(file), "*"+extension)
}

// First returns a file of the work's that setup may read, or nothing.
func (r Reads) First() string {
	for _, file := range slices.Sorted(maps.Keys(r.changes)) {
		path := filepath.Join(r.dir, file)
		if !isRegular(path) || hasBeenRead(path) {
			return r.changes[file]
		}
		// A disk that does not note this read may have missed others.
		_, _ = os.ReadFile(path)
		if !hasBeenRead(path) {
			return r.changes[file]
		}
	}
	return ""
}

func hasBeenRead(path string) bool {
	var stat unix.Stat_t
	return unix.Lstat(path, &stat) != nil || stat.Atim.Sec != unread.Unix()
}

func isRegular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}
