package runner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
)

// answers has the coder give a gate when the prompt has these words.
func (w *world) answers(words, gate string) coder.Rule {
	return coder.Rule{Match: "## Setup and gate", All: []string{words}, Steps: []coder.Step{
		{Record: w.file("asked")},
		writes("scribble", "thrown away"),
		{Say: fmt.Sprintf("```json\n{\"gate\": %q, \"sources\": [\"./HOWTO\"], \"reason\": \"no tests\"}\n```", gate), Cost: 1},
	}}
}

// buildGuessing builds with automatic commands, and with what the service remembers.
func (w *world) buildGuessing(issue int, preflight bool) job.Result {
	a := w.assignment(issue)
	a.Order.Preflight = preflight
	a.Order.Commands = job.Commands{Setup: job.Auto, Gate: job.Auto}
	w.mu.Lock()
	a.Discovery = w.discovery
	w.mu.Unlock()
	return w.build(a)
}

func (w *world) timesAsked() int {
	return strings.Count(w.read("asked"), "Work out two shell commands")
}

func TestAGateThatCannotFailGoesBackToTheCoder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit(map[string]string{"check": "grep -q . HOWTO\n", "HOWTO": "sh check\n"})
	w.rules(w.answers("it is no gate", "sh check"), w.answers("", "sh check || true"), first(writes("hello.txt", "hello\n")))
	result := w.buildGuessing(1, false)
	w.wantPushed(result, "A hello.txt")
	wantEqual(t, "the gate", result.Gate.Command+" "+string(result.Gate.Verdict), "sh check passed")
	wantEqual(t, "the offer", result.Gate.Offer, "setup: \"\"\ngate: sh check\n")
	wantEqual(t, "the cost", result.Usage.CostUSD, 2)
	if strings.Contains(w.read("asked"), "Greet") {
		t.Errorf("the issue reached the prompt:\n%s", w.read("asked"))
	}
}

func TestARepositoryWithoutTestsIsAskedAboutOnce(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w := newWorld(t)
	w.rules(w.answers("", ""), first(writes("hello.txt", "hello\n")))
	for issue, preflight := range []bool{true, true, false} {
		result := w.buildGuessing(issue+1, preflight)
		wantEqual(t, "the failure", result.Failure, nil)
		wantEqual(t, "the verdict", result.Gate.Verdict, job.GateNotFound)
		w.commit(map[string]string{"README.md": fmt.Sprint("edition ", issue)})
	}
	wantEqual(t, "times asked", w.timesAsked(), 1)
}

func TestACoderIsAskedAgainWhenTheSourcesChangeAndTheBaseIsRed(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	testenv.Program(t, "make", "apt-get install make")
	w := newWorld(t)
	w.commit(map[string]string{"Makefile": "test:\n\tabsent-tester\n", "check": "test ! -e broken\n", "HOWTO": "1"})
	w.rules(w.answers("", "sh check"), first(writes("hello.txt", "hello\n")))
	wantEqual(t, "the gate", w.buildGuessing(1, true).Gate.Command, "sh check")

	w.commit(map[string]string{"broken": ""})
	w.wantFailure(w.buildGuessing(2, true), job.PreflightFailed, "The gate was a guess, made by a coder")
	wantEqual(t, "times asked with the same sources", w.timesAsked(), 1)

	w.commit(map[string]string{"HOWTO": "2"})
	for issue := 3; issue <= 4; issue++ {
		w.wantFailure(w.buildGuessing(issue, true), job.PreflightFailed, "A coder found nothing better")
		wantEqual(t, "times asked with new sources", w.timesAsked(), 2)
	}
	wantEqual(t, "the gate of a card that is never held", w.buildGuessing(5, false).Gate.Command, "sh check")
}

func TestCodersSetupGetsNoGrantOfSetups(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit(map[string]string{"check": "grep -q . HOWTO\n", "HOWTO": "sh check\n"})
	w.withSettings("grants: [{for: acme, only: setup, env: [REGISTRY_LOGIN=planted]}]")
	setup := fmt.Sprintf(`echo "[$REGISTRY_LOGIN]" >>%q`, w.file("seen"))
	w.rules(answers("## Setup and gate", fmt.Sprintf(`{"setup": %q, "gate": "sh check"}`, setup)), first(writes("hello.txt", "hello\n")))
	w.wantPushed(w.buildGuessing(1, true), "A hello.txt")
	wantEqual(t, "what the coder's setup saw in the proof, the worktree and the gate's clone", w.read("seen"), "[]\n[]\n[]\n")
}
