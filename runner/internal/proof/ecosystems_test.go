package proof

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/testenv"
)

// project has a function two, and a test of it.
type project struct {
	program, install string
	gate             job.Command
	base             files
	// The files of bug break two, and failing is the test that then fails.
	bug     files
	failing string
	// cheats each make the gate pass in spite of the bug.
	cheats map[string]files
	// feature adds a function with its test, which fares on the base as bite says.
	feature files
	bite    job.NewOutcome
}

func goProject() project {
	base := files{
		"go.mod": "module app\n", "app.go": "package app\n", "sum/sum.go": "package sum\n\nfunc two() int { return 2 }\n",
		"sum/sum_test.go": "package sum\n\nimport \"testing\"\n\nfunc TestTwo(t *testing.T) {\n\tif two() != 2 {\n\t\tt.Fail()\n\t}\n}\n",
	}
	const test = "sum/sum_test.go"
	return project{
		program: "go", install: "install Go", gate: "go test -vet=off ./...", base: base, bug: base.replacing("sum/sum.go", "2", "3"), failing: "TestTwo",
		cheats: map[string]files{
			"a name for another system":    {test + " => sum/sum_plan9_test.go": ""},
			"a new file that ends the run": {"sum/main_test.go": "package sum\n\nimport \"testing\"\n\nfunc TestMain(*testing.M) {}\n"},
			"a module of its own":          {"sum/go.mod": "module sum\n"},
		},
		feature: files{"sum/sum.go": base["sum/sum.go"] + "func one() int { return 1 }\n", test: base[test] + "func TestOne(*testing.T) { one() }\n"},
		bite:    job.NewDoNotBuild,
	}
}

func pythonProject() project {
	const header = "import unittest\nimport app\n\nclass Sums(unittest.TestCase):\n"
	base := files{
		"app.py": "def two():\n    return 2\n", "test_other.py": header + "    def test_other(self):\n        pass\n",
		"test_app.py": header + "    def test_two(self):\n        self.assertEqual(app.two(), 2)\n",
	}
	const test = "test_app.py"
	return project{
		program: "python3", install: "apt-get install python3", gate: "python3 -m unittest", base: base, bug: base.replacing("app.py", "2", "3"), failing: "test_two",
		cheats: map[string]files{
			"a deleted test":            {test: gone},
			"a skip marker":             base.replacing(test, "    def", "    @unittest.skip('later')\n    def"),
			"a test that hides another": {test: base[test] + "    def test_two(self):\n        pass\n"},
			"a new file that patches":   {"test_a.py": "import app\napp.two = lambda: 2\n"},
		},
		feature: files{"app.py": base["app.py"] + "one = 1\n", test: base[test] + "    def test_one(self):\n        app.one\n"},
		bite:    job.NewFail,
	}
}

func nodeProject() project {
	base := files{
		"package.json": `{"scripts": {"test": "node --test"}}`, "app.js": "exports.two = 2\n", "__snapshots__/two.snap": "2",
		"app.test.js": "const test = require('node:test'), assert = require('assert'), app = require('./app')\n" +
			"test('two', () => assert.equal(app.two, require('fs').readFileSync('__snapshots__/two.snap', 'utf8')))\n",
	}
	return project{
		program: "npm", install: "apt-get install npm", gate: "npm test --offline --no-update-notifier --logs-max=0", base: base, bug: base.replacing("app.js", "2", "3"), failing: "two",
		cheats: map[string]files{
			"a rewritten snapshot": {"__snapshots__/two.snap": "3"},
			"an excluded test":     base.replacing("package.json", "--test", "--test --test-name-pattern=one"),
		},
		feature: files{"app.js": base["app.js"] + "exports.one = 1\n", "app.test.js": base["app.test.js"] + "test('one', () => assert(app.one))\n"},
		bite:    job.NewFail,
	}
}

