package workspace

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/drover/drover/app/job"
)

// Reads tells which files have been read, by their times of access.
type Reads struct {
	dir   string
	files []string
}

// unread is earlier than any file's last change, so that a disk notes the next read.
var unread = time.Unix(1, 0)

// WatchChangedFiles comes after Rewind. It watches the commit's files that the work edits or deletes.
func (t *Tree) WatchChangedFiles(ctx context.Context, commit job.SHA) (Reads, error) {
	names, err := t.mirror().git.run(ctx, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=a", string(commit), string(t.state.Head))
	reads := Reads{dir: t.Dir(), files: records(names)}
	for _, file := range reads.files {
		if path := filepath.Join(reads.dir, file); isRegular(path) {
			_ = os.Chtimes(path, unread, time.Time{}) // The file then counts as read.
		}
	}
	return reads, err
}

// First returns a file that may have been read, or nothing.
func (r Reads) First() string {
	for _, file := range r.files {
		path := filepath.Join(r.dir, file)
		if !isRegular(path) || hasBeenRead(path) {
			return file
		}
		// A disk that does not note this read may have missed others.
		_, _ = os.ReadFile(path)
		if !hasBeenRead(path) {
			return file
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
