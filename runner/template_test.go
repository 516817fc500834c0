package runner_test

import (
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
)

func TestARoundMayChangeOnlyWhatThePullRequestSays(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	head := w.onBranch(map[string]string{"hello.txt": "hello"})
	w.script(coder.Step{Record: w.file("prompt")}, says("## Ledger\n- r1: done\n## Summary\nOnly words.\n## New description\n## Summary\nIt greets.\n## Risks\nNone."))
	a := w.round(job.Fix)
	a.Order.Description = "## Summary\nIt waves.\n## Risks\nNone."
	a.Order.Ledger = []job.Disposition{{ID: "r1", State: job.Open}}
	result := w.build(a)

	wantIn(t, w.read("prompt"), "> It waves.", "`## New description`", "r1: open")
	wantEqual(t, "head", result.Head, head)
	wantEqual(t, "summary", result.Summary, "Only words.")
	wantEqual(t, "description", result.Description, "## Summary\nIt greets.\n## Risks\nNone.")
	wantEqual(t, "requirement", result.Ledger[0].State, job.Done)
}
