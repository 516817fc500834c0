package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

func TestInstallingCreatesLabelsAndStartsNoWork(t *testing.T) {
	w := newWorld(t)
	const early = "globex/early"
	w.addRepo(early, nil)
	number := must(w.maintainer.OpenIssue(early, "From before", issueText("notes.md"), "Ready"))
	w.up(nil)
	w.later()
	must(w.hub.Install("globex"))

	card := w.awaitIn(early, number, "is in backlog", inLane(board.Backlog))
	w.expectText("the next action", card.NextAction, "before Drover was installed", "`/drover ready`")
	w.settle()
	var labels []struct{ Name string }
	check(w.maintainer.Do(http.MethodGet, "/repos/"+early+"/labels?per_page=100", nil, &labels))
	for _, name := range []string{"Ready", "backlog", "merge-hold", "priority:0", "size:large", "drover:blocked"} {
		if !slices.Contains(labels, struct{ Name string }{name}) {
			t.Errorf("there is no label %q among %v", name, labels)
		}
	}

	must(w.maintainer.Comment(early, number, "/drover ready"))
	w.awaitIn(early, number, "is in review", inLane(board.InReview))
}

func TestOrganisationDefaults(t *testing.T) {
	w := newWorld(t)
	w.addRepo("acme/.github", hub.Files{policyPath: "gate: exit 1\nlabels: {ready: go}\n"})
	w.up(nil)
	number := must(w.maintainer.OpenIssue(repo, "Add notes", issueText("notes.md"), "go"))
	w.expectText("the pull request", w.awaitPull(number).GetBody(), "`test ! -e broken` passed")

	must(w.maintainer.Push("acme/.github", "main", "Merge everywhere", hub.Files{policyPath: "labels: {ready: go}\n" + noCI}))
	w.expectDone(number)
}

func TestPollingAndCatchingUp(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.hub.SetWebhookURL("")
		w.serve("--webhook-secret=", "--poll=300ms")
		if status := (byHand{world: w}).post("/webhook", nil, nil); status != http.StatusNotFound && status != http.StatusMethodNotAllowed {
			w.Errorf("/webhook without a secret answers %d", status)
		}
		w.run(nil)
		w.land(w.file("a.md"))

		// The next service sweeps slowly, so only catching up can find the command.
		w.service.stop()
		number := must(w.outsider.OpenIssue(repo, "Add b.md", issueText("b.md")))
		w.later()
		must(w.maintainer.Comment(repo, number, "/drover ready"))
		w.setPolicy(plainPolicy + "# changed meanwhile\n")
		w.serve()
		w.awaitPull(number)
	})
}

// Each change comes while a job runs. The runner has one slot, so a card in
// another account shows that the job was stopped.
func TestChangesToTheRepositoryAndTheInstallation(t *testing.T) {
	t.Parallel()
	type outcome struct {
		lane  board.Lane
		block rule.BlockClass
	}
	for name, c := range map[string]struct {
		change func(h *hub.Hub) error
		then   outcome
		undo   func(h *hub.Hub) error
		again  board.Lane
	}{
		"suspended": {func(h *hub.Hub) error { return h.Suspend("acme") }, outcome{board.Ready, rule.BlockInstallation}, func(h *hub.Hub) error { return h.Unsuspend("acme") }, board.InProgress},
		"archived":  {func(h *hub.Hub) error { return h.SetArchived(repo, true) }, outcome{board.Ready, rule.BlockInstallation}, func(h *hub.Hub) error { return h.SetArchived(repo, false) }, board.InProgress},
		"uninstalled": {func(h *hub.Hub) error { return h.Uninstall("acme") }, outcome{lane: board.Cancelled}, func(h *hub.Hub) error {
			_, err := h.Install("acme")
			return err
		}, board.Backlog},
		"removed":           {func(h *hub.Hub) error { return h.RemoveFromInstallation(repo) }, outcome{lane: board.Cancelled}, func(h *hub.Hub) error { return h.AddToInstallation(repo) }, board.Backlog},
		"deleted":           {change: func(h *hub.Hub) error { return h.DeleteRepo(repo) }, then: outcome{lane: board.Cancelled}},
		"issue deleted":     {change: func(h *hub.Hub) error { return h.DeleteIssue(repo, 1) }, then: outcome{lane: board.Cancelled}},
		"issue transferred": {change: func(h *hub.Hub) error { _, err := h.TransferIssue(repo, 1, "acme/lib"); return err }, then: outcome{lane: board.Cancelled}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.addRepo("acme/lib", hub.Files{policyPath: "labels: {ready: go}"}) // or it would build the transferred issue
			w.addRepo("globex/app", hub.Files{policyPath: plainPolicy})
			must(w.hub.Install("globex"))
			w.up(coder.Script{{Match: "endless.md", Steps: []coder.Step{{Hang: true}}}})
			number := w.file("endless.md")
			w.awaitLane(number, board.InProgress)

			w.later()
			check(c.change(w.hub))
			if c.then.block != "" {
				w.awaitBlock(number, c.then.block)
			} else {
				w.awaitLane(number, c.then.lane)
			}
			if card := w.card(number); card.Lane != c.then.lane || count(card, board.EventApproved) != 1 {
				t.Errorf("the card is %+v", card)
			}
			other := must(w.maintainer.OpenIssue("globex/app", "Add notes", issueText("notes.md"), "ready"))
			w.awaitIn("globex/app", other, "is in review", inLane(board.InReview))

			if c.undo != nil {
				w.later()
				check(c.undo(w.hub))
				w.awaitLane(number, c.again)
			}
		})
	}
}

