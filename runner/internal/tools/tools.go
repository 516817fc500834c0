// Package tools makes the user's tools behave for the runner's children as they
// do in the user's shell. It passes on settings that are known to hold no
// credential, and gives package and version managers folders that they can write.
package tools

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/sandbox"
	"github.com/drover/drover/runner/internal/secret"
)

// Options describe the child that is to use the tools.
type Options struct {
	// Worktrees is the folder below which the child works.
	Worktrees string
	Sandboxed bool
	// Proxied says that the child connects through the runner, and so gets none of the user's proxies.
	Proxied bool
	// Secrets are kept out of every value.
	Secrets *secret.Set
}

// Kit is all that a child gets of the user's tools.
type Kit struct {
	// Env is the child's whole environment, before grants.
	Env  []string
	View sandbox.Tools
	// Variables and Files say what was passed on from the user's own.
	Variables, Files []Passed
	// Hosts are those that the settings name, such as registries and mirrors.
	Hosts []job.Host
	// Proxy is one that a tool's own settings name, if the child is Proxied. It may have a login.
	Proxy string
	// Managers are the version managers that choose what a worktree pins.
	Managers []string
	// Problems are settings files that could not be understood.
	Problems []error
}

// Passed is a variable or a settings file that a child gets.
type Passed struct {
	Name string
	// Partly says that something in it was left out.
	Partly bool
}

// builder makes a Kit.
type builder struct {
	Options
	places
	kit Kit
	env map[string]string
}

// Find reads the runner's environment and the user's settings files as they are now.
func Find(options Options) Kit {
	b := &builder{Options: options, places: findPlaces(), env: map[string]string{}}
	for _, variable := range process.Environment() {
		name, value, _ := strings.Cut(variable, "=")
		b.env[name] = value
	}
	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		name, value, _ := strings.Cut(variable, "=")
		b.passVariable(name, value)
	}
	if filepath.IsAbs(b.home) {
		b.addLauncher()
		if b.Sandboxed {
			b.copySettings()
			b.coverSystemLogins()
			b.addFolders()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.env)) {
		b.kit.Env = append(b.kit.Env, name+"="+b.env[name])
	}
	return b.kit
}

func (b *builder) passVariable(name, value string) {
	kind := variableKind(name)
	if kind == unknown || b.leavesOutProxy(kind, name, value) {
		return
	}
	safe := b.pass(kind, value)
	if safe == "" && value != "" {
		return
	}
	b.env[name] = safe
	b.kit.Variables = append(b.kit.Variables, Passed{Name: name, Partly: safe != value})
}

func (b *builder) copySettings() {
	for _, t := range known {
		if t.files == nil {
			continue
		}
		for _, file := range t.files(b.places) {
			b.copyFile(t, file)
		}
	}
}

// copyFile shows a settings file as a copy that has only the tool's known keys.
func (b *builder) copyFile(t tool, file settingsFile) {
	content, found := readFile(file.path)
	if !found {
		return
	}
	f := &filter{builder: b, keys: t.keys}
	safe, err := file.format(f, strings.TrimPrefix(string(content), "\uFEFF"))
	if err != nil {
		// A parser's own words may quote a credential.
		b.kit.Problems = append(b.kit.Problems, fmt.Errorf("%s has a syntax error, so its settings are not passed on", file.path))
		return
	}
	b.kit.View.Copies = append(b.kit.View.Copies, sandbox.Copy{Path: file.path, Content: []byte(safe)})
	b.kit.Files = append(b.kit.Files, Passed{Name: file.path, Partly: f.leftOut})
}

// maxFile is larger than a settings file or a bundle of certificates.
const maxFile = 4 << 20

// readFile passes over what is missing, unreadable or no ordinary file.
func readFile(path string) (content []byte, found bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxFile {
		return nil, false
	}
	content, err = os.ReadFile(path)
	return content, err == nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
