package sandbox

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Cache is a folder that a child can write, and that outlasts it. It takes the
// place of the user's own folder at Path.
type Cache struct {
	// Name is that of its folder in View.Caches.
	Name string
	Path string
	// Variable can tell the cache's tool of another folder than Path. It may be empty.
	Variable string
	// Installed are patterns, relative to Path, for the user's entries that
	// appear in it. Folders are read-only, and files and links are copies. So a
	// version manager finds the user's versions, and fetches others beside them.
	Installed []string
}

const (
	// mountPointMode marks the empty folders on which the user's are mounted.
	mountPointMode = 0o500
	// maxCopied is larger than a shim or a script. Larger files are mounted.
	maxCopied = 1 << 20
)

// covers reports whether path lies in a cache that decides what is seen of the user's folder.
func (c Cache) covers(path string) bool { return len(c.Installed) > 0 && within(path, c.Path) }

// matches returns the names in dir that Installed describes.
func (c Cache) matches(dir fs.FS) []string {
	var names []string
	for _, pattern := range c.Installed {
		found, _ := fs.Glob(dir, pattern) // The patterns are valid.
		names = append(names, found...)
	}
	// A folder is made, not mounted, if its own entries are to appear.
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(c.Installed, func(pattern string) bool { return strings.HasPrefix(pattern, name+"/") })
	})
}

// prepare brings the cache's folder in caches up to date with what the user has
// installed, and returns the mounts that show it at the path at.
func (c Cache) prepare(caches, at string) (layout, error) {
	source := filepath.Join(caches, c.Name)
	if err := os.MkdirAll(source, 0o700); err != nil {
		return nil, err
	}
	// Children write here, so no link in it may lead the runner elsewhere.
	root, err := os.OpenRoot(source)
	if err != nil {
		return nil, err
	}
	defer root.Close()

	installed := c.matches(os.DirFS(c.Path))
	c.removeUninstalled(root, installed)
	mounts := layout{{access: cache, at: at, source: source}}
	for _, name := range installed {
		own := filepath.Join(c.Path, name)
		info, err := os.Lstat(own)
		if err != nil {
			continue
		}
		if err := makeFolder(root, filepath.Dir(name), 0o755); err != nil {
			return nil, err
		}
		switch {
		case info.Mode().Type() == fs.ModeSymlink:
			err = copyLink(root, name, own)
			if target := realPath(own); !within(target, realPath(c.Path)) {
				mounts.add(readable, target)
			}
		case info.Mode().IsRegular() && info.Size() <= maxCopied:
			err = copyFile(root, name, own, info.Mode().Perm())
		case info.IsDir():
			if !isLink(root, name, own) {
				err = makeFolder(root, name, mountPointMode)
			}
			fallthrough
		default:
			mounts = append(mounts, mount{access: readable, at: filepath.Join(at, name), source: own})
		}
		if err != nil {
			return nil, err
		}
	}
	return mounts, nil
}

// removeUninstalled removes the mount points of versions that the user no longer
// has. A version manager would take each for an installation.
func (c Cache) removeUninstalled(root *os.Root, installed []string) {
	for _, name := range c.matches(root.FS()) {
		info, err := root.Lstat(name)
		isMountPoint := err == nil && info.Mode() == fs.ModeDir|mountPointMode || isLink(root, name, filepath.Join(c.Path, name))
		if isMountPoint && !slices.Contains(installed, name) {
			_ = root.Remove(name) // One that is not empty is no mount point.
		}
	}
}

// makeFolder makes a folder and its parents, in place of whatever else has their names.
func makeFolder(root *os.Root, name string, mode fs.FileMode) error {
	if name == "." {
		return nil
	}
	if err := makeFolder(root, filepath.Dir(name), 0o755); err != nil {
		return err
	}
	info, err := root.Lstat(name)
	if err == nil && info.IsDir() {
		return nil
	}
	if err == nil {
		_ = root.Remove(name) // Another job may have been first.
	}
	return root.MkdirAll(name, mode)
}

func copyLink(root *os.Root, name, own string) error {
	target, err := os.Readlink(own)
	if err != nil {
		return err
	}
	return putLink(root, name, target)
}

func putLink(root *os.Root, name, target string) error {
	if isLink(root, name, target) {
		return nil
	}
	return replace(root, name, func(temporary string) error { return root.Symlink(target, temporary) })
}

func isLink(root *os.Root, name, target string) bool {
	current, _ := root.Readlink(name) // Anything else leads nowhere.
	return current == target
}

func copyFile(root *os.Root, name, own string, mode fs.FileMode) error {
	content, err := os.ReadFile(own)
	if errors.Is(err, fs.ErrPermission) {
		return nil // The user's shell cannot read it either.
	}
	if err != nil {
		return err
	}
	if info, err := root.Lstat(name); err == nil && info.Mode() == mode && info.Size() == int64(len(content)) {
		if current, _ := root.ReadFile(name); bytes.Equal(current, content) {
			return nil
		}
	}
	return replace(root, name, func(temporary string) error { return root.WriteFile(temporary, content, mode) })
}

// replace puts a new entry at name in one step, because other jobs are using the cache.
func replace(root *os.Root, name string, create func(temporary string) error) error {
	if info, err := root.Lstat(name); err == nil && info.IsDir() {
		if err := root.RemoveAll(name); err != nil {
			return err
		}
	}
	temporary := ".drover-" + rand.Text()
	if err := create(temporary); err != nil {
		return err
	}
	return root.Rename(temporary, name)
}
