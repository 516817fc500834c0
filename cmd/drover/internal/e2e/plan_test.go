package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
)

func (w *world) subIssues(parent int) (numbers []int) {
	var issues []*github.Issue
	check(w.maintainer.Do(http.MethodGet, fmt.Sprintf("/repos/%s/issues/%d/sub_issues", repo, parent), nil, &issues))
	for _, issue := range issues {
		numbers = append(numbers, issue.GetNumber())
	}
	return numbers
}

func (w *world) say(number int, text string) {
	w.later()
	must(w.maintainer.Comment(repo, number, text))
}

func TestFromIdeaToMergedFeaturesAndAnApprovedTask(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.setPolicy(autoMerge + strictGate + "ci: false\n")
		w.up(w.recording())
		idea := must(w.maintainer.OpenIssue(repo, "Keep notes", "We should keep notes.", "plan"))
		task := must(w.maintainer.OpenIssue(repo, "Count the files", "How many are there?", "task", "ready"))

		w.awaitNext(idea, "`/drover approve` on")
		epic := w.subIssues(idea)[0]
		milestone := w.subIssues(epic)[0]
		features := w.subIssues(milestone)
		w.settle()
		if first := w.card(features[0]); len(features) != 2 || first.Lane != board.Backlog || strings.Contains(w.prompts(), "Implement issue") {
			w.Fatalf("before the approval the features are %v, the first is in %s, and the prompts were:\n%s", features, first.Lane, w.prompts())
		}
		decisions := w.awaitPull(idea)
		must(w.maintainer.File(repo, decisions.GetHead().GetRef(), fmt.Sprintf("docs/decisions/issue-%d-1-keep-notes-as-markdown.md", idea)))

		w.say(epic, "/drover approve")
		w.expectDoneOnce(features[0])
		w.expectDoneOnce(features[1])
		// The second was built on a base that had the first.
		first, second := w.pullsOf(features[0])[0], w.pullsOf(features[1])[0]
		if second.GetBase().GetSHA() != first.GetMergeCommitSHA() {
			w.Errorf("the second feature went into %s, and the first was merged as %s", second.GetBase().GetSHA(), first.GetMergeCommitSHA())
		}
		w.awaitLane(epic, board.Done)
		w.awaitNext(idea, "decision records")
		w.land(idea)
		w.awaitStatus(idea, "Done", "2 of 2 done")

		w.awaitBlock(task, rule.BlockSpec)
		w.say(task, "/drover refine")
		w.awaitNext(task, "accept the draft")
		w.say(task, "/drover approve")
		w.awaitNext(task, "read the deliverable")
		w.say(task, "/drover reject Count the hidden ones too.")
		w.until("it is delivered again", func() bool { return len(w.botComments(task, "### Deliverable")) == 2 })
		w.expectText("the prompt", w.prompts(), "> Count the hidden ones too.", "### What was rejected")
		w.say(task, "/drover approve")
		w.awaitStatus(task, "verified by maintainer")
		var list query.CardPage
		w.get("/api/v1/cards?text=count", w.apiToken, &list)
		if whole := w.card(task).Deliverable; whole.VerifiedBy != "maintainer" || whole.SelfVerified || list.Cards[0].Preview != whole.Text {
			w.Errorf("the API gives %+v, and lists %+v", whole, list.Cards)
		}
		w.until("all are closed", func() bool {
			return !slices.ContainsFunc([]int{idea, epic, milestone, task}, func(n int) bool { return must(w.maintainer.Issue(repo, n)).GetState() == "open" })
		})
	})
}
