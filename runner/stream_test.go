package runner_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/testenv"
)

func TestSetupAndGateOutputReachesTheServiceWhileTheyRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.script(writes("hello.txt", "hello"), says("- r1: done"))
	printAndWait := func(word string) job.Command {
		return job.Command(fmt.Sprintf("echo %s | tr a-z A-Z; until test -e %q; do sleep 0.05; done", word, w.file(word)))
	}
	a := w.assignment(1)
	a.Order.Commands.Setup = printAndWait("installing")
	a.Order.Commands.Gate = printAndWait("testing")
	w.start()
	w.offers <- a
	for _, word := range []string{"installing", "testing"} {
		testenv.Eventually(t, "the output arrives", func() bool { return strings.Contains(w.transcribed(), "<output>"+strings.ToUpper(word)) })
		w.write(w.file(word), "")
	}
	wantEqual(t, "verdict", w.result().Gate.Verdict, job.Passed)

	var steps []job.Step
	for _, entry := range w.transcript {
		if entry.Begins != "" {
			steps = append(steps, entry.Begins)
		}
	}
	if !slices.Equal(steps[:2], []job.Step{job.SetupStep, job.CoderStep}) || steps[len(steps)-1] != job.GateStep {
		t.Errorf("the transcript marks the steps %q", steps)
	}
}
