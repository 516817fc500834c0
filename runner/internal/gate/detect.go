// Package gate works out and runs a repository's own commands: setup, format
// and the gate.
package gate

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
)

// Files are the files at the top of a commit, by name. Only those that Sources
// names need their content.
type Files map[string][]byte

const manifest = "package.json"

// In the order in which make and just look for them.
var (
	makefiles = []string{"GNUmakefile", "makefile", "Makefile"}
	justfiles = []string{"justfile", "Justfile", "JUSTFILE", ".justfile"}
	npmFiles  = []string{manifest, ".npmrc"}
)

// Sources names the files whose content decides what a gate is.
func Sources() []string { return slices.Concat(npmFiles, makefiles, justfiles) }

func (f Files) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { _, ok := f[name]; return ok })
}

// Plan is a repository's commands with Auto resolved.
type Plan struct {
	setup, format, gate string
	// test is empty where the gate is the tests.
	test string
	// auto says that the gate was looked for, and definedIn which files define
	// the one that was found.
	auto      bool
	definedIn []string
	base      Files
}

// Resolve works commands out from the files of the base, which no coder has touched.
func Resolve(commands job.Commands, base Files) Plan {
	plan := Plan{setup: string(commands.Setup), gate: string(commands.Gate), base: base}
	if commands.Setup == job.Auto {
		plan.setup = findSetup(base)
	}
	if commands.Format != job.Auto { // no formatter is ever guessed
		plan.format = string(commands.Format)
	}
	if commands.Gate == job.Auto {
		plan.auto = true
		plan.gate, plan.definedIn = findGate(base)
	}
	if string(commands.Test) != plan.gate {
		plan.test = string(commands.Test)
	}
	return plan
}

// SetupCommand is the setup's command line, or empty if there is none.
func (p Plan) SetupCommand() string { return p.setup }

// GateCommand is all that Judge runs, as a command line, or empty if that is nothing.
func (p Plan) GateCommand() string {
	if p.test != "" && p.gate != "" {
		return p.test + " && " + p.gate
	}
	return p.test + p.gate
}

// findSetup has nothing for Go and Cargo, which fetch locked modules as they build.
func findSetup(base Files) string {
	var installs []string
	if _, install := packageManager(base); install != "" && base.has(manifest) {
		installs = append(installs, install)
	}
	for _, other := range []struct{ lockfile, install string }{
		{"uv.lock", "uv sync --frozen"},
		{"poetry.lock", "poetry install --no-interaction"},
		{"Gemfile.lock", "BUNDLE_FROZEN=true bundle install"},
		{"composer.lock", "composer install --no-interaction"},
	} {
		if base.has(other.lockfile) {
			installs = append(installs, other.install)
		}
	}
	return strings.Join(installs, " && ")
}

func packageManager(base Files) (name, install string) {
	switch {
	case base.has("pnpm-lock.yaml"):
		return "pnpm", "pnpm install --frozen-lockfile"
	case base.has("yarn.lock") && base.has(".yarnrc.yml"):
		return "yarn", "yarn install --immutable"
	case base.has("yarn.lock"):
		return "yarn", "yarn install --frozen-lockfile"
	case base.has("bun.lock", "bun.lockb"):
		return "bun", "bun install --frozen-lockfile"
	case base.has("package-lock.json", "npm-shrinkwrap.json"):
		return "npm", "npm ci"
	}
	return "npm", ""
}

func findGate(base Files) (command string, definedIn []string) {
	manager, _ := packageManager(base)
	if scripts := base.scripts(manager, "gate", "ci", "check", "verify"); scripts != nil {
		return scripts[0], npmFiles
	}
	for _, target := range []string{"gate", "ci", "check"} {
		switch {
		case base.firstMatches(makefiles, `(?m)^([^\s:=#]+[ \t]+)*`+target+`([ \t][^:=#\n]*)?::?([^:=]|$)`):
			return "make " + target, makefiles
		case base.firstMatches(justfiles, `(?m)^(@?`+target+`([ \t][^:\n]*)?:([^=]|$)|alias +`+target+` *:=)`):
			return "just " + target, justfiles
		}
	}
	if scripts := base.scripts(manager, "typecheck", "build", "test"); scripts != nil {
		return strings.Join(scripts, " && "), npmFiles
	}
	switch {
	case base.has("go.mod"):
		return "go vet ./... && go test ./...", nil
	case base.has("Cargo.toml"):
		return "cargo check --all-targets && cargo test", nil
	}
	return "", nil
}

// firstMatches looks only in the first of the named files that exists.
func (f Files) firstMatches(names []string, pattern string) bool {
	for _, name := range names {
		if content, ok := f[name]; ok {
			return regexp.MustCompile(pattern).Match(content)
		}
	}
	return false
}

// scripts returns the commands that run those of the named scripts that exist.
func (f Files) scripts(manager string, names ...string) []string {
	var scripts map[string]string
	_ = json.Unmarshal(rawScripts(f[manifest]), &scripts) // what is not a script is passed over
	var commands []string
	for _, name := range names {
		// npm init writes a test script that only fails.
		if script := scripts[name]; script != "" && !strings.Contains(script, "Error: no test specified") {
			commands = append(commands, manager+" run "+name)
		}
	}
	return commands
}

// rawScripts returns the text of a manifest's scripts, or nil.
func rawScripts(manifest []byte) []byte {
	var fields map[string]json.RawMessage
	if json.Unmarshal(bytes.TrimPrefix(manifest, []byte("\ufeff")), &fields) != nil {
		return nil
	}
	return fields["scripts"]
}
