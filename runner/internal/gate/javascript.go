package gate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// packageFile is what matters of a package.json.
type packageFile struct {
	PackageManager  string
	Dependencies    map[string]json.RawMessage
	DevDependencies map[string]json.RawMessage
	// Workspaces is a list of patterns, or an object that has one.
	Workspaces json.RawMessage
}

func readPackage(dir folder) packageFile {
	var file packageFile
	_ = json.Unmarshal([]byte(dir.text("package.json")), &file) // a field that cannot be read stays empty
	return file
}

var (
	docsBuilder      = regexp.MustCompile(`\b(docusaurus|vitepress|vuepress|docsify|mintlify|honkit|gitbook|hugo|jekyll|mkdocs|antora|typedoc)\b`)
	watchesOutsideCI = regexp.MustCompile(`\b(react-scripts|react-app-rewired|craco|tsdx|dts) test\b`)
	// passesOn matches a script that has the members of a workspace run theirs.
	passesOn   = regexp.MustCompile(`\b(turbo|lerna|nx|workspaces?|filter|recursive)\b| -(r|w|ws|F)\b`)
	memberFile = regexp.MustCompile(`/package\.json$`)
	rewrites   = regexp.MustCompile(`--(write|fix|apply)\b`)
)

func javaScript(s site) recipe {
	manager := packageManagerOf(s)
	r := recipe{setup: manager.install, members: matching(workspacePatterns(s.folder))}
	if manager.scripts != nil {
		r.frozen = &manager
	}
	scripts := scriptsOf(s.read("package.json"))
	run := func(script string) string {
		switch {
		case script == "":
			return ""
		case watchesOutsideCI.MatchString(scripts.text(script)):
			return words("CI=true", manager.command, "run", script)
		}
		return words(manager.command, "run", script)
	}
	chosen, runsTests := scripts.choose()
	if runsTests && chosen != "gate" && passesToUnusable(s.folder, r.members, scripts, chosen) {
		runsTests = false
	}
	r.tests = runsTests
	r.whole = chosen == "gate"
	if runsTests && !testName.MatchString(chosen) {
		r.gate = run(chosen)
		return r
	}
	if check := scripts.firstUsable("ci", "check", "verify"); !rewrites.MatchString(scripts.text(check)) {
		r.gate = run(check)
	}
	r.gate = cmp.Or(r.gate, run(scripts.firstUsable("typecheck", "type-check")))
	if scripts.usable("build") && !docsBuilder.MatchString(scripts.text("build")) {
		r.gate = and(r.gate, run("build"))
	}
	if runsTests {
		r.gate = and(r.gate, run(chosen))
	} else if once := withoutWatching(scripts["test"].commands); once != "" {
		r.gate = and(r.gate, `PATH="$PWD/node_modules/.bin:$PATH" sh -c `+quote(once))
		r.tests = true
	} else if docsBuilder.MatchString(scripts.text("build")) {
		r.gate = ""
	}
	return r
}

// passesToUnusable reports whether a workspace's script runs a script of a member that is no gate.
func passesToUnusable(root folder, isMember func(string) bool, scripts tasks, name string) bool {
	if isMember == nil || !passesOn.MatchString(scripts.text(name)) {
		return false
	}
	return slices.ContainsFunc(root.find(memberFile), func(file string) bool {
		return isMember(path.Dir(file)) && scriptsOf(root.read(file)).unfit(name)
	})
}

// withoutWatching returns a script that runs once when its watch flag is taken away, or "".
func withoutWatching(script string) string {
	once := strings.TrimSpace(watchFlag.ReplaceAllString(script, " "))
	if once == script || !testTool.MatchString(once) || neverEnds.MatchString(once) {
		return ""
	}
	return once
}

// scriptsOf reads the scripts of a package.json or a composer.json.
func scriptsOf(manifest []byte) tasks {
	var raw map[string]json.RawMessage
	_ = json.Unmarshal(rawScripts(manifest), &raw) // what is not a script is passed over
	scripts := tasks{}
	for name, value := range raw {
		lines := make([]string, 1)
		if json.Unmarshal(value, &lines[0]) != nil && json.Unmarshal(value, &lines) != nil {
			continue
		}
		for _, line := range lines {
			scripts.add(name, task{commands: line})
			if called, isCall := strings.CutPrefix(line, "@"); isCall { // Composer's way to run another script
				scripts.add(name, task{needs: taskWord.FindAllString(called, 1)})
			}
		}
	}
	return scripts
}

