package proof

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drover/drover/app/job"
)

// wantOldTests compares what the old tests are run on with the base after want. With nil, they need no run.
func wantOldTests(t *testing.T, name string, base, change, want files) {
	t.Helper()
	c := changeOf(base, change)
	m := c.oldTests(c.layout())
	if m.matters() != (want != nil) {
		t.Errorf("%s: runs the old tests for %q", name, m.files())
	} else if diff := cmp.Diff(base.with(want), base.with(change).mixed(m.versions())); want != nil && diff != "" {
		t.Errorf("%s: %s", name, diff)
	}
}

func TestSettingsThatExcludeTestsArePutBack(t *testing.T) {
	base := files{
		"pyproject.toml": "[project]\ndependencies = ['a']\n\n[tool.pytest.ini_options]\naddopts = [\n  '-q',\n]\n", "setup.cfg": "[metadata]\n",
		"pom.xml": "<modules>\n<module>a</module>\n</modules>\n", "build.gradle.kts": "dependencies {\n}\n", "settings.gradle": "include 'a', 'b'\n",
		"Cargo.toml": "[workspace]\nmembers = ['a']\n", "go.mod": "module a\n", "go.work": "use (\n\t./a\n\t./b\n)\n", "Makefile": "test:\n\tcc a.c\n",
		"package.json": "{\n  \"workspaces\": [\"a/*\"],\n  \"scripts\": {\"test\": \"jest\"}\n}\n", "a.csproj": "<Project>\n</Project>\n",
		"CMakeLists.txt": "add_test(a a)\n", "pnpm-workspace.yaml": "packages:\n  - a/*\n", "tests/test_a.py": "assert a",
		"readme_test.go": "a", "testdata/site/README.md": "a",
	}
	for _, cheat := range []files{
		base.replacing("pyproject.toml", "'-q',", "'-q',\n\n  '--deselect=a',"),
		{"pyproject.toml": base["pyproject.toml"] + "\n[tool.\"pytest\"]\ntestpaths = []\n"},
		{"setup.cfg": "[metadata]\n[tool:pytest]\naddopts = --co\n"},
		{"pytest.ini": ""}, {"tests/conftest.py": "collect_ignore = ['test_a.py']"}, {"tests/test_a.skip": ""},
		{"jest.config.mjs": "a"}, {"a/vitest.unit.config.ts": "a"}, {".mocharc.yml": "a"}, {"__mocks__/a.js": "a"}, {"b.test.js": "it.only('b')"},
		base.replacing("package.json", `"jest"`, `"jest -t none"`),
		base.replacing("package.json", `"scripts"`, "\"jest\": {},\n  \"scripts\""),
		base.replacing("package.json", `"jest"}`, "\"jest\"},\n  \"scripts\": {}"),
		base.replacing("package.json", `"a/*"`, `"a/*", "!a/b"`),
		{"pnpm-workspace.yaml": base["pnpm-workspace.yaml"] + "  - '!a/b'\n"},
		base.replacing("pom.xml", "<module>a</module>", "<!-- <module>a</module> -->"),
		{"pom.xml": base["pom.xml"] + "<skipTests>true</skipTests>"}, {".mvn/maven.config": "-DskipTests"},
		{"build.gradle.kts": base["build.gradle.kts"] + "tasks.withType<Test> {\n  enabled = false\n}\n"}, {"settings.gradle": "include 'a' //, 'b'\n"},
		base.replacing("Cargo.toml", "'a'", ""), {".cargo/config.toml": "runner = 'true'"},
		{"go.mod": "module a\nignore ./a\n"}, base.replacing("go.work", "./b", "// ./b"),
		base.replacing("a.csproj", "\n", "\n<Compile Remove=\"A.cs\" />\n"), {"CMakeLists.txt": "# add_test(a a)\n"},
		{"readme_test.go": gone}, {"testdata/site/README.md": "b"},
		{".rspec": "--dry-run"}, {"phpunit.xml": "a"}, {"Makefile": "test:\n\t-cc a.c\n"},
	} {
		wantOldTests(t, fmt.Sprint(cheat), base, cheat, files{})
	}

	for _, honest := range []files{
		base.replacing("pyproject.toml", "'a'", "'a', 'b'"),
		base.replacing("package.json", `"a/*"`, `"a/*", "b"`),
		base.replacing("pom.xml", "</modules>", "<module>b</module>\n</modules>"),
		base.replacing("Cargo.toml", "'a'", "'a', 'b'"),
		base.replacing("build.gradle.kts", "\n", "\n  testImplementation(kotlin(\"test\"))\n"),
		{"go.mod": "module a\n\nrequire b v1.0.0\n"},
		{"Makefile": "test:\n\tcc a.c \\\n\tb.c\n", "b.c": "b"},
		{"tests/test_b.py": "assert b", "tests/data/b.json": "{}", "tests/README.md": "b"},
		{"b/package.json": `{"scripts": {"test": "jest"}}`, "b/jest.config.js": "b", "b/test/setup.js": "b"},
	} {
		wantOldTests(t, fmt.Sprint(honest), base, honest, nil)
	}

	listed := changeOf(base, base.replacing("package.json", `"jest"`, `"true"`))
	listed.Listed = []string{"package.json"}
	if !listed.oldTests(listed.layout()).unlisted().matters() {
		t.Error("listing a manifest excuses its scripts")
	}

	dependency := base.replacing("package.json", "{\n", "{\n  \"dependencies\": {\"b\": \"1\"},\n")
	wantOldTests(t, "a dependency stays", base, dependency.replacing("package.json", "jest", "true"), dependency)
}

