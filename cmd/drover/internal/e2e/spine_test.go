package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

func TestLabelToDone(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.up(coder.Script{{Steps: []coder.Step{
			{Write: &coder.File{Path: "notes.md", Content: "Notes\n"}, Cost: 0.25},
			{Say: "Some thinking aloud.\n\n## Summary\nAdded notes. Closes #99, thanks @outsider.\n\n## Requirements\n- r1: done\n"},
		}}})
		before := w.hub.Counts()
		number := w.file("notes.md")

		pull := w.awaitPull(number)
		w.expectText("the pull request", pull.GetBody(), "Closes #1.", "Added notes.", "`#99`", "`@outsider`", "r1", "The project shall have notes.md.", "`test ! -e broken` passed", "$0.25")
		if strings.Contains(pull.GetBody(), "thinking aloud") {
			w.Errorf("the pull request has more than the summary:\n%s", pull.GetBody())
		}
		bot := w.hub.App().BotLogin
		if author := must(w.maintainer.Commit(repo, pull.GetHead().GetSHA())).GetAuthor().GetLogin(); author != bot || pull.GetUser().GetLogin() != bot {
			w.Errorf("the commit is by %q and the pull request by %q, want %q", author, pull.GetUser().GetLogin(), bot)
		}
		w.settle()
		if labels := w.droverLabels(number); !slices.Equal(labels, []string{"drover:in-review"}) {
			w.Errorf("the labels are %q", labels)
		}

		w.land(number)
		if text := must(w.maintainer.File(repo, "", "notes.md")); text != "Notes\n" {
			w.Errorf("the base has %q", text)
		}
		if comments := w.botComments(number, ""); len(comments) != 1 {
			w.Errorf("the App wrote %q, want the status comment alone", comments)
		}
		after := w.hub.Counts()
		w.Logf("the card cost %d reads and %d writes", after.Reads-before.Reads, after.Writes-before.Writes)

		// Done is final, and Drover leaves a reopened issue open.
		check(w.maintainer.Reopen(repo, number))
		w.relabel(number)
		w.settle()
		if card := w.card(number); card.Lane != board.Done || count(card, board.EventQueued) != 1 || must(w.maintainer.Issue(repo, number)).GetState() != "open" {
			w.Errorf("after reopening and relabelling, the card is %+v", card)
		}
	})
}

func TestOneCommandServesABox(t *testing.T) {
	w := newWorld(t)
	w.serve("--coder", w.coder(nil))
	w.land(w.file("notes.md"))
}

func TestDoubledAndShuffledWebhooks(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.hub.SetDeliveryFaults(hub.DeliveryFaults{Double: true, Shuffle: true, Seed: 7})
		w.up(nil, "--slots", "2")
		for _, number := range []int{w.file("a.md", "priority:1"), w.file("b.md", "bug")} {
			w.land(number)
		}
	})
}

func TestAnotherBase(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(plainPolicy + "base: develop\n")
	w.up(nil)
	number := w.file("notes.md")
	w.expectText("the block", w.awaitBlock(number, rule.BlockPolicy).Blocked.Reason, "develop", "does not exist")

	must(w.maintainer.Push(repo, "develop", "Start developing", hub.Files{"develop.md": "\n"}))
	if base := w.awaitPull(number).GetBase().GetRef(); base != "develop" {
		t.Errorf("the pull request is into %s", base)
	}
	w.land(number) // GitHub closes no issue for a merge off the default branch.
}

func TestHighestPriorityThenOldest(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.serve()
		var last int
		for _, issue := range [][]string{{"fourth.md", "priority:4"}, {"second.md"}, {"third.md"}, {"first.md", "Priority:0"}} {
			last = w.file(issue[0], issue[1:]...)
			w.later()
		}
		w.awaitNext(last, "none is online")
		w.settle()
		w.run(w.recording())
		w.awaitPrompt("fourth.md")
		at := func(name string) int { return strings.Index(w.prompts(), name) }
		if order := []int{at("first.md"), at("second.md"), at("third.md"), at("fourth.md")}; !slices.IsSorted(order) || order[0] < 0 {
			w.Errorf("the prompts came in another order: %v", order)
		}
	})
}

func TestOtherIssuesCostNothing(t *testing.T) {
	w := newWorld(t)
	w.addRepo("initech/app", nil)
	must(w.hub.Install("initech"))
	check(w.hub.AwaitDeliveries(w.Context()))
	w.serve()
	before := w.hub.Counts()

	number := must(w.outsider.OpenIssue(repo, "A question", issueText("notes.md")))
	check(w.maintainer.Label(repo, number, "question"))
	must(w.outsider.Comment(repo, number, "Anyone?"))
	must(w.maintainer.OpenIssue("initech/app", "Outside the allowed accounts", issueText("notes.md"), "ready"))
	w.settle()
	if after := w.hub.Counts(); after != before {
		t.Errorf("the calls went from %+v to %+v", before, after)
	}
}

func TestStoppingARunningJob(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(w *world, number int) board.Lane{
		"unlabelled": func(w *world, number int) board.Lane {
			check(w.maintainer.Unlabel(repo, number, "ready"))
			return board.Backlog
		},
		"closed": func(w *world, number int) board.Lane { check(w.maintainer.Close(repo, number)); return board.Cancelled },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			// With a lease this long, only being told can stop the runner before the test gives up.
			w.serve("--lease", "1h")
			w.run(coder.Script{{Match: "endless.md", Steps: []coder.Step{{Record: w.promptFile(), Hang: true}}}})
			number := w.file("endless.md")
			w.awaitPrompt("endless.md")
			w.awaitLane(number, stop(w, number))

			// The runner has one slot, so the next card shows that it is free.
			w.awaitPull(w.file("next.md"))
			if labels, pulls := w.droverLabels(number), w.pullsOf(number); len(labels)+len(pulls) > 0 {
				t.Errorf("the stopped card has labels %q and %d pull requests", labels, len(pulls))
			}
		})
	}
}

