package e2e

import (
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

func TestAFloodedCardShowsItsStatusAndObeys(t *testing.T) {
	w := newWorld(t)
	number := must(w.maintainer.OpenIssue(repo, "Add notes", issueText("notes.md")))
	for range 3001 {
		must(w.outsider.Comment(repo, number, "Me too."))
	}
	check(w.maintainer.Label(repo, number, "ready"))
	w.up(w.held())
	w.awaitLane(number, board.InProgress)
	w.awaitStatus(number, "3001")
	w.command(number, "/drover cancel", "+1")
	w.awaitLane(number, board.Cancelled)
	if statuses := w.statusComments(number); len(statuses) != 1 {
		t.Errorf("the status comments are %q", statuses)
	}
}

func TestAStoppedAttemptIsChargedWhatItsCoderHadReported(t *testing.T) {
	w := newWorld(t)
	w.up(w.halfway())
	number := w.file("notes.md")
	w.awaitPrompt("notes.md")
	w.command(number, "/drover block Wait.", "+1")
	w.await(number, "has been charged", func(card query.Card) bool { return card.Usage.CostUSD == 2 })
}

func TestADependencyOnAnIssueThatIsNotThereDangles(t *testing.T) {
	w := newWorld(t)
	w.up(w.held())
	number := w.fileAfter("notes.md", "#99")
	w.awaitStatus(number, "#99", "which does not exist")
	w.awaitEdge("acme/app#1", "acme/app#99", portfolio.Dangling)
}
