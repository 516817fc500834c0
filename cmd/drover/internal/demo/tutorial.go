package demo

import (
	"errors"
	"io"
	"math"
	"os"

	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

// Stage is what the tutorial has prepared for a `drover serve` that has no App yet.
type Stage struct {
	GitHubURL             string
	ServiceDir, RunnerDir string
	// Log keeps the service's log out of the terminal, where it would hide the link to setup.
	Log io.Writer
	// Coder is the scripted coder's command. It is empty if the user has brought a coder.
	Coder string
}

// Tutorial starts a simulated GitHub with a sample repository and no App, and calls serve.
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

	// Setup offers the user's own account too, so that has the same repository.
	personal := sampleRepo(tutorialPolicy)
	personal.Name = maintainer + "/app"
	if err := w.startGitHub(hub.Config{NoApp: true}, []hub.Repo{sampleRepo(tutorialPolicy), personal}); err != nil {
		return err
	}
	w.hub.SignIn(maintainer)
	// The service polls far more often than it would on GitHub, so that nobody has to wait.
	w.hub.SetRateLimits(hub.RateLimits{PerHour: math.MaxInt32})
	if err := os.Mkdir(w.path(serviceDir), 0o700); err != nil {
		return err
	}
	logs, err := w.createLog()
	if err != nil {
		return err
	}
	stage := Stage{GitHubURL: w.hub.URL(), ServiceDir: w.path(serviceDir), RunnerDir: w.path(runnerDir), Log: logs}
	if w.scripted {
		stage.Coder = w.scriptedCoder()
		if err := w.writeScript(tutorialScript); err != nil {
			return err
		}
	}
	w.print(`Follow docs/tutorial.md. Ctrl-C stops everything.

  The simulated GitHub:  %s
  Drover's log:          %s
  In another terminal:   export DROVER_DIR=%s`, w.hub.URL(), w.path(logFile), quote(stage.ServiceDir))
	return serve(stage)
}

const tutorialPolicy = plainPolicy + "ci: false\n"

// tutorialScript has the round first, since its prompt holds the text too.
var tutorialScript = coder.Script{
	{Match: "in the README", Steps: mentionFarewell},
	{Match: "in the readme", Steps: mentionFarewell},
	{Match: "goodbye", Steps: addFarewell},
	{Match: "Goodbye", Steps: addFarewell},
}

var addFarewell = []coder.Step{
	{Say: "I will add `bye.sh` beside `greet.sh`, with a test."},
	write("bye.sh", "echo \"Goodbye, $1\"\n"),
	write("tests/bye.sh", "test \"$(sh bye.sh Ada)\" = 'Goodbye, Ada'\n"),
	{Say: "\n\n## Criteria\n- Given a name, `bye.sh` prints Goodbye and the name.\n\n## Summary\nAdded `bye.sh`, and a test of it.\n", Cost: 0.12},
}

var mentionFarewell = []coder.Step{
	write("README.md", readme+"Says hello, and goodbye: `sh bye.sh NAME`.\n"),
	{Say: "## Replies\n- c1: done — The README now shows the command.\n\n## Commit message\nMention the farewell in the README\n", Cost: 0.03},
}