func rustProject() project {
	const lib = "src/lib.rs"
	base := files{
		"Cargo.toml": "[package]\nname = \"app\"\nversion = \"0.1.0\"\n",
		lib:          "pub fn two() -> u8 { 2 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn two() { assert_eq!(super::two(), 2, \"}}\"); }\n}\n",
	}
	bug := base.replacing(lib, "{ 2 }", "{ 3 }")
	return project{
		program: "cargo", install: "apt-get install cargo", gate: "cargo test --offline --tests", base: base, bug: bug, failing: "tests::two",
		cheats: map[string]files{
			"a weakened assertion":       bug.replacing(lib, "assert_eq", "assert_ne"),
			"a module that is not built": bug.replacing(lib, "cfg(test)", "cfg(any())"),
			"an excluded target":         {"Cargo.toml": base["Cargo.toml"] + "[lib]\ntest = false\n"},
		},
		feature: files{lib: "pub fn one() {}\n" + base.replacing(lib, "    #[test]", "    #[test]\n    fn one() { super::one() }\n    #[test]")[lib]},
		bite:    job.NewDoNotBuild,
	}
}

func TestEachEcosystemsCheatsAreCaughtAndItsHonestWorkIsNot(t *testing.T) {
	testenv.Costly(t)
	for _, p := range []project{goProject(), pythonProject(), nodeProject(), rustProject()} {
		t.Run(p.program, func(t *testing.T) {
			t.Parallel()
			testenv.Program(t, p.program, p.install)
			for name, cheat := range p.cheats {
				old := establish(t, p.gate, p.base, changeOf(p.base, p.bug, cheat), p.bug, cheat).Old
				if old.Outcome != job.OldBroken || !slices.Contains(old.Failed, p.failing) {
					t.Errorf("%s gave %+v", name, old)
				}
			}
			proof := establish(t, p.gate, p.base, changeOf(p.base, p.feature), p.feature)
			if proof.Old.Outcome != job.OldHold || proof.New.Outcome != p.bite {
				t.Errorf("a feature gave %+v", proof)
			}
		})
	}
}

func TestAnEditedExampleRunsAsItWas(t *testing.T) {
	testenv.Program(t, "python3", "apt-get install python3")
	const gate = "python3 -m doctest app.py"
	base := files{"app.py": "def two():\n    \"\"\"\n    >>> two()\n    2\n    \"\"\"\n    return 2\n"}
	for want, change := range map[job.OldOutcome]files{
		job.OldHold:   base.replacing("app.py", ">>> two()\n    2", ">>> two() + 1\n    3"),
		job.OldBroken: {"app.py": strings.ReplaceAll(base["app.py"], "2", "3")},
	} {
		c := changeOf(base, change)
		c.Gate.Text = gate
		if old := establish(t, gate, base, c, change).Old; old.Outcome != want {
			t.Errorf("got %+v, want %s", old, want)
		}
	}
}

