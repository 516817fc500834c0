package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/infra/sim/coder"
)

const searchPolicy = "gate: ''\ntest: cat notes.md; grep -q right notes.md\nlimits: {candidates: 1, generations: 2}\n"

// notes is a coder that writes one thing at its first attempt, and another on the next rung.
func notes(first, second string) coder.Script {
	writes := func(text string) []coder.Step {
		return []coder.Step{{Write: &coder.File{Path: "notes.md", Content: text}, Say: "- r1: done"}}
	}
	return coder.Script{{Match: "## Approach", Steps: writes(second)}, {Steps: writes(first)}}
}

func TestFailedSearchClimbsATier(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(searchPolicy)
	w.serve()
	strong := notes("nearly", "right")
	strong[0].All = []string{"How the last try failed", "> wrong"}
	w.runListed(listedCoder{Name: "weak", Command: w.coder(notes("wrong", "worse"))}, listedCoder{Name: "strong", Tier: 2, Command: w.coder(strong)})
	number := w.file("notes.md")

	pull := w.awaitPull(number)
	if w.expectText("the pull request", pull.GetBody(), "The second of two tries passed the tests.", "`strong`"); pull.GetDraft() {
		t.Error("the pull request is a draft")
	}
	var got []string
	for _, run := range w.card(number).Attempts {
		got = append(got, fmt.Sprintln(run.Result.Coder, run.Result.Search.Outcome, run.Result.Search.Rung, run.Result.Search.Generations))
	}
	w.expectText("the attempts", fmt.Sprint(got), "[weak exhausted attempt 2\n strong solved best-of-k 2\n]")
}

func TestTrialOfARungChangesNothing(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.setPolicy(searchPolicy)
		w.up(notes("wrong", "right"))
		number := must(w.maintainer.OpenIssue(repo, "Add notes", issueText("notes.md"), "backlog"))
		w.awaitLane(number, board.Backlog)
		w.settle()
		before, calls, m := must(json.Marshal(w.card(number))), len(w.hub.Calls()), w.manager()

		w.expectText("the trial", m.do("rung", "acme/app#1", "Best_of_K"), "[candidate 1] gate finished", "The first try passed the tests.")
		w.settle()
		if after := must(json.Marshal(w.card(number))); string(after) != string(before) || w.hasFile("drover/issue-1", "notes.md") {
			w.Errorf("the card was\n%s\nand is\n%s", before, after)
		}
		for _, call := range w.hub.Calls()[calls:] {
			if call.Write && !strings.HasSuffix(call.Path, "/access_tokens") { // The runner needs a token to fetch with.
				w.Errorf("the trial wrote to %s", call.Path)
			}
		}

		const fusion = `{"card": "acme/app#1", "rung": "fusion"}`
		var started struct{ Trial job.ID }
		_, answer := m.send(http.MethodPost, "/api/v1/trials", fusion)
		check(json.Unmarshal([]byte(answer), &started))
		_, answer = m.send(http.MethodPost, "/api/v1/trials", fusion)
		w.expectText("the one trial of fusion", answer, fmt.Sprintf(`"trial":%d`, started.Trial))
		path := fmt.Sprint("/api/v1/trials?trial=", started.Trial)
		w.until("it waits for an endpoint", func() bool {
			var trial query.Trial
			w.get(path, w.apiToken, &trial)
			return trial.Rung == job.FusionRung && trial.Waiting == "Waiting for the operator to give a runner a `fusion` endpoint in its settings."
		})
		if status := w.get(path, w.newToken("other", access.RoleRead, "globex"), nil); status != http.StatusNotFound {
			w.Errorf("a token for another account gets %d", status)
		}
	})
}
