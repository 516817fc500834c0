package demo

import (
	"maps"
	"slices"

	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

const (
	plainPolicy = "gate: sh test.sh\n"
	storyPolicy = plainPolicy + "merge:\n  auto: true\nreview:\n  request: [" + maintainer + "]\nadopt:\n  bots: [" + updater + "]\n"
	readme      = "# Greeter\n\n"
)

var sampleRules = hub.Rules{RequiredChecks: []string{lintCheck}, Approvals: 1, Bypass: []string{maintainer}}

// sampleRepo is a shell project, so that its gate needs nothing installed.
func sampleRepo(policy string) hub.Repo {
	return hub.Repo{Name: "acme/app", Files: hub.Files{
		".github/drover.yml": policy,
		"README.md":          readme + "Says hello.\n",
		"greet.sh":           "echo \"Hello, $1\"\n",
		"test.sh":            "for test in tests/*.sh; do sh -e \"$test\" || { echo \"FAIL $test\"; exit 1; }; echo \"ok   $test\"; done\n",
		"tests/greet.sh":     "test \"$(sh greet.sh Ada)\" = 'Hello, Ada'\n",
	}}
}

// neighbourRepo is in another account, and so in another installation.
func neighbourRepo() hub.Repo {
	return hub.Repo{Name: "globex/lib", Files: hub.Files{
		".github/drover.yml": "gate: sh -n welcome.sh\nready:\n  after: review\n",
		"README.md":          "# Welcome\n\nWraps acme's greeter.\n",
		"welcome.sh":         "greet \"${1:-world}\"\n",
	}}
}

func sampleStory() story {
	app := sampleRepo(storyPolicy)
	maps.Copy(app.Files, dependentFiles)
	return story{
		repos: []hub.Repo{app, neighbourRepo()},
		cast:  &cast{linted: map[string]bool{}},
		issues: []issue{
			{
				title: "Greet the world when no name is given",
				body:  body("The greeter leaves a comma hanging when it has no name.\n", "When the name is empty, the greeter shall print Hello, world.", "greet.sh\n- tests/nameless.sh (new)"),
			},
			{
				title:     "Say goodbye",
				body:      "The greeter can only say hello.\n",
				objection: &hub.LineComment{Path: "bye.sh", Line: 1, Body: "Please add a test for this."},
			},
			{
				title:     "Show how to run it",
				body:      body("Nobody can tell how the greeter is run.\n", "The README shall show the command.", "README.md"),
				meanwhile: hub.Files{"README.md": readme + "Says hello, politely.\n"},
			},
			{
				title:  "Shout the greeting",
				body:   body("Some days call for capitals.\n\nDepends on #1\n", "When no name is given, shout.sh shall greet the world in capitals.", "shout.sh (new)"),
				answer: "Yes, one is enough.",
				note:   "Add a test too.",
			},
		},
		sequel: &issue{
			title: "Drop our own default name",
			body:  body("The greeter has a default name now, so our workaround can go.\n", "welcome.sh shall pass its arguments on unchanged.", "welcome.sh"),
		},
		update: &bump,
		stack:  stackIssues,
		script: slices.Concat(sampleScript, stackScript, lessonsScript),
	}
}

func body(spec, criterion, files string) string {
	return spec + "\n## Acceptance criteria\n- " + criterion + "\n\n## Files to modify\n- " + files + "\n"
}

// sampleScript has the rounds first, since their prompts hold the issue's text too.
var sampleScript = coder.Script{
	{Match: "box: not found", Steps: mendCaller},
	{Match: "trailing space", Steps: []coder.Step{
		write("greet.sh", "echo \"Hello, ${1:-world}\"\n"),
		{Say: "## Summary\nRemoved the space."},
	}},
	{Match: "Please add a test", Steps: []coder.Step{
		write("tests/bye.sh", "test \"$(sh bye.sh Ada)\" = 'Goodbye, Ada'\n"),
		{Say: "## Summary\nAdded tests/bye.sh."},
	}},
	{Match: "## Conflicts", Steps: []coder.Step{
		write("README.md", readme+"Says hello, politely: `sh greet.sh NAME`.\n"),
		{Say: "## Summary\nKept both changes to the sentence."},
	}},
	{Match: "comma hanging", Steps: []coder.Step{
		write("greet.sh", "echo \"Hello, ${1:-world}\" \n"),
		write("tests/nameless.sh", "test \"$(sh greet.sh)\" = 'Hello, world'\n"),
		finish("The name now defaults to world, with a test."),
	}},
	{Match: "only say hello", Steps: []coder.Step{write("bye.sh", "echo \"Goodbye, $1\"\n"), {
		Say: "## Criteria\n- Given a name, bye.sh prints Goodbye and the name.\n\n## Summary\nAdded bye.sh.\n", Cost: 0.12,
	}}},
	{Match: "Nobody can tell", Steps: []coder.Step{write("README.md", readme+"Says hello: `sh greet.sh NAME`.\n"), finish("The README now has the command.")}},
	{Match: "workaround can go", Steps: []coder.Step{write("welcome.sh", "greet \"$@\"\n"), finish("The greeter now chooses the default.")}},
	{Match: "Add a test too", Steps: []coder.Step{
		write("tests/shout.sh", "test \"$(sh shout.sh)\" = 'HELLO, WORLD!'\n"),
		finish("Added shout.sh and its test, on top of the greeter's default name."),
	}},
	// It takes its time over the second step, so that the maintainer's note finds it at work.
	{Match: "one is enough", Steps: []coder.Step{
		write("shout.sh", "echo \"$(sh greet.sh \"$@\")!\" | tr a-z A-Z\n"),
		{Plan: []string{"Add the exclamation mark", "Sum up"}, Hang: true},
	}},
	{Match: "call for capitals", Steps: []coder.Step{
		write("shout.sh", "sh greet.sh \"$@\" | tr a-z A-Z\n"),
		{Say: "## Question\nShould a shout end with an exclamation mark?"},
	}},
}

func write(path, content string) coder.Step {
	return coder.Step{Write: &coder.File{Path: path, Content: content}}
}

func finish(summary string) coder.Step {
	return coder.Step{Say: "## Requirements\n- r1: done\n\n## Summary\n" + summary + "\n", Cost: 0.12}
}