func TestRenameAndTransferKeepTheCard(t *testing.T) {
	w := newWorld(t)
	w.addRepo("globex/other", nil)
	must(w.hub.Install("globex"))
	w.up(w.held())
	number := w.file("notes.md")
	w.awaitPrompt("notes.md")

	check(w.hub.RenameRepo(repo, "renamed"))
	w.addRepo(repo, nil) // takes the old name over
	w.release()
	w.awaitIn("acme/renamed", number, "is in review", inLane(board.InReview))
	if pulls := must(w.maintainer.Pulls(repo)); len(pulls) > 0 {
		t.Error("the repository that took the name got the pull request")
	}

	check(w.hub.TransferRepo("acme/renamed", "globex"))
	w.awaitIn("globex/renamed", number, "is known", func(card query.Card) bool { return card.PR != nil })
	check(w.maintainer.Merge("globex/renamed", 2, "squash"))
	if card := w.awaitIn("globex/renamed", number, "is done", inLane(board.Done)); count(card, board.EventBuilt) != 1 {
		t.Errorf("the history is %v", card.History)
	}
}

func TestOneAccountCannotStallAnother(t *testing.T) {
	t.Parallel()
	for name, trouble := range map[string]func(w *world, acme int64) (end func()){
		"primary limit":   func(w *world, _ int64) func() { check(w.hub.ExhaustRateLimit("acme", time.Hour)); return nil },
		"secondary limit": func(w *world, _ int64) func() { check(w.hub.Throttle("acme", 2*time.Second)); return func() {} },
		"hanging": func(w *world, acme int64) func() {
			return w.hub.Inject(hub.Fault{Block: true, Match: func(c hub.Call) bool { return c.Installation == acme }}).Release
		},
		"5xx": func(w *world, acme int64) func() {
			return w.hub.Inject(hub.Fault{Status: http.StatusBadGateway, Match: func(c hub.Call) bool { return c.Installation == acme }}).Release
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.addRepo("globex/app", nil)
			must(w.hub.Install("globex"))
			w.serve()
			end := trouble(w, int64(must(w.db.FindRepo(t.Context(), repo)).Installation))
			before := len(w.hub.Calls())
			const backlog = 20 // more than a worker has passes
			for range backlog {
				must(w.maintainer.OpenIssue(repo, "Later", "", "backlog"))
			}
			w.awaitIn("globex/app", must(w.maintainer.OpenIssue("globex/app", "Later", "", "backlog")), "is in backlog", inLane(board.Backlog))
			if end != nil {
				end()
				w.awaitStatus(backlog, "Backlog")
			} else if w.settle(); len(w.hub.Calls())-before >= backlog {
				t.Errorf("%d calls were made into a spent limit", len(w.hub.Calls())-before)
			}
		})
	}
}

func TestAMissingPermissionIsShownAndHeals(t *testing.T) {
	w := newWorld(t)
	granted := hub.Permissions{"metadata": "read", "contents": "write", "issues": "write", "pull_requests": "read", "checks": "write", "statuses": "read", "actions": "write"}
	check(w.hub.SetPermissions("acme", granted))
	w.up(nil)
	number := w.file("notes.md")
	w.expectText("the block", w.awaitBlock(number, rule.BlockGitHub).Blocked.Reason, "open the pull request", "not accessible")
	w.awaitStatus(number, "not accessible")
	w.until("Drover gives up", func() bool { return strings.Contains(w.service.stderr.String(), "not trying again") })

	granted["pull_requests"] = "write"
	check(w.hub.SetPermissions("acme", granted))
	w.land(number)
}

func TestLongConversationsArePaged(t *testing.T) {
	w := newWorld(t)
	number := must(w.maintainer.OpenIssue(repo, "Much discussed", issueText("notes.md")))
	for range 101 {
		must(w.outsider.Comment(repo, number, "+1"))
	}
	w.up(nil)
	w.command(number, "/drover ready", "+1")
	w.land(number)
}
