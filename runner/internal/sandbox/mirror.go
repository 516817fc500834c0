package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// mirror is a child's home, and its tools' own folders, for a backend that cannot
// mount. It is made of links and copies, and the child's variables lead there.
type mirror struct {
	dir    string
	mounts layout
	// folders are those of the user's that the mirror replaces.
	folders []string
	// moves are sorted with the longest path first.
	moves []move
	// variables name the caches' folders.
	variables []string
}

// move says where the child finds a path of the user's, and all below it.
type move struct{ from, to string }

func newMirror(dir string, view View, mounts layout, hidden []string) mirror {
	m := mirror{dir: dir, mounts: mounts}
	// Of two moves from one path, the first counts.
	for _, path := range hidden {
		m.moves = append(m.moves, move{path, path}, move{realPath(path), realPath(path)})
	}
	for _, each := range mounts {
		switch each.access {
		case readable, writable, cache:
			m.moves = append(m.moves, move{each.at, each.source})
		case copied, standIn:
			m.moves = append(m.moves, move{each.at, m.path(each.at)})
		case link:
			// The way to a link may lead through a folder that is denied.
			if mounts.leadsToShown(each) {
				m.moves = append(m.moves, move{each.at, each.source})
			}
		case blank:
		}
	}
	for _, folder := range append(view.blankFolders(), homeDir()) {
		if folder != "" {
			target := realPath(folder)
			m.folders = append(m.folders, target)
			m.moves = append(m.moves, move{folder, m.path(target)}, move{target, m.path(target)})
		}
	}
	slices.SortStableFunc(m.moves, func(a, b move) int { return cmp.Compare(len(b.from), len(a.from)) })

	// A path through the mirror ends with the child, and tools store these, as in a virtual environment.
	for _, c := range view.caches() {
		if c.Variable != "" {
			m.variables = append(m.variables, c.Variable+"="+filepath.Join(view.Caches, c.Name))
		}
	}
	return m
}

func (m mirror) path(original string) string { return filepath.Join(m.dir, original) }

// environment returns env with its paths redirected.
func (m mirror) environment(env []string) []string {
	var redirected []string
	for _, variable := range env {
		redirected = append(redirected, m.redirect(variable))
	}
	return append(redirected, m.variables...)
}

// arguments returns args with those redirected that name a file.
func (m mirror) arguments(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if _, err := os.Stat(arg); err == nil {
			args[i] = m.redirect(arg)
		}
	}
	return args
}

// separators stand around a path in a variable or a settings file.
const separators = " \t\r\n:;,=\"'<>"

// redirect returns text with each path as the child finds it.
func (m mirror) redirect(text string) string {
	var out strings.Builder
	for at := 0; at < len(text); {
		step := move{text[at : at+1], text[at : at+1]}
		if text[at] == '/' && (at == 0 || strings.IndexByte(separators, text[at-1]) >= 0) {
			step = cmp.Or(m.moveAt(text[at:]), step)
		}
		out.WriteString(step.to)
		at += len(step.from)
	}
	return out.String()
}

// moveAt returns the move for the path with which text starts, or the zero move.
func (m mirror) moveAt(text string) move {
	for _, each := range m.moves {
		rest, found := strings.CutPrefix(text, each.from)
		if found && each.from != "" && (rest == "" || strings.IndexByte("/"+separators, rest[0]) >= 0) {
			return each
		}
	}
	return move{}
}

func (m mirror) build() error {
	if err := os.Mkdir(m.dir, 0o700); err != nil {
		return err
	}
	var links []string
	for _, each := range m.mounts {
		behindLink := slices.ContainsFunc(links, func(link string) bool { return within(each.at, link) })
		var err error
		switch outer := m.mounts.around(each.at); {
		case outer.access == cache:
			err = m.put(outer.source, strings.TrimPrefix(each.at, outer.at), each)
		case !behindLink && m.holds(each):
			err = m.put(m.dir, each.at, each)
			if each.access != blank {
				links = append(links, each.at)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// holds reports whether the child looks for a mount in the mirror.
func (m mirror) holds(each mount) bool {
	inFolder := slices.ContainsFunc(m.folders, func(folder string) bool { return within(each.at, folder) })
	return inFolder || each.access == copied || each.access == standIn
}

// put makes what stands for a mount at a path below dir. Children write in a
// cache, so no link in dir may lead the runner elsewhere.
func (m mirror) put(dir, path string, each mount) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	name := strings.TrimPrefix(path, "/")
	if err := makeFolder(root, filepath.Dir(name), 0o755); err != nil {
		return err
	}
	switch each.access {
	case blank:
		if !isDir(each.at) {
			return nil
		}
		return makeFolder(root, name, 0o755)
	case copied:
		content := m.redirect(string(each.content))
		return replace(root, name, func(temporary string) error { return root.WriteFile(temporary, []byte(content), 0o600) })
	case link:
		return putLink(root, name, m.redirect(each.source))
	default:
		return putLink(root, name, each.source)
	}
}
