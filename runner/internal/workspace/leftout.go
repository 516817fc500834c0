package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/runner/internal/folder"
)

// LeftOutDays is how long the ignored files that no commit took stay in the runner's `left-out/`, unless its disk is
// low.
//
//drover:limit runner days
const LeftOutDays = 7

// rebuildable matches what tools make by themselves, which is nobody's work. It
// leaves out names such as bin and build, under which people keep scripts too.
var rebuildable = regexp.MustCompile(`(^|/)(\.[\w.-]*cache[\w.-]*|\.?venv|\.(tox|nox|gradle|next|nuxt|turbo|nx|yarn|bundle|nyc_output|hypothesis)|[\w.-]+\.egg-info|` +
	`node_modules|target|dist|obj|coverage|htmlcov)/$|(^|/)(\.coverage|coverage\.(out|xml|txt|json)|\.\w+cache)$|\.(pyc|o|class|tsbuildinfo)$`)

// ignored lists the ignored files. A folder that is wholly ignored stands for its
// files, and ends in a slash.
func (t *Tree) ignored(ctx context.Context) ([]string, error) {
	out, err := t.collector(t.index()).run(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--ignored", "--directory", "--no-empty-directory")
	return records(out), err
}

// uncommitted lists the ignored files and the backups.
func (t *Tree) uncommitted(ctx context.Context) ([]string, error) {
	ignored, err := t.ignored(ctx)
	if err != nil {
		return nil, err
	}
	untracked, err := t.collector(t.index()).run(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	backups := slices.DeleteFunc(records(untracked), func(path string) bool { return !t.isBackup(path) })
	return slices.Concat(ignored, backups), err
}

// LeftOut lists what the coder made and the commit lacks, apart from the output of tools.
func (t *Tree) LeftOut(ctx context.Context) ([]string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.state.Edited {
		return nil, nil
	}
	paths, err := t.uncommitted(ctx)
	unowned := map[string]bool{}
	for _, path := range t.state.Unowned {
		unowned[path] = true
	}
	slices.Sort(paths)
	var leftOut []string
	folder := "" // Git lists a folder of ignored files, and then those files too.
	for _, path := range paths {
		if folder != "" && strings.HasPrefix(path, folder) {
			continue
		}
		if strings.HasSuffix(path, "/") {
			folder = path
		}
		if !unowned[path] && !isToolState(path) && !rebuildable.MatchString(path) {
			leftOut = append(leftOut, path)
		}
	}
	return leftOut, err
}

// SetAside moves what LeftOut has listed to a folder that outlasts the worktree,
// and returns its path in the workspace. It is not pushed, because an ignored file may hold a secret.
func (t *Tree) SetAside(paths []string) (string, error) {
	// Jobs that share a session share a worktree's name.
	attempt := t.state.Assignment.Attempt
	dir := filepath.Join(leftOutDir, fmt.Sprintf("%s-%d.%d", t.name, attempt.Job, attempt.Number))
	for _, path := range paths {
		to := filepath.Join(t.workspace.dir, dir, path)
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return "", err
		}
		if err := os.Rename(filepath.Join(t.Dir(), path), to); err != nil {
			return "", err
		}
	}
	return dir, nil
}

func (w *Workspace) pruneLeftOut(shortOfRoom bool) error {
	entries, err := os.ReadDir(filepath.Join(w.dir, leftOutDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		info, gone := entry.Info()
		if gone == nil && (shortOfRoom || time.Since(info.ModTime()) > LeftOutDays*24*time.Hour) {
			err = errors.Join(err, folder.Remove(filepath.Join(w.dir, leftOutDir, entry.Name())))
		}
	}
	return err
}
