package runner_test

import (
	"fmt"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
)

// plain leaves an issue without criteria and files, and gives it a thread.
func plain(a job.Assignment) job.Assignment {
	a.Order.Brief.Requirements = nil
	a.Order.Brief.Files = nil
	a.Order.Thread.Remarks = []job.Remark{{ID: "1", Author: "ada", Body: "Be brave."}}
	return a
}

func TestCoderIsAskedOnceForItsReading(t *testing.T) {
	t.Parallel()
	w, a := searchWorld(t,
		on("## Missing criteria", says("## Criteria\r\n1. It says\r\n   hello.\r\n2. It is brave.")),
		greets("# Greet", "hello brave world"))
	result := w.build(plain(a))
	w.wantGreeting(result, "hello brave world")
	wantEqual(t, "reading", fmt.Sprintf("%q", result.Reading), `["It says hello." "It is brave."]`)
}

func TestLadderClimbsToFusionWithoutCriteriaOrFiles(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w, a := searchWorld(t, on("## Missing criteria"), greets("## Failing work", "brave"), greets("candidate 2 ", "hello brave"), greets("# Greet", "hey"))
	a.Order.Solve.Candidates = 1
	a.Order.Solve.Generations = 4
	endpoint := w.fuseWith("```json\n" + `{"files": [{"path": "hello.txt", "content": "hello brave world"}]}` +
		"\n```\n## Criteria\n- It has all three words.\n## Summary\nhello brave world")
	result := w.build(plain(a))

	w.wantSearch(result, "attempt<0:failed best-of-k<0:failed tree-search<2:failed fusion<2:passed => solved by 4")
	wantEqual(t, "reading", fmt.Sprint(result.Reading), "[It has all three words.]")
	wantIn(t, endpoint.Prompts()[0], `"content": "hello brave"`, "### ada wrote\n\n> Be brave.", "`## Criteria`")
}

func TestGoalCheckHoldsAPlainIssueAgainstItsText(t *testing.T) {
	t.Parallel()
	w, a := searchWorld(t)
	w.rules(
		on("## Goal check", coder.Step{Record: w.file("check")}, says("```json\n"+`{"unmet": [{"id": "r1", "reason": "It is timid."}]}`+"\n```")),
		on("# Greet", writes("hello.txt", "hello brave world"), says("## Criteria\n- It greets.\n## Summary\nDone.")))
	a.Order.Solve.GoalCheck = true
	a.Order.Solve.Generations = 1
	result := w.build(plain(a))
	wantEqual(t, "ledger", fmt.Sprint(result.Ledger), "[{r1 open It is timid.}]")
	wantIn(t, w.read("check"), "> Be brave.", "## The coder's reading", "> - It greets.")
}
