package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

func (w *world) reactions(comment int64) (contents []string) {
	var reactions []struct{ Content string }
	check(w.maintainer.Do(http.MethodGet, fmt.Sprintf("/repos/%s/issues/comments/%d/reactions", repo, comment), nil, &reactions))
	for _, reaction := range reactions {
		contents = append(contents, reaction.Content)
	}
	return contents
}

// command comments as the maintainer, and waits for the reaction.
func (w *world) command(number int, text, reaction string) {
	w.Helper()
	w.later()
	id := must(w.maintainer.Comment(repo, number, text))
	w.until(fmt.Sprintf("%q gets %s", text, reaction), func() bool { return slices.Equal(w.reactions(id), []string{reaction}) })
}

// operate runs one of the operator's commands, and returns what it printed.
func (w *world) operate(args ...string) string {
	w.Helper()
	p := start(w.T, w.serviceEnv(), args...)
	if code := p.wait(w.T); code != 0 {
		w.Fatalf("drover %s: exit code %d", args, code)
	}
	return p.stdout.String()
}

func TestCommands(t *testing.T) {
	w := newWorld(t)
	w.hub.SetDeliveryFaults(hub.DeliveryFaults{Double: true})
	w.up(w.held())
	number := must(w.maintainer.OpenIssue(repo, "Add notes", issueText("notes.md")))
	ignored := []int64{
		must(w.outsider.Comment(repo, number, "/drover ready")),
		must(w.triager.Comment(repo, number, "/drover ready")),
		must(w.maintainer.Comment(repo, number, "> /drover ready\n\n```\n/drover ready\n```")),
	}
	w.settle()
	if card := w.card(number); card.Lane != "" {
		w.Fatalf("the issue became a card: %+v", card)
	}

	w.command(number, "Looks right.\r\n/DROVER Ready\r\n", "+1")
	w.awaitLane(number, board.InProgress)
	w.expectText("the labels", strings.Join(must(w.maintainer.Labels(repo, number)), " "), "ready")

	w.command(number, "/drover block the network team says timeout", "+1")
	w.expectText("the block", w.awaitBlock(number, rule.BlockManual).Blocked.Reason, "maintainer", "network team")
	w.command(number, "/drover retyr", "confused")
	w.command(number, "/drover help", "+1")
	w.release()
	w.command(number, "/drover retry", "+1")
	first := w.awaitPull(number)

	w.command(first.GetNumber(), "/drover retry fresh", "+1")
	w.until("there is a second pull request", func() bool { return len(w.pullsOf(number)) == 2 })
	second := w.awaitPull(number)
	if parent := must(w.maintainer.Commit(repo, second.GetHead().GetSHA())).Parents[0].GetSHA(); parent != second.GetBase().GetSHA() {
		w.Error("the new build does not start from the base")
	}
	if !slices.ContainsFunc(must(w.maintainer.Branches(repo)), func(name string) bool {
		return strings.HasPrefix(name, "stranded/") && must(w.maintainer.Commit(repo, name)).GetSHA() == first.GetHead().GetSHA()
	}) {
		w.Error("the old work is on no stranded branch")
	}

	w.command(number, "/drover cancel", "+1")
	w.awaitLane(number, board.Cancelled)
	w.settle()
	issue := must(w.maintainer.Issue(repo, number))
	if issue.GetStateReason() != "not_planned" || len(issue.Labels) > 0 || must(w.maintainer.Pull(repo, second.GetNumber())).GetState() != "closed" {
		w.Errorf("after cancel the issue is %s with %v", issue.GetStateReason(), issue.Labels)
	}
	if helps := w.botComments(number, "`/drover retry fresh` |"); len(helps) != 1 || len(w.botComments(number, "`retyr`. Did you mean `/drover retry`?")) != 1 {
		w.Errorf("the help came as %q", helps)
	}
	for _, id := range ignored {
		if reactions := w.reactions(id); reactions != nil {
			w.Errorf("an ignored comment got %q", reactions)
		}
	}
}

func TestAPersonsPullRequestIsAdopted(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(plainPolicy + noCI)
	w.up(coder.Script{{Steps: []coder.Step{{Say: "No idea."}}}})
	number := w.file("notes.md")
	w.awaitBlock(number, rule.BlockNoDiff)

	must(w.maintainer.Push(repo, "drover/issue-1", "By hand", hub.Files{"notes.md": "By hand\n"}))
	must(w.maintainer.OpenPull(repo, "drover/issue-1", "main", "By hand", ""))
	w.expectDone(number)
}

func TestPauseResumeAndLogs(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.up(nil)
		w.expectText("pause", w.operate("pause", "ACME/app"), "Paused acme/app")
		number := w.file("notes.md")
		w.awaitNext(number, "`drover resume acme/app`")
		w.expectText("resume", w.operate("resume"), "acme/app was paused by name")

		follower := start(w.T, w.serviceEnv(), "logs", "-f", "https://github.com/acme/app/issues/1")
		w.operate("resume", repo)
		w.land(number)
		follower.wait(w.T)
		w.expectText("the log", follower.stdout.String(), "== build on box", "This is the scripted coder", "-- finished", "== Done")
		if again := w.operate("logs", "acme/app#1"); again != follower.stdout.String() {
			w.Errorf("following gave\n%s\nand reading afterwards\n%s", &follower.stdout, again)
		}
	})
}
