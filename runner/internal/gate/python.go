package gate

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

var (
	pythonManifests = []string{"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "tox.ini", "pytest.ini", "manage.py"}

	pythonTest = regexp.MustCompile(`(^|/)(test_[^/]*|[^/]*_test|tests?)\.py$`)
	// topPythonTest matches where a project without a manifest keeps its tests.
	topPythonTest = regexp.MustCompile(`^(tests?/)?(test_[^/]*|[^/]*_test)\.py$`)
	nestedPython  = regexp.MustCompile(`/(pyproject\.toml|setup\.py|manage\.py)$|^[^/]+/requirements\.txt$`)
	conftest      = regexp.MustCompile(`(^|/)conftest\.py$`)
	// testRequirements matches the files that list what tests need, and devRequirements those to fall back on.
	testRequirements = regexp.MustCompile(`^(requirements[-_./]test(s|ing)?|tests?[-_/]requirements)\.txt$`)
	devRequirements  = regexp.MustCompile(`^(requirements[-_./](dev|development|local)|dev[-_]requirements)\.txt$`)
	setupExtra       = regexp.MustCompile(`(?m)(?:["']|^)(tests?|testing|dev)(?:["']\s*:\s*[\[\w]|\s*=\s*[\[\n])`)
	toxCommands      = regexp.MustCompile(`(?m)^\[testenv\]|^\[(tool\.tox\.)?env_run_base\]`)
)

// marksPython takes bare tests for a project only where the root has no other.
func marksPython(dir folder) bool {
	return dir.has(pythonManifests...) || dir.isRoot() && dir.holds(topPythonTest) && !dir.has("go.mod", "Cargo.toml", "package.json", "pom.xml", "CMakeLists.txt")
}

// pyproject is what matters of a pyproject.toml.
type pyproject struct {
	BuildSystem map[string]toml.Primitive `toml:"build-system"`
	Project     struct {
		Name         string
		Dependencies []string
		Dynamic      []string
		Extras       map[string]toml.Primitive `toml:"optional-dependencies"`
	}
	Groups map[string]toml.Primitive `toml:"dependency-groups"`
	Tool   struct {
		UV struct {
			Workspace struct{ Members []string }
		}
		Poetry struct {
			Name  string
			Group map[string]toml.Primitive
		}
		PDM struct{ Scripts map[string]toml.Primitive }
	}
}

func readPyproject(dir folder) pyproject {
	var file pyproject
	_, _ = toml.Decode(dir.text("pyproject.toml"), &file) // the tool that reads it will say what is wrong
	return file
}

// forTests picks the extra or the group that has what tests need, or "".
func forTests(sets map[string]toml.Primitive) string {
	for _, name := range []string{"test", "tests", "testing", "dev"} {
		if _, ok := sets[name]; ok {
			return name
		}
	}
	return ""
}

func option(flag, value string) string {
	if value == "" {
		return ""
	}
	return flag + " " + value
}

func python(s site) recipe {
	file := readPyproject(s.folder)
	tests := ownPythonTests(s.folder)
	r := managedPython(s, file)
	_, hasScript := file.Tool.PDM.Scripts["test"]
	switch {
	case r.within == "" && len(tests) > 0 && usesTox(s):
		r.setup = and(makeVenv, venvPip+" tox", ".venv/bin/tox -e py --notest")
		r.gate = ".venv/bin/tox -e py"
		r.within = inVenv
		r.tests = true
		return r
	case r.within == "":
		r.setup = pipInstall(s.folder, file, len(tests) > 0 && usesPytest(s.folder, tests) || strings.Contains(s.declared, "pytest"))
		if r.setup != "" {
			r.within = inVenv
		}
	}
	if len(tests) == 0 {
		return r
	}
	r.tests = true
	interpreter := words(r.within, "python")
	switch {
	case r.within == inVenv:
		interpreter = ".venv/bin/python"
	case r.within == "" && s.hasFolder("src"):
		interpreter = "PYTHONPATH=src python3"
	case r.within == "":
		interpreter = "python3"
	}
	switch {
	case hasScript && r.within == "pdm run":
		r.gate = "pdm run test"
	case usesPytest(s.folder, tests):
		r.gate = interpreter + " -m pytest"
	case s.has("manage.py"):
		r.gate = interpreter + " manage.py test"
	default:
		r.gate = words(interpreter, "-m unittest discover", unittestOptions(s.folder, tests))
	}
	return r
}

func usesTox(s site) bool {
	if s.declared != "" {
		return strings.Contains(s.declared, "tox")
	}
	return toxCommands.MatchString(s.text("tox.ini", "tox.toml", "pyproject.toml"))
}

// managedPython is the setup of a project that has a tool for its environment. It is empty for others.
func managedPython(s site, file pyproject) recipe {
	root := s.workspace
	members := matching(file.Tool.UV.Workspace.Members)
	extra := forTests(file.Project.Extras)
	switch {
	case root.has("uv.lock") || members != nil || root.path != s.path:
		setup := "uv sync"
		if root.has("uv.lock") {
			setup += " --frozen"
		}
		if members != nil {
			setup += " --all-packages"
		}
		if group := forTests(file.Groups); group != "dev" { // uv installs that one by itself
			setup = words(setup, option("--group", group))
		}
		return recipe{setup: words(setup, option("--extra", extra)), within: "uv run --no-sync", members: members}
	case s.has("poetry.lock") || file.Tool.Poetry.Name != "":
		with := option("--with", forTests(file.Tool.Poetry.Group))
		return recipe{setup: words("poetry install --no-interaction", with, option("--extras", extra)), within: "poetry run"}
	case s.has("pdm.lock"):
		return recipe{setup: words("pdm install --frozen-lockfile", option("--group", extra)), within: "pdm run"}
	case s.has("Pipfile.lock"):
		return recipe{setup: "pipenv sync --dev", within: "pipenv run"}
	}
	return recipe{}
}

const (
	// makeVenv has the environment ignore itself, as Python does from 3.13 on.
	makeVenv = "python3 -m venv .venv && echo '*' > .venv/.gitignore"
	venvPip  = ".venv/bin/python -m pip install"
	inVenv   = `PATH="$PWD/.venv/bin:$PATH"`
)

// pipInstall fills a virtual environment. It is empty if the standard library is enough.
func pipInstall(dir folder, file pyproject, pytest bool) string {
	var wanted []string
	lists := dir.find(testRequirements)
	if lists == nil {
		lists = dir.find(devRequirements)
	}
	if dir.has("requirements.txt") {
		lists = slices.Insert(lists, 0, "requirements.txt")
	}
	for _, list := range lists {
		wanted = append(wanted, "-r", list)
	}
	upgrade := ""
	if group := forTests(file.Groups); group != "" {
		upgrade = venvPip + " --upgrade pip" // groups came with pip 25.1
		wanted = append(wanted, "--group", group)
	}
	if pytest {
		wanted = append(wanted, "pytest")
	}
	legacy := dir.text("setup.py", "setup.cfg")
	extra := forTests(file.Project.Extras)
	if named := setupExtra.FindStringSubmatch(legacy); named != nil {
		extra = cmp.Or(extra, named[1])
	}
	hasNeeds := len(file.Project.Dependencies) > 0 || slices.Contains(file.Project.Dynamic, "dependencies") ||
		strings.Contains(legacy, "install_requires") || strings.Contains(legacy, "ext_modules")
	if wanted == nil && !hasNeeds {
		return ""
	}
	if file.BuildSystem != nil || file.Project.Name != "" || dir.has("setup.py") {
		project := "."
		if extra != "" {
			project = quote(".[" + extra + "]")
		}
		wanted = slices.Insert(wanted, 0, "-e", project)
	}
	return and(makeVenv, upgrade, venvPip+" "+words(wanted...))
}

// ownPythonTests leaves out the tests of the projects below, and of what is no project.
func ownPythonTests(dir folder) []string {
	nested := slices.DeleteFunc(dir.find(nestedPython), func(manifest string) bool { return strings.HasPrefix(manifest, "test") })
	return slices.DeleteFunc(dir.find(pythonTest), func(test string) bool {
		top, _, isBelow := strings.Cut(test, "/")
		if isBelow && neverProject.MatchString(top) && !strings.Contains(strings.ToLower(top), "test") {
			return true
		}
		return slices.ContainsFunc(nested, func(manifest string) bool { return strings.HasPrefix(test, path.Dir(manifest)+"/") })
	})
}

// usesPytest is true unless all that can be seen points to unittest, whose tests pytest runs too.
func usesPytest(dir folder, tests []string) bool {
	settings := slices.Concat(pythonManifests, dir.find(testRequirements), dir.find(devRequirements))
	if dir.has("pytest.ini") || dir.holds(conftest) || strings.Contains(dir.text(settings...)+dir.text(tests...), "pytest") {
		return true
	}
	return !dir.has("manage.py") && !strings.Contains(dir.text(tests...), "unittest")
}

// unittestOptions point unittest at tests that it would not find by itself.
func unittestOptions(dir folder, tests []string) string {
	perFolder := map[string]int{}
	for _, test := range tests {
		perFolder[path.Dir(test)]++
	}
	start := slices.MaxFunc(slices.Sorted(maps.Keys(perFolder)), func(a, b string) int { return perFolder[a] - perFolder[b] })
	options := ""
	if start != "." && (!dir.has(start+"/__init__.py") || strings.HasPrefix(start, "src/")) {
		options = "-s " + quotePath(start)
	}
	if !slices.ContainsFunc(tests, func(test string) bool { return strings.HasPrefix(path.Base(test), "test") }) {
		options = words(options, "-p '*_test.py'")
	}
	return options
}
