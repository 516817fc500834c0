package gate

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// redefined lists the files that define the gate and differ from the base. Of
// package.json, only the scripts count.
func (p Plan) redefined(head Files) []string {
	var changed []string
	for _, name := range p.definedIn {
		was, is := p.base[name], head[name]
		if name == manifest {
			was, is = rawScripts(was), rawScripts(is)
		}
		if p.base.has(name) != head.has(name) || !bytes.Equal(was, is) {
			changed = append(changed, name)
		}
	}
	return changed
}

// withBaseDefinition calls run while the named files in dir define the gate as
// the base does.
func (p Plan) withBaseDefinition(dir string, names []string, head Files, run func()) (err error) {
	aside, err := os.MkdirTemp(filepath.Dir(dir), "aside-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(aside)) }()
	for _, name := range names {
		path, saved := filepath.Join(dir, name), filepath.Join(aside, name)
		if err := moveIfThere(path, saved); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(path), moveIfThere(saved, path)) }()
		if p.base.has(name) {
			if err := place(path, p.baseDefinition(name, head), aside); err != nil {
				return err
			}
		}
	}
	run()
	return nil
}

// baseDefinition keeps the rest of the work's package.json, which its code may need.
func (p Plan) baseDefinition(name string, head Files) []byte {
	if name == manifest {
		scripts := rawScripts(p.base[name])
		if spliced := bytes.Replace(head[name], rawScripts(head[name]), scripts, 1); bytes.Equal(rawScripts(spliced), scripts) {
			return spliced
		}
	}
	return p.base[name]
}

// place writes beside the worktree and then renames, because a write would
// follow a link that a running coder has put at path.
func place(path string, content []byte, aside string) error {
	draft := filepath.Join(aside, "draft")
	if err := os.WriteFile(draft, content, 0o644); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func moveIfThere(from, to string) error {
	if err := os.Rename(from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
