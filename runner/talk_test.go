package runner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
)

const finished = "## Ledger\n- r1: done\n\n## Summary\nIt greets.\n"

func note(id job.CommentID, text string) job.Remark {
	return job.Remark{ID: id, Kind: job.NoteRemark, Author: "ada", Body: text}
}

func TestAQuestionEndsTheJobOnlyIfItMayAsk(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.rules(
		on("## No answer", coder.Step{Say: "## Assumptions\n- English will do.\n\n" + finished}),
		first(writes("hello.txt", "Hello\n"), coder.Step{Say: "I began.\r\n\r\n### question:\r\nWhich language?\r\n"}),
	)
	a := w.assignment(1)
	a.Order.MayAsk = true
	if result := w.build(a); !result.Asks() || result.Failure.Words != "Which language?" {
		t.Errorf("the job ended with %+v", result.Failure)
	}
	if saved, stranded := w.checkpointed(), w.stranded(); saved != "hello.txt" || stranded != "" {
		t.Errorf("the checkpoint has %q, and a stranded branch %q", saved, stranded)
	}

	result := w.build(w.assignment(1))
	w.wantPushed(result, "A hello.txt")
	if len(result.Assumptions) != 1 || result.Assumptions[0] != "English will do." {
		t.Errorf("the assumptions are %q", result.Assumptions)
	}
}

func TestACoderThatChangesNothingIsHeardInFull(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	reason := strings.Repeat("It is there already. ", 400) + "\n\n## Summary\nNothing to do."
	w.script(coder.Step{Say: reason})
	result := w.build(w.assignment(1))
	w.wantFailure(result, job.NoDiff, "Nothing to do.")
	if result.Failure.Words != reason {
		t.Errorf("its words are %d bytes of %d", len(result.Failure.Words), len(reason))
	}
}

func TestNotesReachTheCoderOnceAfterATakeoverAndDuringTheGate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	record := coder.Step{Record: w.file("prompts")}
	w.rules(
		first(record, writes("hello.txt", "Hello\n"), coder.Step{Say: finished}),
		on("Wave too.", record, writes("wave.txt", "o/\n"), coder.Step{Say: finished}),
	)
	a := w.assignment(1)
	a.Attempt.Number = 2
	a.Order.Steering = []job.Remark{note("n1", "Be brief.")}
	a.Order.Commands.Gate = job.Command(fmt.Sprintf("echo yes >%q; until [ -e %q ]; do sleep 0.02; done", w.file("gate"), w.file("go")))
	w.start()
	w.offers <- a
	w.await("gate")
	testenv.Eventually(t, "the service hears of the delivery", func() bool { return w.hasDelivered("n1") })
	notes := []job.Remark{a.Order.Steering[0], note("n2", "Wave too.")}
	w.steering <- notes
	w.steering <- notes // The next renewal shows that the runner has taken them in.
	w.write(w.file("go"), "")

	result := w.result()
	w.wantPushed(result, "A hello.txt", "A wave.txt")
	prompts := w.read("prompts")
	if result.Steered != 2 || strings.Count(prompts, "Be brief.") != 1 || strings.Count(prompts, "Wave too.") != 1 {
		t.Errorf("it was steered %d times, by:\n%s", result.Steered, prompts)
	}
}
