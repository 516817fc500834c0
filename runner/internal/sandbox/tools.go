package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Tools is what a child sees of the user's tools, beyond the programs on PATH.
// Whatever the rest of a View grants or withholds takes precedence.
type Tools struct {
	// Read are installations and certificates.
	Read []string
	// Blank are tools' own folders. Like the home, they start empty and end with the child.
	Blank  []string
	Copies []Copy
	Caches []Cache
	// Launcher is put before the child's command, to choose the versions that the worktree pins.
	Launcher []string
}

// Copy stands in for one of the user's files.
type Copy struct {
	Path    string
	Content []byte
}

// grants reports whether the view shows the host's own file at path.
func (v View) grants(path string) bool {
	return slices.ContainsFunc(slices.Concat(v.Read, v.Write), func(granted string) bool {
		return within(path, granted) || within(realPath(path), realPath(granted))
	})
}

// names reports whether the view lets in exactly this path.
func (v View) names(path string) bool {
	return slices.ContainsFunc(slices.Concat(v.Read, v.Write), func(granted string) bool { return realPath(granted) == realPath(path) })
}

// within reports whether path is dir or lies below it.
func within(path, dir string) bool {
	return strings.HasPrefix(filepath.Clean(path)+"/", filepath.Clean(dir)+"/")
}

// openCopy returns a file without a name, from which bubblewrap reads a Copy.
func openCopy(content []byte) (*os.File, error) {
	file, err := os.CreateTemp("", "drover-copy-")
	if err != nil {
		return nil, err
	}
	_, writeErr := file.WriteAt(content, 0)
	if err := errors.Join(writeErr, os.Remove(file.Name())); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
