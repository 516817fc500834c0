package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover/drover/runner/internal/layer"
	"github.com/drover/drover/runner/internal/limit"
	"github.com/drover/drover/runner/internal/network"
)

// View is what a child can reach beyond the system. A path that does not exist
// is left out.
type View struct {
	Trust       Trust
	Read, Write []string
	// Withheld are others' files. They are hidden wherever they lie, unless Read
	// or Write names them too.
	Withheld []string
	// Caches is the folder that backs the caches of Tools.
	Caches string
	// CachesIn is where that folder is mounted, if it is an overlay.
	CachesIn layer.Namespace
	// OnStart, if it is set, is called before each child starts.
	OnStart func()
	// Limits counts what the child uses.
	Limits *limit.Watcher
	Tools  Tools
	// Program is set for a child that runs only that one. If it is the system's, the user's are left out, which starts faster.
	Program string
	// StandIns are shown in place of the user's files, whatever else the view says of those.
	StandIns []StandIn
	// Folders take the place of the user's folders likewise, and the child can write them.
	Folders []StandIn
	Network network.Access
}

// StandIn shows the file Source at Path. The runner can change it there, and the child cannot.
type StandIn struct{ Path, Source string }

// Plus returns a view of both.
func (v View) Plus(read, write []string) View {
	v.Read, v.Write = slices.Concat(v.Read, read), slices.Concat(v.Write, write)
	return v
}

// ReadOnly returns a view of the same files in which none can be changed.
func (v View) ReadOnly() View {
	v.Read = slices.Concat(v.Read, v.Write)
	v.Write = nil
	return v.WithoutCaches()
}

// WithoutCaches returns the view with no folder behind its caches.
func (v View) WithoutCaches() View {
	v.Caches = ""
	v.CachesIn = layer.Namespace{}
	return v
}

// Writes reports whether the child can change the host's own files at path.
func (v View) Writes(path string) bool { return View{Write: v.Write}.grants(path) }

// Running adds a command's program, and the files that its arguments name. It is
// for the operator's commands alone: a repository's could name any file.
func (v View) Running(args []string) View { return v.Plus(programFiles(args), nil) }

// grants reports whether the view shows the host's own file at path.
func (v View) grants(path string) bool {
	return slices.ContainsFunc(slices.Concat(v.Read, v.Write), func(granted string) bool {
		return within(path, granted) || within(realPath(path), realPath(granted))
	})
}

// namer returns a function that reports whether the view lets in exactly a path.
func (v View) namer() func(path string) bool {
	granted := map[string]bool{}
	for _, path := range slices.Concat(v.Read, v.Write) {
		granted[realPath(path)] = true
	}
	return func(path string) bool { return granted[realPath(path)] }
}

// within reports whether path is dir or lies below it.
func within(path, dir string) bool {
	return strings.HasPrefix(filepath.Clean(path)+"/", filepath.Clean(dir)+"/")
}
