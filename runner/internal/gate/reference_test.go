package gate

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"github.com/drover/drover/infra/testenv/reference"
)

// smallProjects has the least that makes a project of each kind.
var smallProjects = []struct {
	kind  string
	files commit
}{
	{"npm", commit{"package.json": pkg(`"test": "jest"`), "package-lock.json": ""}},
	{"npm, with `typecheck` and `build` scripts", commit{"package.json": pkg(`"typecheck": "tsc", "build": "vite build", "test": "jest"`)}},
	{"pnpm", commit{"package.json": pkg(`"test": "jest"`), "pnpm-lock.yaml": ""}},
	{"Yarn", commit{"package.json": pkg(`"test": "jest"`), "yarn.lock": ""}},
	{"Bun", commit{"package.json": pkg(`"test": "bun test"`), "bun.lock": ""}},
	{"Go", commit{"go.mod": ""}},
	{"Go, with a `test` target", commit{"go.mod": "", "Makefile": "test:\n\tgo test ./..."}},
	{"Rust", commit{"Cargo.toml": ""}},
	{"uv", commit{"pyproject.toml": "[project]\nname = 'a'\n[dependency-groups]\ndev = ['pytest']", "uv.lock": "", "tests/test_a.py": ""}},
	{"Poetry", commit{"pyproject.toml": "[tool.poetry]\nname = 'a'", "poetry.lock": "", "tests/test_a.py": ""}},
	{"PDM, with a `test` script", commit{"pyproject.toml": "[tool.pdm.scripts]\ntest = 'pytest'", "pdm.lock": "", "tests/test_a.py": ""}},
	{"Pipenv", commit{"Pipfile": "", "Pipfile.lock": "", "tests/test_a.py": ""}},
	{"tox", commit{"tox.ini": "[testenv]\ncommands = pytest", "setup.py": "", "tests/test_a.py": ""}},
	{"pip", commit{"requirements.txt": "", "tests/test_a.py": ""}},
	{"Django", commit{"manage.py": "", "requirements.txt": "django", "shop/tests.py": ""}},
	{"Python's own unittest", commit{"tests/test_a.py": "import unittest"}},
	{"Maven", commit{"pom.xml": ""}},
	{"Maven's wrapper", commit{"pom.xml": "", "mvnw": "#!/bin/sh"}},
	{"Gradle", commit{"build.gradle": ""}},
	{"Gradle's wrapper", commit{"build.gradle": "", "gradlew": "#!/bin/sh"}},
	{"Rake", commit{"Gemfile": "", "Rakefile": "Rake::TestTask.new do |t|"}},
	{"RSpec", commit{"Gemfile": "", "Gemfile.lock": "", "spec/a_spec.rb": ""}},
	{"PHP", commit{"composer.json": "{}", "phpunit.xml": ""}},
	{".NET", commit{"App.sln": ""}},
	{"Elixir", commit{"mix.exs": ""}},
	{"Swift", commit{"Package.swift": "", "Tests/AppTests/AppTests.swift": ""}},
}

func TestReferenceOfGuesses(t *testing.T) {
	page := reference.NewPage(t, "Guesses of setup and the gate")
	page.Paragraph("These are the commands that `auto` finds in a small project of each kind, on a runner that has its tools.")
	page.Table("Project", "Its files", "Setup", "Gate")
	installed := func(string) bool { return true }
	shown := map[*ecosystem]bool{}
	for _, small := range smallProjects {
		files := small.files.load(t)
		plan := resolve(auto, files, installed)
		if plan.gate == "" {
			t.Errorf("no gate is found for %s", small.kind)
		}
		page.Row(small.kind, reference.Code(slices.Sorted(maps.Keys(small.files))...), cmp.Or(reference.Code(plan.setup), "none"), reference.Code(plan.gate))
		for _, found := range detect(files, installed) {
			shown[found.ecosystem] = true
		}
	}
	for _, e := range ecosystems {
		if !shown[e] {
			t.Errorf("smallProjects has none that uses %s", e.tools)
		}
	}
	page.Check("gate.md")
}
