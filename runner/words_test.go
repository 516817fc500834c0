package runner_test

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
)

func (w *world) inWords(kind job.Kind) job.Assignment {
	a := w.assignment(1)
	a.Order.Kind = kind
	return a
}

func TestTaskDeliversAndPushesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.rules(
		first(writes("scratch.txt", "x"), says("I looked.")),
		on("## Malformed answer", says("## Deliverable\r\n\r\nThe first.\r\n## Method\r\nTimed.")),
		on("## Missing ledger", coder.Step{Exit: true}),
	)
	result := w.build(w.inWords(job.Task))
	wantEqual(t, "the deliverable, though the run then failed", result.Deliverable, "The first.\n## Method\nTimed.")
	wantEqual(t, "refs", w.git("for-each-ref", "--format=%(refname)"), "refs/heads/main")
}

func TestMalformedDraftIsSentBackOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	guess := says(`{"spec": "Greet.", "criteria": ["It shall greet."], "files": [{"path": "guessed.txt"}]}`)
	w.rules(on("", coder.Step{Record: w.file("prompts")}, guess))
	w.wantFailure(w.build(w.inWords(job.Refine)), job.CoderFailed, "no draft that could be read")
	wantEqual(t, "times sent back", strings.Count(w.read("prompts"), `> "guessed.txt" does not exist`), 1)
}

func TestPlanIsArguedForThreeRounds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.config.Sessions = 1 // Its two sessions must not wait for each other.
	w.rules(
		on("## Outline to judge", coder.Step{Record: w.file("antagonist")}, says(`{"objections": ["It ignores Windows."]}`)),
		on("## Decompose", writes("early.txt", "x"), coder.Step{Run: "test ! -e early.txt", Improvise: true}),
	)
	result := w.build(w.inWords(job.Plan))

	w.wantPushed(result, "A docs/decisions/issue-1-1-keep-notes-as-markdown.md")
	wantIn(t, w.git("show", string(result.Head)), "+## Considered Options", `+Chosen option: "Markdown", because GitHub shows it.`)
	wantEqual(t, "objections", result.Outline.Objections, []string{"It ignores Windows."})
	heard := w.read("antagonist")
	wantEqual(t, "the antagonist's sessions and turns", []int{strings.Count(heard, "## Antagonise"), strings.Count(heard, "## Outline to judge")}, []int{1, 3})
}