// rawScripts returns the text of a manifest's scripts, or nil.
func rawScripts(manifest []byte) []byte {
	var fields map[string]json.RawMessage
	if json.Unmarshal(bytes.TrimPrefix(manifest, []byte("\ufeff")), &fields) != nil {
		return nil
	}
	return fields["scripts"]
}

func workspacePatterns(dir folder) []string {
	// Each of these is absent or in another form for most projects, and then adds nothing.
	var listed []string
	var nested, pnpm, lerna struct{ Packages []string }
	workspaces := readPackage(dir).Workspaces
	_ = json.Unmarshal(workspaces, &listed)
	_ = json.Unmarshal(workspaces, &nested)
	_ = yaml.Unmarshal(dir.read("pnpm-workspace.yaml"), &pnpm)
	_ = json.Unmarshal(dir.read("lerna.json"), &lerna)
	for _, patterns := range [][]string{pnpm.Packages, listed, nested.Packages, lerna.Packages} {
		if len(patterns) > 0 {
			return patterns
		}
	}
	return nil
}

// packageManager is how a project's packages are installed, and its scripts run.
type packageManager struct {
	command, install string
	// scripts is set for a frozen install that can leave its scripts for later. It
	// returns the command that runs them, or why there is none.
	scripts func(command string, packages []scripted) (line, unfit string)
}

var (
	pinnedManager = regexp.MustCompile(`^(npm|pnpm|yarn|bun)@(\d[\w.-]*)`)
	pnpmLockfile  = regexp.MustCompile(`^lockfileVersion: *['"]?(\d+)`)
	// pnpmFor gives the last pnpm that reads an old format of lockfile.
	pnpmFor = map[string]string{"5": "7", "6": "8"}

	lockfiles = map[string][]string{
		"pnpm": {"pnpm-lock.yaml"}, "yarn": {"yarn.lock"}, "bun": {"bun.lock", "bun.lockb"}, "npm": {"package-lock.json", "npm-shrinkwrap.json"},
	}
)

func packageManagerOf(s site) packageManager {
	root := s.workspace
	file := readPackage(root)
	name, version := managerNamed(root, file)
	// Yarn 2 and later take other flags, and are not on npm under that name.
	berry := name == "yarn" && (root.has(".yarnrc.yml") || version != "" && !strings.HasPrefix(version, "1."))
	command := name
	switch {
	case berry && version != "" && !strings.Contains(root.text(".yarnrc.yml"), "yarnPath") && s.installed("corepack"):
		command = "corepack yarn"
	case name == "npm" || s.installed(name):
	case name == "yarn":
		command = "npx --yes yarn@1"
	default:
		// Unlike corepack, npx also puts the manager on the PATH of the scripts that call it.
		command = "npx --yes " + name + "@" + cmp.Or(version, "latest")
	}
	install := command + " install"
	switch locked := root.has(lockfiles[name]...); {
	case locked && name == "npm":
		install = "npm ci"
	case locked && berry:
		install += " --immutable"
	case locked:
		install += " --frozen-lockfile"
	case len(file.Dependencies)+len(file.DevDependencies) == 0 && workspacePatterns(root) == nil && len(scriptsOf(root.read("package.json"))) == 0:
		install = "" // With scripts there is an install even so, because the work may add the first dependency.
	case name == "npm":
		install += " --no-package-lock"
	case name == "bun":
		install += " --no-save"
	case berry:
		install += " --no-immutable"
	default:
		install += " --no-lockfile"
	}
	manager := packageManager{command: command, install: install}
	if root.has(lockfiles[name]...) {
		manager.scripts = scriptRunners[name]
	}
	return manager
}

// managerNamed goes by the field packageManager, and then by the lockfile. The version may be empty.
func managerNamed(root folder, file packageFile) (name, version string) {
	if pinned := pinnedManager.FindStringSubmatch(file.PackageManager); pinned != nil {
		return pinned[1], pinned[2]
	}
	if root.has("pnpm-lock.yaml", "pnpm-workspace.yaml") {
		version = "10"
		if format := pnpmLockfile.FindSubmatch(root.read("pnpm-lock.yaml")); format != nil {
			version = cmp.Or(pnpmFor[string(format[1])], version)
		}
		return "pnpm", version
	}
	for _, name := range []string{"yarn", "bun"} {
		if root.has(lockfiles[name]...) {
			return name, ""
		}
	}
	return "npm", ""
}
