package gate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ecosystem is a language with its tools.
type ecosystem struct {
	// marks reports whether a folder has such a project.
	marks  func(folder) bool
	recipe func(site) recipe
	// tools matches a command that uses the ecosystem.
	tools *regexp.Regexp
	// definedIn names the files that say what its gate runs, and reads the
	// further files that recipe looks into.
	definedIn, reads []string
	// testsAllBelow says that a project's tests include those of projects below it.
	testsAllBelow bool
	// embedded has its gates run first, because other languages embed what it builds.
	embedded bool
}

// site is where a recipe is worked out.
type site struct {
	folder
	// workspace is the folder that installs for this one. Mostly it is the same.
	workspace folder
	// declared is what a task runner's target here runs, if that is the gate.
	declared  string
	installed func(program string) bool
}

// recipe is how to set one project up, and how to check it.
type recipe struct {
	setup, gate string
	// frozen is set if a lockfile's part of the setup can be shared.
	frozen *packageManager
	// tests says that the gate runs tests, and does not only build or lint.
	tests bool
	// whole says that the repository itself calls this its gate, so that nothing is added to it.
	whole bool
	// within goes before a command that needs what setup has installed.
	within string
	// members reports whether a folder below belongs to this workspace. It is nil for a lone project.
	members func(dir string) bool
	// sources are further files that define the gate.
	sources []string
}

var ecosystems = []*ecosystem{
	{
		marks: markedBy("package.json"), recipe: javaScript, embedded: true,
		tools:     regexp.MustCompile(`(?i)\b(npm|npx|pnpm|yarn|bunx?|node|node_modules|jest|vitest|mocha)\b`),
		definedIn: []string{"package.json", ".npmrc"},
		reads:     []string{"pnpm-workspace.yaml", "pnpm-lock.yaml", "lerna.json", ".yarnrc.yml"},
	},
	{
		marks: markedBy("go.mod"), recipe: golang,
		tools:     regexp.MustCompile(`(?i)\b(go|gotest|gotestsum|gocmd|ginkgo)\b`),
		definedIn: []string{"go.work"},
	},
	{
		marks: markedBy("Cargo.toml"), recipe: cargo,
		tools:     regexp.MustCompile(`(?i)\bcargo\b`),
		definedIn: []string{"Cargo.toml", ".cargo/config.toml", ".cargo/config"},
	},
	{
		marks: marksPython, recipe: python, testsAllBelow: true,
		tools:     regexp.MustCompile(`(?i)\b(python[\d.]*|py\.?test|tox|nox|uv|poetry|pdm|pipenv|hatch|coverage)\b`),
		definedIn: []string{"pyproject.toml", "tox.ini", "tox.toml", "pytest.ini", ".pytest.ini", "pytest.toml", "setup.cfg"},
		reads:     []string{"setup.py", "Pipfile", "*requirements*.txt", "test.txt", "tests.txt", "dev.txt"},
	},
	{
		marks: markedBy("pom.xml"), recipe: maven, testsAllBelow: true,
		tools:     regexp.MustCompile(`(?i)\bmvnw?\b`),
		definedIn: []string{"pom.xml", "mvnw", ".mvn/maven.config", ".mvn/jvm.config"},
	},
	{
		marks: marksGradle, recipe: gradle, testsAllBelow: true,
		tools:     regexp.MustCompile(`(?i)\bgradlew?\b`),
		definedIn: []string{"build.gradle", "build.gradle.kts", "gradlew"},
	},
	{
		marks: markedBy("Gemfile"), recipe: ruby, testsAllBelow: true,
		tools:     regexp.MustCompile(`(?i)\b(bundle|rake|rspec|ruby|rails)\b`),
		definedIn: []string{"Rakefile", ".rspec"},
	},
	{
		marks: markedBy("composer.json"), recipe: php, testsAllBelow: true,
		tools:     regexp.MustCompile(`(?i)\b(php|composer|phpunit|pest)\b`),
		definedIn: slices.Concat([]string{"composer.json"}, phpunitFiles),
	},
	{
		marks: marksDotnet, recipe: dotnet, testsAllBelow: true,
		tools:     regexp.MustCompile(`(?i)\bdotnet\b`),
		definedIn: []string{"*.sln", "*.slnx", "*.csproj", "*.fsproj", "Directory.Build.props"},
	},
	{
		marks: markedBy("mix.exs"), recipe: always("mix deps.get", "mix test"), testsAllBelow: true,
		tools: regexp.MustCompile(`\bmix\b`),
	},
	{
		marks: markedBy("Package.swift"), recipe: swift, testsAllBelow: true,
		tools: regexp.MustCompile(`\bswift\b`),
	},
}

func markedBy(names ...string) func(folder) bool {
	return func(dir folder) bool { return dir.has(names...) }
}

func always(setup, gate string) func(site) recipe {
	return func(site) recipe { return recipe{setup: setup, gate: gate, tests: true} }
}

func everyFolder(string) bool { return true }

// matching makes a workspace's members of its patterns, of which "!" negates one.
func matching(patterns []string) func(string) bool {
	if len(patterns) == 0 {
		return nil
	}
	return func(dir string) bool {
		isMember := false
		for _, pattern := range patterns {
			pattern, negated := strings.CutPrefix(pattern, "!")
			if matched, _ := doublestar.Match(path.Clean(pattern), dir); matched { // a bad pattern matches nothing
				isMember = !negated
			}
		}
		return isMember
	}
}
