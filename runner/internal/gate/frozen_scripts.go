package gate

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
)

var scriptRunners = map[string]func(string, []scripted) (string, string){"npm": npmScripts, "pnpm": pnpmScripts}

var (
	// dependencyScripts are all that an install runs of a dependency.
	dependencyScripts = []string{"preinstall", "install", "postinstall"}
	// ownScripts are those that it may run of the repository's own packages.
	ownScripts = append([]string{"prepublish", "preprepare", "prepare", "postprepare", "pnpm:devPreinstall"}, dependencyScripts...)

	installedPackage = regexp.MustCompile(`(^|/)node_modules/(@[^/]+/)?[^/@.][^/]*$`)
	inNodeModules    = regexp.MustCompile(`(^|/)node_modules(/|$)`)
)

// scripted is a package for which an install does more than unpack it.
type scripted struct {
	// dir is "." for the project itself.
	dir     string
	scripts []string
	// isLink says that dir leads to another package, and isOwn that it is the project or a member.
	isLink, isOwn bool
	// native says that it has a binding.gyp, which stands for an install script.
	native bool
}

// findScripted looks through a project in which packages are installed.
func findScripted(project fs.FS, isMember func(dir string) bool) (found []scripted, err error) {
	err = fs.WalkDir(project, ".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type().IsRegular() {
			return err
		}
		isOwn := dir == "." || isMember != nil && isMember(dir) && !inNodeModules.MatchString(dir)
		if !isOwn && !installedPackage.MatchString(dir) {
			return nil
		}
		p := scripted{dir: dir, isOwn: isOwn, isLink: !entry.IsDir()}
		if p.load(project) {
			found = append(found, p)
		}
		return nil
	})
	return found, err
}

// load reports whether the package is scripted. So is a program of the repository's, whose link may wait for a build.
func (p *scripted) load(project fs.FS) bool {
	content, _ := fs.ReadFile(project, path.Join(p.dir, "package.json")) // Without one it has no scripts.
	var manifest struct {
		Scripts     map[string]json.RawMessage
		Bin         json.RawMessage
		Directories struct{ Bin string }
	}
	_ = json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &manifest)
	run := dependencyScripts
	if p.isOwn || p.isLink {
		run = ownScripts
	}
	p.scripts = slices.DeleteFunc(slices.Clone(run), func(name string) bool { return manifest.Scripts[name] == nil })
	_, err := fs.Stat(project, path.Join(p.dir, "binding.gyp"))
	p.native = err == nil
	hasProgram := manifest.Bin != nil || manifest.Directories.Bin != ""
	return len(p.scripts) > 0 || p.native || hasProgram && p.dir != "." && (p.isOwn || p.isLink)
}

// npmScripts keeps the order of `npm ci`. A bare `npm rebuild` would run the project's scripts before its members'.
func npmScripts(npm string, packages []scripted) (line, unfit string) {
	var installed []string
	own := ""
	for _, p := range packages {
		switch {
		case p.dir == "." && p.native:
			return "", "npm builds the project itself, for its binding.gyp"
		case p.dir == ".":
			own = npmRun(npm, p.scripts)
		case !p.isOwn: // A member is reached by its link.
			installed = append(installed, quote("./"+p.dir))
		}
	}
	if installed != nil {
		line = words(npm, "rebuild", words(installed...))
	}
	return and(line, own), ""
}

// npmRun runs a project's own scripts. Each brings those that are named for before and after it.
func npmRun(npm string, scripts []string) string {
	var commands []string
	for _, group := range [][]string{{"install", "preinstall", "postinstall"}, {"prepublish"}, {"prepare", "preprepare", "postprepare"}} {
		if slices.Contains(scripts, group[0]) {
			group = group[:1]
		}
		for _, name := range group {
			if slices.Contains(scripts, name) {
				commands = append(commands, words(npm, "run", name))
			}
		}
	}
	if commands == nil {
		return ""
	}
	// Unlike an install, `npm run` does not heed that setting.
	return `if [ "$(` + npm + ` config get ignore-scripts)" != true ]; then ` + and(commands...) + "; fi"
}

// pnpmScripts runs what the install has left pending.
func pnpmScripts(pnpm string, packages []scripted) (line, unfit string) {
	needed := false
	for _, p := range packages {
		for _, name := range []string{"prepublish", "preprepare", "postprepare", "pnpm:devPreinstall"} {
			if p.isOwn && slices.Contains(p.scripts, name) {
				return "", "`pnpm rebuild` and an install differ on the script " + name
			}
		}
		needed = needed || !p.isLink
	}
	if !needed {
		return "", ""
	}
	return pnpm + ` rebuild --pending $(test ! -e pnpm-workspace.yaml || echo --recursive)`, ""
}
