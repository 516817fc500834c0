package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

const inquiry = "## Setup and gate"

// answering has the coder give these commands when it is asked for them, for a dollar.
func (w *world) answering(setup, gate string) coder.Script {
	answer := fmt.Sprintf("```json\n{\"setup\": %q, \"gate\": %q, \"reason\": \"nothing else runs here\"}\n```", setup, gate)
	return coder.Script{{Match: inquiry, Steps: []coder.Step{{Record: w.promptFile(), Say: answer, Cost: 1}}}}
}

func (w *world) expectInquiries(want int) {
	w.Helper()
	if got := strings.Count(w.prompts(), "Work out two shell commands"); got != want {
		w.Errorf("a coder was asked for the commands %d times, want %d", got, want)
	}
}

func TestACoderWorksTheGateOutOnceForEveryRunner(t *testing.T) {
	w := newWorld(t)
	must(w.maintainer.Push(repo, "main", "Add checks", hub.Files{
		policyPath: "ci: false\nmerge: {auto: true}\n", "checks/run": "test -e installed\n", ".github/workflows/ci.yml": "name: CI\n",
	}))
	script := w.answering("touch installed", "sh checks/run")
	w.up(script)
	w.runAs("second", script)
	cards := []int{w.file("secret-a.md"), w.file("secret-b.md")}
	var bodies []string
	for _, number := range cards {
		w.awaitLane(number, board.Done)
		body := w.pullsOf(number)[0].GetBody()
		w.expectText("the pull request", body, "`sh checks/run` passed", "setup: touch installed\ngate: sh checks/run\n")
		bodies = append(bodies, body)
		if last := w.transcriptIn(repo, number); !strings.Contains(last, "sh checks/run") {
			t.Errorf("the last job before the merge did not run the gate: %s", last)
		}
	}
	w.expectText("the pull requests", strings.Join(bodies, "\n"), "$1.00")
	w.expectInquiries(1)
	w.expectText("the prompt", w.prompts(), ".github/workflows/ci.yml")
	if strings.Contains(w.prompts(), "secret-") {
		t.Errorf("an issue reached the prompt:\n%s", w.prompts())
	}
}

func TestAHeldCardExplainsTheGuessAndHearsRetryAndThePolicy(t *testing.T) {
	w := newWorld(t)
	must(w.maintainer.Push(repo, "main", "Add tests", hub.Files{policyPath: "preflight: true\n", "Makefile": "test:\n\tabsent-tester\n"}))
	w.up(w.answering("", ""))
	number := w.file("a.md")
	w.awaitStatus(number, "`absent-tester` is not installed", "was a guess", "`.github/drover.yml`", "nothing else runs here")
	w.expectInquiries(1)

	w.say(number, "/drover retry")
	w.until("a second inquiry", func() bool { return strings.Count(w.prompts(), inquiry) == 2 })

	w.setPolicy("gate: exit 1\n")
	w.awaitStatus(number, `exit 1`)
	w.setPolicy("gate: exit 0\n")
	w.expectText("the pull request", w.awaitPull(number).GetBody(), "`exit 0` passed")
	w.expectInquiries(2)
}

func TestOnboardingOffersWhatACoderWorkedOut(t *testing.T) {
	w := newWorld(t)
	w.addRepo("acme/odd", hub.Files{"checks/run": "test -e installed\n"})
	w.up(w.answering("touch installed", "sh checks/run"))
	w.expectText("the command's answer", w.operate("onboard", "acme/odd"), "`sh checks/run` passes", "A coder worked them out")
	w.expectText("the pull request", must(w.maintainer.Pull("acme/odd", 2)).GetBody(), "setup: touch installed\ngate: sh checks/run")
}