func TestClosedUnmergedBlocks(t *testing.T) {
	w := newWorld(t)
	w.up(nil)
	number := w.file("notes.md")
	first := w.awaitPull(number).GetNumber()
	check(w.maintainer.ClosePull(repo, first))
	w.awaitBlock(number, rule.BlockClosed)
	w.settle()
	if alerts := w.botComments(number, "@maintainer"); len(alerts) != 1 || !slices.Contains(w.droverLabels(number), "drover:blocked") {
		t.Errorf("the alerts are %q and the labels %q", alerts, w.droverLabels(number))
	}

	w.relabel(number)
	if second := w.awaitPull(number); second.GetNumber() == first || second.GetState() != "open" {
		t.Errorf("a fresh approval led to pull request %d, which is %s", second.GetNumber(), second.GetState())
	}
}

func TestNoDiffIsAFailure(t *testing.T) {
	w := newWorld(t)
	w.up(coder.Script{{Steps: []coder.Step{{Say: "## Summary\nAll done!\n\n## Requirements\n- r1: done\n"}}}})
	number := w.file("notes.md")
	w.awaitBlock(number, rule.BlockNoDiff)
	w.settle()
	if pulls := w.pullsOf(number); len(pulls) > 0 {
		t.Error("a pull request was opened")
	}
}

func TestRedGateOpensADraft(t *testing.T) {
	w := newWorld(t)
	w.up(coder.Script{{Steps: []coder.Step{{Write: &coder.File{Path: "broken", Content: "\n"}, Improvise: true}}}})
	pull := w.awaitPull(w.file("notes.md"))
	if w.expectText("the pull request", pull.GetBody(), "`test ! -e broken` failed"); !pull.GetDraft() {
		t.Error("the pull request is no draft")
	}
}

// strictGate is the part of a policy that wants every part of an issue.
const strictGate = "ready: {require: [spec, criteria, files]}\n"

func TestReadyGate(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(plainPolicy + strictGate)
	w.up(nil)
	number := must(w.maintainer.OpenIssue(repo, "Thin", "Make it better.", "READY"))
	w.awaitBlock(number, rule.BlockSpec)
	w.awaitStatus(number, "no acceptance criteria", "`## Acceptance criteria`", "no files", "`## Files to modify`")

	check(w.maintainer.Edit(repo, number, "Make it better.\r\n\r\nDone when:\r\n* It is better.\r\n\r\nFiles: README.md\r\n"))
	w.land(number)
}

func TestInvalidPolicyHoldsCards(t *testing.T) {
	w := newWorld(t)
	w.up(nil)
	w.setPolicy(plainPolicy + "merge:\n  atuo: true\n")
	number := w.file("notes.md")
	w.expectText("the block", w.awaitBlock(number, rule.BlockPolicy).Blocked.Reason, ".github/drover.yml:3", `"atuo"`)
	w.awaitStatus(number, "drover.yml:3")

	w.setPolicy(plainPolicy)
	w.land(number)
}

func TestDeletedStatusCommentReturns(t *testing.T) {
	w := newWorld(t)
	w.serve()
	number := must(w.maintainer.OpenIssue(repo, "Later", "Some day.", "backlog"))
	must(w.outsider.Comment(repo, number, "<!-- drover:status -->\nNot Drover's."))
	w.awaitStatus(number, "Backlog")
	check(w.maintainer.Label(repo, number, "bug"))
	w.settle()
	for _, comment := range must(w.maintainer.Comments(repo, number)) {
		if comment.GetUser().GetLogin() == w.hub.App().BotLogin {
			check(w.maintainer.DeleteComment(repo, comment.GetID()))
		}
	}
	w.awaitStatus(number, "Backlog")
}

func TestCardRoute(t *testing.T) {
	w := newWorld(t)
	w.serve()
	w.awaitLane(must(w.maintainer.OpenIssue(repo, "Later", "Some day.", "backlog")), board.Backlog)

	var fields map[string]any
	w.get("/api/v1/cards/ACME/App/1", w.newToken("own", access.RoleRead, "acme/app"), &fields)
	for _, key := range []string{"blocked", "pr"} {
		if value, present := fields[key]; !present || value != nil {
			t.Errorf("%s is %v in %v, want null", key, value, fields)
		}
	}
	for name, c := range map[string]struct {
		path, token string
		status      int
	}{
		"no token":       {"acme/app/1", "", http.StatusUnauthorized},
		"unknown token":  {"acme/app/1", "drv_guess", http.StatusUnauthorized},
		"runner's token": {"acme/app/1", w.runnerToken, http.StatusForbidden},
		"another scope":  {"acme/app/1", w.newToken("other", access.RoleRead, "globex", "acme/lib"), http.StatusNotFound},
		"no card":        {"acme/app/2", w.apiToken, http.StatusNotFound},
		"no number":      {"acme/app/one", w.apiToken, http.StatusUnprocessableEntity},
	} {
		if status := w.get("/api/v1/cards/"+c.path, c.token, nil); status != c.status {
			t.Errorf("%s: got %d, want %d", name, status, c.status)
		}
	}
}
