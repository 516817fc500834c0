package demo

import (
	"errors"
	"math"
	"os"

	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

// Stage is what the tutorial has prepared for a `drover serve` that has no App yet.
type Stage struct {
	GitHubURL             string
	ServiceDir, RunnerDir string
	// Coder is the scripted coder's command. It is empty if the user has brought a coder.
	Coder string
}

// Tutorial starts a simulated GitHub with one repository and no App, and calls serve.
// It plays nobody: the user goes through setup and labels an issue, as on GitHub.
func Tutorial(config Config, serve func(Stage) error) (err error) {
	temporary := config.Dir == ""
	config.Dir, err = makeDir(config.Dir)
	if err != nil {
		return err
	}
	if temporary {
		defer func() { err = errors.Join(err, removeDir(config.Dir)) }()
	}
	w := &world{config: config, scripted: !config.Runner.HasCoders()}
	defer func() { err = errors.Join(err, w.close()) }()

	if err := w.startGitHub(hub.Config{NoApp: true}, []hub.Repo{sampleRepo(tutorialPolicy)}); err != nil {
		return err
	}
	// The service polls far more often than it would on GitHub, so that nobody has to wait.
	w.hub.SetRateLimits(hub.RateLimits{PerHour: math.MaxInt32})
	if err := os.Mkdir(w.path(serviceDir), 0o700); err != nil {
		return err
	}
	stage := Stage{GitHubURL: w.hub.URL(), ServiceDir: w.path(serviceDir), RunnerDir: w.path(runnerDir)}
	if w.scripted {
		stage.Coder = w.scriptedCoder()
		if err := w.writeScript(tutorialScript); err != nil {
			return err
		}
	}
	w.print("The simulated GitHub has the organisation acme, and one repository:\n\n    %s/%s", w.hub.URL(), w.repos[0])
	w.print("\nFollow docs/tutorial.md from here. Ctrl-C stops everything.")
	return serve(stage)
}

const tutorialPolicy = plainPolicy + "ci: false\n"

// tutorialScript has the round first, since its prompt holds the text too.
var tutorialScript = coder.Script{
	{Match: "Mention it in the README", Steps: []coder.Step{
		write("README.md", readme+"Says hello, and goodbye: `sh bye.sh NAME`.\n"),
		{Say: "## Replies\n- c1: done — The README now shows the command.\n\n## Commit message\nMention the farewell in the README\n", Cost: 0.03},
	}},
	{Match: "Say goodbye", Steps: []coder.Step{
		{Say: "I will add `bye.sh` beside `greet.sh`, with a test."},
		write("bye.sh", "echo \"Goodbye, $1\"\n"),
		write("tests/bye.sh", "test \"$(sh bye.sh Ada)\" = 'Goodbye, Ada'\n"),
		{Say: "\n\n## Criteria\n- Given a name, `bye.sh` prints Goodbye and the name.\n\n## Summary\nAdded `bye.sh`, and a test of it.\n", Cost: 0.12},
	}},
}
