package sandbox

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// toolchains returns what the programs on PATH need in order to run.
func toolchains() []string {
	var paths []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		dir = filepath.Clean(dir)
		paths = append(paths, dir)
		if needsOnlySystem(dir) {
			continue
		}
		paths = append(paths, installation(filepath.Join(realPath(dir), "program")))
		entries, _ := os.ReadDir(dir) // PATH may name folders that are gone
		for _, entry := range entries {
			if program := filepath.Join(dir, entry.Name()); entry.Type() == fs.ModeSymlink && isProgram(program) {
				paths = append(paths, installation(realPath(program)))
				paths = append(paths, linkTargets(program)...)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths))) // Many programs share an installation.
}

// needsOnlySystem is false for /usr/local/bin, whose links may lead anywhere.
func needsOnlySystem(dir string) bool { return isSystem(realPath(dir)) && dir != "/usr/local/bin" }

func isSystemProgram(name string) bool {
	program, err := exec.LookPath(name)
	return err == nil && needsOnlySystem(filepath.Dir(program)) && isSystem(realPath(program))
}

// linkTargets returns each step from a link to its file. A link on PATH often
// leads to another one, in a package's own bin folder.
func linkTargets(path string) []string {
	const maxSteps = 8
	var targets []string
	for range maxSteps {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(realPath(filepath.Dir(path)), target)
		}
		targets = append(targets, target)
		path = target
	}
	return targets
}

// programFiles returns a command's program, and the files that its arguments name.
func programFiles(args []string) []string {
	var paths []string
	for _, arg := range args {
		if _, value, isOption := strings.Cut(arg, "="); isOption && strings.HasPrefix(arg, "-") {
			arg = value
		}
		if info, err := os.Stat(arg); filepath.IsAbs(arg) && err == nil && info.Mode().IsRegular() {
			paths = append(paths, arg, installation(realPath(arg)))
		}
	}
	return paths
}

// installation returns the folder that a program was installed into, or the
// program itself if its surroundings may be anything else.
func installation(program string) string {
	if before, _, found := strings.Cut(program, "/node_modules/"); found {
		return before + "/node_modules"
	}
	bin := filepath.Dir(program)
	prefix := filepath.Dir(bin)
	has := func(name string) bool { return isDir(filepath.Join(prefix, name)) }
	if filepath.Base(bin) == "bin" && filepath.Base(prefix) != ".local" && !has(".git") && (has("lib") || has("libexec") || has("pkg/tool")) {
		return prefix
	}
	return program
}

func isSystem(path string) bool {
	return slices.ContainsFunc(systemPaths, func(system string) bool { return strings.HasPrefix(path+"/", system+"/") })
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
