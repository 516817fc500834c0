package demo

import (
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

// The sample is a shell project, so that its gate needs nothing installed.
var sampleFiles = hub.Files{
	".github/drover.yml": "gate: sh test.sh\n",
	"README.md":          "# Greeter\n\nSays hello.\n",
	"greet.sh":           "echo \"Hello, $1\"\n",
	"test.sh":            "for test in tests/*.sh; do sh -e \"$test\" || { echo \"FAIL $test\"; exit 1; }; echo \"ok   $test\"; done\n",
	"tests/greet.sh":     "test \"$(sh greet.sh Ada)\" = 'Hello, Ada'\n",
}

func sampleStory() story {
	const farewell = "The greeter can only say hello.\n"
	return story{
		repos: []hub.Repo{{Name: "acme/app", Files: sampleFiles}},
		issues: []issue{
			{
				title: "Greet the world when no name is given",
				body: "The greeter leaves a comma hanging when it has no name.\n\n" +
					"## Acceptance criteria\n- When the name is empty, the greeter shall print Hello, world.\n\n" +
					"## Files to modify\n- greet.sh\n- tests/nameless.sh (new)\n",
			},
			{
				title: "Say goodbye",
				body:  farewell,
				mended: farewell + "\n## Acceptance criteria\n- When given a name, bye.sh shall print Goodbye and the name.\n\n" +
					"## Files to modify\n- bye.sh (new)\n- tests/bye.sh (new)\n",
			},
		},
		script: coder.Script{
			{Match: "comma hanging", Steps: []coder.Step{
				write("greet.sh", "echo \"Hello, ${1:-world}\"\n"),
				write("tests/nameless.sh", "test \"$(sh greet.sh)\" = 'Hello, world'\n"),
				finish("The name now defaults to world, with a test."),
			}},
			{Match: "only say hello", Steps: []coder.Step{
				write("bye.sh", "echo \"Goodbye, $1\"\n"),
				write("tests/bye.sh", "test \"$(sh bye.sh Ada)\" = 'Goodbye, Ada'\n"),
				finish("Added bye.sh, with a test."),
			}},
		},
	}
}

func write(path, content string) coder.Step {
	return coder.Step{Write: &coder.File{Path: path, Content: content}}
}

func finish(summary string) coder.Step {
	return coder.Step{Say: "## Summary\n" + summary + "\n\n## Requirements\n- r1: done\n"}
}