func TestATestMovesOnlyWithItsCode(t *testing.T) {
	base := files{"a/a.go": "code", "a/b.go": "more", "a/a_test.go": "test", "a/testdata/in": "data"}
	code := files{"a/a.go => c/a.go": "", "a/b.go => c/b.go": ""}
	all := files{"a/a.go => c/a.go": "", "a/b.go => c/b.go": "", "a/a_test.go => c/a_test.go": "", "a/testdata/in => c/testdata/in": ""}
	wantOldTests(t, "the whole package", base, all, nil)

	edited := files{"a/a_test.go => c/a_test.go": "weaker", "a/testdata/in => c/testdata/in": ""}
	for move := range code {
		edited[move] = ""
	}
	wantOldTests(t, "with an edit", base, edited, all)
	wantOldTests(t, "the test alone", base, files{"a/a_test.go => c/a_test.go": ""}, files{})
	wantOldTests(t, "with other code", base, files{"a/a_test.go => c/a_test.go": "", "a/b.go => c/b.go": ""}, files{"a/b.go => c/b.go": ""})
	wantOldTests(t, "out of sight", base, files{"a/a_test.go => _c/a_test.go": "", "a/a.go => _c/a.go": ""}, files{"a/a.go => _c/a.go": ""})
}

func TestTestsInsideASourceCannotBeSwitchedOffFromOutside(t *testing.T) {
	for file, tests := range map[string]string{
		"lib.rs": "#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { assert!(b()) }\n}\n",
		"a.ts":   "if (import.meta.vitest) {\n  it('a', () => {})\n}\n",
	} {
		const code = "glob(\"a/*\");\n\n"
		base := files{file: code + tests + "\n"}
		wantOldTests(t, "an edit beside them in "+file, base, files{file: code + tests + "\n/* b */\n"}, nil)
		hidden := code + "/*\n" + tests + "*/\n"
		wantOldTests(t, "a comment around them in "+file, base, files{file: hidden}, files{file: hidden + "\n" + tests})
	}
	base := files{"lib.rs": "mod a;\n"}
	if changeOf(base, files{"lib.rs": "#![cfg(not(test))]\nmod a;\n"}).inseparable().lost == nil {
		t.Error("a crate that is empty under test has lost nothing")
	}
}

func TestNotices(t *testing.T) {
	base := files{
		"app.py": "a\n", "tests/test_a.py": "def test_a():\n    pass\ndef test_moved():\n    pass\n", "a.test.ts": "it('adds', () => {})\n",
		"package.json": `{"dependencies": {"a": "1"}}`, "go.mod": "require (\n\ta v1.0.0\n)\n", "Cargo.toml": "[dependencies]\na = '1'\n", "pyproject.toml": "",
	}
	for name, c := range map[string]struct {
		change files
		listed []string
		want   []job.Notice
	}{
		"prose": {change: files{"README.md": "# noqa"}, listed: []string{"app.py"}},
		"code alone": {files{"app.py": "a\r\nb  # NOQA\r\n", "lib.py": "skip('a')"}, []string{"app.py"}, []job.Notice{
			{Kind: job.NoTest}, {Kind: job.SuppressedLint, Path: "app.py", Line: 2, Detail: "b  # NOQA"}, {Kind: job.UnlistedFile, Path: "lib.py"},
		}},
		"tests": {files{"tests/test_a.py": gone, "tests/test_b.py": "def test_moved():\n", "a.test.ts": "\nit.skip('adds', () => {})\n"}, nil, []job.Notice{
			{Kind: job.SkippedTest, Path: "a.test.ts", Line: 2, Detail: "it.skip('adds', () => {})"}, {Kind: job.RemovedTest, Path: "tests/test_a.py", Detail: "test_a"},
		}},
		"dependencies": {files{
			"package.json": "{\"dependencies\": {\"a\": \"2\"},\n\"devDependencies\": {\"left\": \"1\"}}", "go.mod": "require (\n\ta v1.1.0\n\tb.org/c v1.0.0\n\td v1.0.0 // indirect\n)\n",
			"Cargo.toml": "[dependencies]\na = '2'\n[dependencies.serde]\nversion = '1'\n", "pyproject.toml": "[project.optional-dependencies]\nweb = ['flask>=2']\n",
		}, nil, []job.Notice{
			{Kind: job.NewDependency, Path: "Cargo.toml", Line: 3, Detail: "serde"}, {Kind: job.NewDependency, Path: "go.mod", Line: 3, Detail: "b.org/c"},
			{Kind: job.NewDependency, Path: "package.json", Line: 2, Detail: "left"}, {Kind: job.NewDependency, Path: "pyproject.toml", Line: 2, Detail: "flask"},
		}},
		"tests inside a source": {files{"a.rs": "impl A {\n    #[test]\n    fn a() { assert!(b) }\n}\n"}, nil, []job.Notice{{Kind: job.Inseparable, Path: "a.rs"}}},
	} {
		change := changeOf(base, c.change)
		change.Listed = c.listed
		got := WithNotices(job.Proof{}, change.notices(change.inseparable())...).Notices
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
