package sandbox

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// systemPaths hold programs and their settings, and no user's files or sockets.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys",
	"/nix/store", "/gnu/store", "/snap", "/home/linuxbrew",
	"/etc/resolv.conf", // often a link into /run
}

// systemSecrets would be readable to the children of a runner that is root.
var systemSecrets = []string{
	"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private", "/etc/gitconfig", "/etc/drover",
}

// buildCaches are the folders of a home that outlast a child. The rest of its
// home, where tools write their logins, ends with it.
var buildCaches = []string{
	".cache", ".npm/_cacache", ".npm/_npx", ".yarn/berry", ".bun/install/cache", ".local/share/pnpm/store", "go/pkg", ".cargo/registry", ".cargo/git",
	".m2/repository", ".gradle/caches", ".gradle/wrapper", ".nuget/packages", ".local/share/virtualenvs", ".local/share/gem", ".composer/cache",
}

// access is what a mount gives. Of two mounts at one path, the later kind wins.
type access int

const (
	link access = iota
	cache
	readable
	writable
	// blank is an empty folder that ends with the child, or an empty file.
	blank
)

type mount struct {
	access access
	// source is on the host, or a link's target.
	at, source string
}

// showsHost reports whether the host's own files are seen below the mount.
func (m mount) showsHost() bool { return m.access == readable || m.access == writable }

type layout []mount

func (s *Sandbox) layout(view View) (layout, error) {
	var l layout
	l.add(readable, slices.Concat(systemPaths, toolchains(), view.Read)...)
	l.add(writable, view.Write...)
	l.add(blank, slices.Concat(systemSecrets, s.hidden, view.withheld())...)
	l = append(l, mount{access: blank, at: "/tmp"}, mount{access: blank, at: "/var/tmp"})
	home := homeDir()
	if home == "" {
		return l.settled(), nil
	}
	l.add(blank, home)
	if view.Caches != "" {
		for _, name := range buildCaches {
			source := filepath.Join(view.Caches, strings.ReplaceAll(name, "/", "-"))
			if err := os.MkdirAll(source, 0o700); err != nil {
				return nil, err
			}
			l = append(l, mount{cache, filepath.Join(realPath(home), name), source})
		}
	}
	l = l.settled()
	return l, l.clearMountPoints()
}

func (v View) withheld() []string {
	given := slices.Concat(v.Read, v.Write)
	return slices.DeleteFunc(slices.Clone(v.Withheld), func(path string) bool {
		return slices.ContainsFunc(given, func(own string) bool { return realPath(own) == realPath(path) })
	})
}

// add mounts each path where it really is, with a link from the name it was given.
func (l *layout) add(access access, paths ...string) {
	for _, path := range paths {
		path, _ = filepath.Abs(path) // empty on failure, and so not found below
		target, err := filepath.EvalSymlinks(path)
		if err != nil || target == "/" {
			continue
		}
		*l = append(*l, mount{access, target, target})
		if path != target {
			*l = append(*l, mount{link, path, target})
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

func (l layout) arguments() []string {
	args := []string{"--proc", "/proc", "--dev", "/dev"}
	for _, m := range l {
		switch m.access {
		case link:
			args = append(args, "--symlink", m.source, m.at)
		case readable:
			args = append(args, "--ro-bind-try", m.source, m.at)
		case writable, cache:
			args = append(args, "--bind", m.source, m.at)
		case blank:
			if info, err := os.Stat(m.at); err != nil || info.IsDir() {
				args = append(args, "--tmpfs", m.at)
			} else if l.around(m.at).showsHost() {
				args = append(args, "--dev-bind", os.DevNull, m.at)
			}
		}
	}
	return args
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
