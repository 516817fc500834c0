package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/drover/drover/runner/internal/folder"
)

// moveIn takes the install out of the worktree that made it.
func (k *kept) moveIn(worktree string) error {
	original := filepath.Join(k.dir, originalDir)
	if err := os.MkdirAll(original, 0o700); err != nil {
		return err
	}
	for _, path := range k.paths {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(original, path)), 0o755); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(worktree, path), filepath.Join(original, path)); err != nil {
			return err
		}
	}
	if err := k.findMentions(os.DirFS(original), worktree); err != nil || k.Unfit == "" {
		return err
	}
	return folder.Remove(k.dir)
}

// findMentions notes where the install names its worktree, as pnpm's shims do.
func (k *kept) findMentions(files fs.FS, worktree string) error {
	return fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := k.read(files, path, entry.Type(), worktree)
		if !bytes.Contains(text, []byte(k.origin)) {
			return err
		}
		k.mentions = append(k.mentions, path)
		if bytes.IndexByte(text, 0) >= 0 {
			k.Unfit = path + " is not text, and names its worktree"
		}
		return nil
	})
}

// read returns a file's content or a link's target.
func (k *kept) read(files fs.FS, path string, kind fs.FileMode, worktree string) ([]byte, error) {
	if kind.IsRegular() {
		return fs.ReadFile(files, path)
	}
	target, err := fs.ReadLink(files, path)
	staysInside := filepath.IsLocal(filepath.Join(filepath.Dir(path), target))
	if filepath.IsAbs(target) {
		staysInside = strings.HasPrefix(target, worktree+"/")
	}
	if !staysInside { // What it leads to may not last.
		k.Unfit = path + " leads out of the worktree"
	}
	return []byte(target), err
}

func (k *kept) makeSpare(ctx context.Context) error {
	if k.hasSpare {
		return nil
	}
	spare := filepath.Join(k.dir, spareDir)
	if err := folder.Remove(spare); err != nil {
		return err
	}
	err := folder.Copy(ctx, filepath.Join(k.dir, originalDir), spare)
	k.hasSpare = err == nil
	return err
}

// handOut moves the spare copy into a worktree.
func (k *kept) handOut(ctx context.Context, into Worktree) error {
	if err := k.makeSpare(ctx); err != nil {
		return err
	}
	k.hasSpare = false
	spare := filepath.Join(k.dir, spareDir)
	for _, path := range k.mentions {
		if err := rewrite(filepath.Join(spare, path), k.origin, into.Name); err != nil {
			return err
		}
	}
	for _, path := range k.paths {
		to := filepath.Join(into.Dir, path)
		// The worktree may be a coder's, whose links must lead the runner nowhere.
		parent, _ := filepath.EvalSymlinks(filepath.Dir(to))
		_, err := os.Lstat(to)
		if parent != filepath.Dir(to) || !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the worktree has no place for %s", path)
		}
		if err := os.Rename(filepath.Join(spare, path), to); err != nil {
			return err
		}
	}
	return nil
}

// rewrite replaces a name in a file's content or a link's target.
func rewrite(path, old, name string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return errors.Join(os.Remove(path), os.WriteFile(path, bytes.ReplaceAll(content, []byte(old), []byte(name)), info.Mode()))
	}
	target, err := os.Readlink(path)
	if err != nil {
		return err
	}
	return errors.Join(os.Remove(path), os.Symlink(strings.ReplaceAll(target, old, name), path))
}