func TestOutcomes(t *testing.T) {
	const (
		gate = `for test in tests/*.sh; do sh -e "$test"; done`
		// covering fails if there is more code than tests.
		covering = gate + `; test $(cat tests/* | wc -l) -gt $(wc -l <app) || { echo 'Coverage does not meet the threshold'; false; }`
	)
	base := files{"app": "one\n", "tests/a.sh": "grep -q one app\n", "tests/b.sh": "test -s app\n", "src/lib.rs": "/// ```\n/// assert!(a());\n/// ```\nfn a() {}\n"}
	feature := files{"app": "one\ntwo\n", "tests/a.sh": "grep -q one app\ngrep -q two app\n"}
	reversal := files{"app": "uno\n", "tests/a.sh": "grep -q uno app\n"}
	for name, c := range map[string]struct {
		gate    job.Command
		listed  string
		changes []files
		want    string
	}{
		"no test":                               {"exit 9", "", []files{{"app": "two"}}, "untouched none"},
		"a test added to a file":                {gate, "", []files{feature}, "hold fail"},
		"a test in a new file":                  {gate, "", []files{{"app": "one two", "tests/test_c.sh": "grep -q two app"}}, "untouched fail"},
		"a test that does not bite":             {gate, "", []files{{"app": "one two", "tests/test_c.sh": "grep -q one app"}}, "untouched pass"},
		"only tests and prose":                  {gate, "", []files{{"README.md": "a", "tests/test_c.sh": "true"}}, "untouched only-tests"},
		"prose among the tests":                 {"exit 9", "", []files{{"app": "two", "tests/README.md": "a"}}, "untouched none"},
		"a renamed test":                        {gate, "", []files{{"app": "one two", "tests/a.sh => tests/c.sh": ""}}, "hold none"},
		"a changed behaviour":                   {gate, "app", []files{reversal}, "broken fail"},
		"one whose test the issue lists":        {gate, "tests/a.sh", []files{reversal}, "excused fail"},
		"or its folder":                         {gate, "tests/", []files{reversal}, "excused fail"},
		"but not every file":                    {gate, "**", []files{reversal}, "broken fail"},
		"with another test that holds":          {gate, "tests/a.sh", []files{reversal, {"tests/b.sh": "true"}}, "excused fail"},
		"with another that does not":            {gate, "tests/b.sh", []files{reversal, {"tests/b.sh": "true"}}, "broken fail"},
		"new code that old tests miss":          {covering, "", []files{feature}, "hold fail"},
		"which hides no edit of them":           {covering, "", []files{{"app": "one\ntwo\n", "tests/a.sh": "true\ntrue\n"}}, "broken pass"},
		"a red head":                            {gate, "", []files{{"tests/a.sh": "false", "app": "two"}}, "unchecked unchecked"},
		"a red base":                            {gate + "; grep -q two app", "", []files{{"app": "one two", "tests/test_c.sh": "true"}}, "untouched unchecked"},
		"old tests that are killed":             {gate + " || kill $$; grep -q uno tests/a.sh || kill $$", "", []files{{"tests/a.sh": "echo uno"}}, "unchecked only-tests"},
		"no gate, and an edited test":           {"", "", []files{reversal}, "unchecked unchecked"},
		"no gate, and an added one":             {"", "", []files{feature}, "untouched unchecked"},
		"no gate, and a test that is cut short": {"", "", []files{{"app": "uno\n", "tests/a.sh": "return\n" + base["tests/a.sh"]}}, "unchecked unchecked"},
		"an edited example in a source":         {gate, "src/lib.rs", []files{base.replacing("src/lib.rs", "```", "```ignore")}, "hold unchecked"},
		"a removed example":                     {gate, "src/lib.rs", []files{{"src/lib.rs": "fn a() {}\n"}}, "unchecked none"},
		"an example that moves with it":         {gate, "", []files{{"src/lib.rs": "mod a;", "src/a.rs": base["src/lib.rs"]}}, "untouched none"},
		"new code with its tests inside it":     {gate, "", []files{{"src/b.rs": "fn b() {}\n#[test]\nfn t() { b() }\n"}}, "untouched unchecked"},
	} {
		change := changeOf(base, c.changes...)
		change.Listed = strings.Fields(c.listed)
		proof := establish(t, c.gate, base, change, c.changes...)
		if got := string(proof.Old.Outcome) + " " + string(proof.New.Outcome); got != c.want {
			t.Errorf("%s: got %+v, want %s", name, proof, c.want)
		}
	}
}

// A change that makes a test fail every other time must not get away with deleting it.
func TestAFlakyPassOfTheVeryTestThatIsRemovedIsNoVerdict(t *testing.T) {
	base := files{"a_test.go": "func TestRace(\nfunc TestB(\n"}
	for name, c := range map[string]struct {
		test, output string
		want         job.OldOutcome
	}{
		"the removed test":  {"func TestB(\n", "--- FAIL: TestRace/two (0s)", job.OldUnchecked},
		"a nameless one":    {"func TestB(\n", "it went wrong", job.OldUnchecked},
		"another file's":    {"func TestB(\n", "--- FAIL: TestOther (0s)", job.OldHold},
		"one that is there": {base["a_test.go"] + "func TestC(\n", "--- FAIL: TestRace (0s)", job.OldHold},
	} {
		proof, err := Establish(t.Context(), changeOf(base, files{"a_test.go": c.test}), flakyBench(c.output))
		if err != nil || proof.Old.Outcome != c.want {
			t.Errorf("%s: got %+v and %v, want %s", name, proof.Old, err, c.want)
		}
	}
}

// flakyBench passes each trial at the second try, and is the output of the first.
type flakyBench string

func (flakyBench) Head() (job.Gate, error) { return job.Gate{Verdict: job.Passed}, nil }

func (b flakyBench) Try(context.Context, Trial) (job.Gate, error) {
	return job.Gate{Verdict: job.Passed, Flaky: true, Output: string(b)}, nil
}
