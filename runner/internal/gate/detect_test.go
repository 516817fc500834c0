package gate

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/secret"
)

// commit is the files of a repository, by path.
type commit map[string]string

func (c commit) load(t *testing.T) Files {
	t.Helper()
	files, err := Load(slices.Sorted(maps.Keys(c)), func(paths []string) (map[string][]byte, error) {
		contents := map[string][]byte{}
		for _, path := range paths {
			contents[path] = append([]byte{}, c[path]...)
		}
		return contents, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func (c commit) with(changes commit) commit {
	changed := maps.Clone(c)
	maps.Copy(changed, changes)
	return changed
}

// shell writes the files into a folder.
func (c commit) shell(t *testing.T) Shell {
	t.Helper()
	dir := t.TempDir()
	for name, content := range c {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Shell{Dir: dir, Env: process.Environment(), Start: process.Start, Secrets: new(secret.Set), Timeout: time.Minute}
}

func pkg(list string) string { return string(scripts(list)) }

const (
	goGate     = "go vet ./... && go test ./..."
	npmInstall = "npm install --no-package-lock"
	cargoGate  = "cargo check --all-targets && cargo test"
	pytestGate = ".venv/bin/python -m pytest"
	pip        = makeVenv + " && " + venvPip
)

func TestDetection(t *testing.T) {
	jest := pkg(`"test": "jest"`)
	for name, c := range map[string]struct {
		base        commit
		setup, gate string
	}{
		"nothing": {commit{"README.md": ""}, "", ""},

		"a ci script that tests":       {commit{"package.json": pkg(`"ci": "run-s lint test:*", "test:a": "jest", "lint": "x"`), "pnpm-lock.yaml": ""}, "pnpm install --frozen-lockfile", "pnpm run ci"},
		"a ci script that installs":    {commit{"package.json": pkg(`"ci": "rm -rf node_modules && npm ci", "test": "jest"`), "package-lock.json": ""}, "npm ci", "npm run test"},
		"a ci script that publishes":   {commit{"package.json": pkg(`"ci": "npm test && npm publish", "test": "jest"`)}, npmInstall, "npm run test"},
		"a check that only lints":      {commit{"package.json": pkg(`"check": "eslint src test", "test": "jest"`)}, npmInstall, "npm run check && npm run test"},
		"a check that rewrites":        {commit{"package.json": pkg(`"check": "biome check --write", "test": "jest"`)}, npmInstall, "npm run test"},
		"a byte order mark":            {commit{"package.json": "\ufeff" + pkg(`"//": [], "check": "x"`), "yarn.lock": "", ".yarnrc.yml": ""}, "yarn install --immutable", "yarn run check"},
		"the test that npm init makes": {commit{"package.json": pkg(`"test": "echo \"Error: no test specified\" && exit 1"`)}, npmInstall, ""},
		"watching, with another way":   {commit{"package.json": pkg(`"test": "jest --watch", "test:ci": "jest"`)}, npmInstall, "npm run test:ci"},
		"watching, with no other way":  {commit{"package.json": pkg(`"test": "jest --watchAll -i"`)}, npmInstall, `PATH="$PWD/node_modules/.bin:$PATH" sh -c 'jest -i'`},
		"watching outside CI":          {commit{"package.json": pkg(`"test": "react-scripts test"`)}, npmInstall, "CI=true npm run test"},
		"no lockfile":                  {commit{"package.json": `{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}`}, "npm install --no-package-lock", "npm run test"},
		"a manager that is missing":    {commit{"package.json": `{"scripts": {"test": "jest"}, "packageManager": "bun@1.2.3+sha1.ab"}`, "bun.lock": ""}, "npx --yes bun@1.2.3 install --frozen-lockfile", "npx --yes bun@1.2.3 run test"},
		"a pinned Yarn":                {commit{"package.json": `{"scripts": {"test": "jest"}, "packageManager": "yarn@4.1.0"}`, "yarn.lock": ""}, "corepack yarn install --immutable", "corepack yarn run test"},
		"a script named gate is all":   {commit{"package.json": pkg(`"gate": "x"`), "go.mod": "", "Makefile": "test:\n\t./t"}, npmInstall, "npm run gate"},

		"a target beats the tool":    {commit{"Makefile": "include mk/common.mk\r\ntest: fixtures\r\n", "mk/common.mk": "test:\n\t$(GO) test ./...", "go.mod": ""}, "", "make test"},
		"a shared makefile":          {commit{"Makefile": "-include $(ROOT)/common", "common": "%: common-% ;\ncommon-test:\n\tgo test", "go.mod": ""}, "", "make test"},
		"what is no target":          {commit{"Makefile": ".PHONY: ci\ngate := 1\nci ::= 2\ntest: A = 1\n# check:\npre-check: check\n\techo check: x\n", "go.mod": ""}, "", goGate},
		"a check that tests":         {commit{"Makefile": "lint check: vet \\\n test\ntest:\n\tgo test", "go.mod": ""}, "", "make check"},
		"a check beside the tests":   {commit{"Makefile": "check:\n\ttest -z \"$$(gofmt -l .)\"\ntest:\n\tgo test", "go.mod": ""}, "", "make test"},
		"a check without the tests":  {commit{"Makefile": "check:\n\tgolangci-lint run", "go.mod": ""}, "", "make check && " + goGate},
		"a target that needs Docker": {commit{"Makefile": "test:\n\tdocker compose run app go test", "go.mod": ""}, "", goGate},
		"a folder named test":        {commit{"Makefile": "test:\n\t./t", "test/a": ""}, "", "make --always-make test"},
		"a target in the venv":       {commit{"Makefile": "test:\n\tpytest", "requirements.txt": "", "tox.ini": "[testenv]", "test_a.py": ""}, pip + " -r requirements.txt pytest", inVenv + " make test"},
		"just":                       {commit{"justfile": "gate := 'x'\nci name:\n  cargo test\n@check mode='a:b': test\ntest:\n  cargo test", "Cargo.toml": ""}, "", "just check"},
		"Task":                       {commit{"Taskfile.yml": "tasks:\n  ci:\n    desc: docker run\n    cmds: [{task: test}]\n  test: go test", "go.mod": ""}, "", "task ci"},

		"uv":              {commit{"pyproject.toml": "[dependency-groups]\ndev = []\ntests = ['pytest']", "uv.lock": "", "tests/test_a.py": ""}, "uv sync --frozen --group tests", "uv run --no-sync python -m pytest"},
		"Poetry":          {commit{"pyproject.toml": "[tool.poetry]\nname = 'a'\n[tool.poetry.group.test]", "tests/test_a.py": ""}, "poetry install --no-interaction --with test", "poetry run python -m pytest"},
		"PDM":             {commit{"pyproject.toml": "[tool.pdm.scripts]\ntest = 'pytest'", "pdm.lock": "", "tests/test_a.py": ""}, "pdm install --frozen-lockfile", "pdm run test"},
		"tox":             {commit{"tox.ini": "[testenv]\ncommands = pytest", "setup.py": "", "tests/test_a.py": ""}, pip + " tox && .venv/bin/tox -e py --notest", ".venv/bin/tox -e py"},
		"an extra":        {commit{"pyproject.toml": "[project]\nname = 'a'\n[project.optional-dependencies]\ntest = []", "tests/test_a.py": ""}, pip + " -e '.[test]' pytest", pytestGate},
		"requirements":    {commit{"requirements.txt": "", "requirements-dev.txt": "pytest", "a_test.py": ""}, pip + " -r requirements.txt -r requirements-dev.txt pytest", pytestGate},
		"unittest":        {commit{"a.py": "", "tests/test_a.py": "import unittest"}, "", "python3 -m unittest discover -s tests"},
		"Django":          {commit{"manage.py": "", "requirements.txt": "django", "shop/tests.py": ""}, pip + " -r requirements.txt", ".venv/bin/python manage.py test"},
		"Maven":           {commit{"pom.xml": "", "mvnw": "#!/bin/sh", "core/pom.xml": "", "build.gradle": ""}, "", "sh ./mvnw --batch-mode test"},
		"Gradle":          {commit{"settings.gradle.kts": "", "gradlew": "#!/usr/bin/env bash", "app/build.gradle.kts": ""}, "", "bash ./gradlew --no-daemon test"},
		"Rake":            {commit{"Gemfile": "", "Rakefile": "Rake::TestTask.new do |t|"}, "bundle install", "bundle exec rake test"},
		"RSpec":           {commit{"Gemfile": "", "Gemfile.lock": "", "spec/a_spec.rb": ""}, "BUNDLE_FROZEN=true bundle install", "bundle exec rspec"},
		"Composer":        {commit{"composer.json": pkg(`"check": ["@lint", "@test"], "test": "phpunit"`)}, "composer install --no-interaction", "composer run-script --no-interaction --timeout=0 check"},
		"PHPUnit":         {commit{"composer.json": "{}", "phpunit.xml.dist": ""}, "composer install --no-interaction", "vendor/bin/phpunit"},
		"a solution":      {commit{"src/My App.sln": "", "src/My App.Docs.sln": "", "src/A/A.csproj": ""}, "(cd src && dotnet restore 'My App.sln')", "(cd src && dotnet test 'My App.sln')"},
		"no solution":     {commit{"src/A/A.csproj": "", "tests/A.Tests/A.Tests.csproj": ""}, "dotnet restore tests/A.Tests/A.Tests.csproj", "dotnet test tests/A.Tests/A.Tests.csproj"},
		"Cargo's members": {commit{"Cargo.toml": "[workspace]", "crates/a/Cargo.toml": ""}, "", "cargo check --workspace --all-targets && cargo test --workspace"},

		"tooling beside the product": {commit{"package.json": pkg(`"build": "vitepress build"`), "package-lock.json": "", "Gemfile": "", "Cargo.toml": ""}, "", cargoGate},
		"two languages at the root":  {commit{"package.json": jest, "package-lock.json": "", "go.mod": "", "Makefile": "test:\n\tgo test"}, "npm ci", "npm run test && make test"},
		"backend and frontend": {
			commit{"backend/go.mod": "", "frontend/package.json": jest, "frontend/package-lock.json": "", "docs/package.json": jest, "backend/tools/go.mod": "", "backend/a.go": ""},
			"(cd frontend && npm ci)", "(cd frontend && npm run test) && (cd backend && " + goGate + ")",
		},
		"a makefile over both": {
			commit{"Makefile": "test:\n\t$(MAKE) -C api test\n\tcd web && npm test", "api/go.mod": "", "api/Makefile": "test:\n\tgo test", "web/package.json": jest, "web/package-lock.json": ""},
			"(cd web && npm ci)", "make test",
		},
		"a folder whose name is inside a word of the makefile": {
			commit{"Makefile": "test:\n\tgo build -o bin/ui-server\n\tgo test", "go.mod": "", "ui/package.json": jest, "ui/package-lock.json": ""},
			"(cd ui && npm ci)", "(cd ui && npm run test) && make test",
		},
		"what is no project":     {commit{"examples/a/go.mod": "", "vendor/a/Cargo.toml": "", "a/testdata/go.mod": "", "test/fixtures/package.json": jest, ".github/a/package.json": jest, "a\nb/go.mod": ""}, "", ""},
		"a workspace that tests": {commit{"package.json": `{"workspaces": ["p/*"], "scripts": {"test": "jest"}}`, "yarn.lock": "", "p/a/package.json": jest}, "yarn install --frozen-lockfile", "yarn run test"},
		"a workspace that does not": {
			commit{"package.json": pkg(`"test": "pnpm -r test"`), "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "packages: [p/*]", "p/a/package.json": jest, "p/b/package.json": pkg(`"test": "playwright test"`)},
			"pnpm install --frozen-lockfile", "(cd p/a && pnpm run test)",
		},
		"a Go workspace": {
			commit{"go.work": "go 1.22\nuse (\n\t./a // first\n\t./b\n)\nuse ./c", "a/go.mod": "", "b/go.mod": "", "c/go.mod": "", "d/go.mod": ""},
			"", `for dir in a b c; do (cd "$dir" && ` + goGate + ") || exit; done",
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan := resolve(auto, c.base.load(t), func(program string) bool { return program != "bun" })
			if plan.setup != c.setup || plan.gate != c.gate {
				t.Errorf("got setup %q and gate %q,\nwant %q and %q", plan.setup, plan.gate, c.setup, c.gate)
			}
		})
	}
}

func TestFolderNamesStayTextAndEachFolderCanFail(t *testing.T) {
	testenv.Program(t, "make", "apt-get install make")
	for _, names := range [][]string{{"-P", "it's $(exit 1) here"}, {"-", "a b", "c;d", "é*"}} {
		base := commit{}
		for _, name := range names {
			base[name+"/Makefile"] = "test:\n\tgrep -q good state"
			base[name+"/state"] = "good"
		}
		plan := Resolve(auto, base.load(t))
		expectVerdict(t, plan, base, job.Passed)
		for _, name := range names {
			expectVerdict(t, plan, base.with(commit{name + "/state": "bad"}), job.Failed)
		}
	}
}

func expectVerdict(t *testing.T, plan Plan, work commit, want job.Verdict) {
	t.Helper()
	got, err := plan.Judge(t.Context(), work.shell(t))
	if err != nil || got.Verdict != want {
		t.Errorf("%q gave %+v, %v; want %s", work, got, err, want)
	}
}
