package sandbox

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// systemSecrets would be readable to the children of a runner that is root.
var systemSecrets = []string{
	"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private", "/etc/gitconfig", "/etc/drover",
}

// temporaryFolders start empty, and end with the child.
var temporaryFolders = []string{"/tmp", "/var/tmp"}

// access is what a mount gives. Of two mounts at one path, the later kind wins.
type access int

const (
	link access = iota
	cache
	readable
	writable
	// blank is an empty folder that ends with the child, or an empty file.
	blank
	// copied is a file with the mount's content.
	copied
	// standIn is another file of the host's, read-only.
	standIn
)

type mount struct {
	access access
	// source is on the host, or a link's target.
	at, source string
	content    []byte
}

// showsHost reports whether the host's own files are seen below the mount.
func (m mount) showsHost() bool { return m.access == readable || m.access == writable }

type layout []mount

// newLayout returns the mounts that show view, and keep the hidden paths out of sight.
func newLayout(view View, hidden []string) (layout, error) {
	var l layout
	l.add(readable, slices.Concat(systemPaths, view.programs(), view.Read)...)
	l.add(writable, view.Write...)
	l.add(blank, slices.Concat(systemSecrets, hidden, view.withheld())...)
	for _, dir := range temporaryFolders {
		l = append(l, mount{access: blank, at: dir})
	}
	if home := homeDir(); home != "" {
		l.add(blank, home)
	}
	l = l.settled()

	var placed layout
	for _, file := range view.Tools.Copies {
		if at, possible := l.place(file.Path); possible && !view.grants(file.Path) {
			placed = append(placed, mount{access: copied, at: at, content: file.Content})
		}
	}
	for _, file := range view.StandIns {
		if at, possible := l.place(file.Path); possible {
			placed = append(placed, mount{access: standIn, at: at, source: file.Source})
		}
	}
	for _, folder := range view.Folders {
		if at, possible := l.place(folder.Path); possible {
			placed = append(placed, mount{access: cache, at: at, source: folder.Source})
		}
	}
	for _, c := range view.caches() {
		at, possible := l.place(c.Path)
		if !possible {
			continue
		}
		mounts, err := c.prepare(view.Caches, at)
		if err != nil {
			return nil, err
		}
		placed = append(placed, mounts...)
	}
	l = append(l, placed...).settled()
	return l, l.clearMountPoints()
}

// caches returns those that the view has a folder for, and does not replace by a grant.
func (v View) caches() []Cache {
	if v.Caches == "" {
		return nil
	}
	names := v.namer()
	return slices.DeleteFunc(slices.Clone(v.Tools.Caches), func(c Cache) bool { return names(c.Path) })
}

// programs returns the user's installations, apart from those that a cache shows.
func (v View) programs() []string {
	if isSystemProgram(v.Program) {
		return nil
	}
	caches := v.caches()
	return slices.DeleteFunc(slices.Concat(toolchains(), v.Tools.Read), func(path string) bool {
		return slices.ContainsFunc(caches, func(c Cache) bool { return c.covers(path) })
	})
}

func (v View) withheld() []string {
	return slices.Concat(slices.DeleteFunc(slices.Clone(v.Withheld), v.namer()), v.blankFolders())
}

// blankFolders returns the tools' own folders that the view does not replace by a grant.
func (v View) blankFolders() []string {
	names := v.namer()
	// A service may have XDG_CONFIG_HOME=/etc, or XDG_DATA_HOME=/usr/share.
	return slices.DeleteFunc(slices.Clone(v.Tools.Blank), func(path string) bool {
		return slices.Contains(systemPaths, path) || filepath.Dir(path) == "/usr" || names(path)
	})
}

// place returns where a mount has to be for the child to find it at path. None
// is possible in a folder of the host's that lacks the mount point.
func (l layout) place(path string) (at string, possible bool) {
	if outer := l.around(path + "/"); outer.access == link {
		path = outer.source + strings.TrimPrefix(path, outer.at)
	}
	if !l.around(path).showsHost() {
		return path, true
	}
	target, err := filepath.EvalSymlinks(path)
	return target, err == nil
}

// add mounts each path where it really is, with a link from the name it was given.
func (l *layout) add(access access, paths ...string) {
	for _, path := range paths {
		path, _ = filepath.Abs(path) // empty on failure, and so not found below
		target, err := filepath.EvalSymlinks(path)
		if err != nil || target == "/" {
			continue
		}
		*l = append(*l, mount{access: access, at: target, source: target})
		if path != target {
			*l = append(*l, mount{access: link, at: path, source: target})
		}
	}
}

// settled puts outer mounts first, and drops those that would change nothing.
func (l layout) settled() layout {
	slices.SortFunc(l, func(a, b mount) int { return cmp.Or(strings.Compare(a.at, b.at), cmp.Compare(b.access, a.access)) })
	var kept layout
	for _, m := range slices.CompactFunc(l, func(a, b mount) bool { return a.at == b.at }) {
		outer := kept.around(m.at)
		switch {
		case m.access == link && (outer.access == link || outer.showsHost()):
		case m.access == readable && outer.access == readable:
		default:
			kept = append(kept, m)
		}
	}
	return kept
}

// around returns the innermost mount that holds path. The root is blank.
func (l layout) around(path string) mount {
	for _, m := range slices.Backward(l) {
		if strings.HasPrefix(path, m.at+"/") {
			return m
		}
	}
	return mount{access: blank, at: "/"}
}

// clearMountPoints removes the links that an earlier child has left in a cache
// on the way to a mount, which bubblewrap would follow.
func (l layout) clearMountPoints() (err error) {
	for _, m := range l {
		outer := l.around(m.at)
		if outer.access != cache {
			continue
		}
		path := outer.source
		for name := range strings.SplitSeq(strings.TrimPrefix(m.at, outer.at+"/"), "/") {
			path = filepath.Join(path, name)
			if _, notLink := os.Readlink(path); notLink == nil {
				err = errors.Join(err, os.Remove(path))
			}
		}
	}
	return err
}

func homeDir() string {
	if home := os.Getenv("HOME"); filepath.IsAbs(home) && isDir(home) {
		return filepath.Clean(home)
	}
	return ""
}

func realPath(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, path)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
