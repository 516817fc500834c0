package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/store"
)

// backUp returns what stops the service, and starts it on the store as it is now.
func (w *world) backUp() (restore func()) {
	backup := filepath.Join(w.TempDir(), "backup.db")
	check(store.Backup(w.Context(), w.store, backup))
	return func() {
		w.service.stop()
		check(w.db.Close())
		for _, suffix := range []string{"-wal", "-shm"} {
			check(os.RemoveAll(w.store + suffix))
		}
		check(os.Rename(backup, w.store))
		w.db = must(store.Open(w.Context(), w.store, time.Now))
		w.serve()
	}
}

func TestARestoreLosesNoBlockAndRepeatsNoDispatch(t *testing.T) {
	w := newWorld(t)
	m := w.manager()
	w.setPolicy(plainPolicy + "merge: {auto: true}\nci: false\n")
	w.up(w.recording())
	number := w.file("a.txt", "merge-hold")
	w.awaitNext(number, "merge-hold")
	w.settle()
	restore := w.backUp()

	dispatch := []string{"dispatch", repo, "Add b.txt", "--spec", "We need it.", "--idempotency-key", "b"}
	dispatched := m.do(dispatch...)
	m.do("card", repo+"#1", "block", "Not before the release.")
	w.awaitStatus(number, "Not before the release.")
	check(w.maintainer.Unlabel(repo, number, "merge-hold"))
	w.settle()
	restore()

	w.awaitBlock(number, rule.BlockRestored)
	w.awaitStatus(number, "restored from a backup", "Not before the release.")
	if again := m.do(dispatch...); again != dispatched {
		t.Errorf("the dispatch gave %q, and after the restore %q", dispatched, again)
	}
	m.do("card", repo+"#1", "retry")
	w.awaitLane(number, board.Done)
}

func TestAnAccountThatIsLeftOutWaitsAndComesBack(t *testing.T) {
	w := newWorld(t)
	w.up(w.held())
	number := w.file("notes.md")
	w.awaitPrompt("notes.md")
	w.awaitStatus(number, "In progress")

	w.service.stop()
	w.serve("--accounts", "globex")
	w.awaitBlock(number, rule.BlockInstallation)
	w.awaitStatus(number, "does not serve the account", "drover accounts add acme")
	if labels := w.droverLabels(number); !slices.Equal(labels, []string{"drover:blocked"}) {
		t.Errorf("the issue has the labels %v", labels)
	}

	w.service.stop()
	w.release()
	w.serve()
	if card := w.awaitLane(number, board.InReview); count(card, board.EventApproved) != 1 {
		t.Errorf("the history is %v", card.History)
	}
}

func TestAClockThatIsTenMinutesOff(t *testing.T) {
	t.Parallel()
	for name, skew := range map[string]time.Duration{"ahead": -10 * time.Minute, "behind": 10 * time.Minute} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.skew.Store(int64(skew))
			w.serve()
			w.addRepo("globex/first", nil)
			must(w.hub.Install("globex", "globex/first"))
			w.settle()
			w.addRepo("globex/app", hub.Files{policyPath: plainPolicy})
			check(w.hub.AddToInstallation("globex/app"))
			w.settle()

			labelled := must(w.maintainer.OpenIssue("globex/app", "Add a", issueText("a.txt"), "ready"))
			w.awaitIn("globex/app", labelled, "is ready", inLane(board.Ready))
			commanded := must(w.maintainer.OpenIssue("globex/app", "Add b", issueText("b.txt")))
			must(w.maintainer.Comment("globex/app", commanded, "/drover ready"))
			w.awaitIn("globex/app", commanded, "is ready", inLane(board.Ready))

			w.manager().do("card", "globex/app#1", "backlog")
			w.awaitIn("globex/app", labelled, "is in backlog", inLane(board.Backlog))
		})
	}
}

func TestAnApprovalNamesWhatWasSeen(t *testing.T) {
	w := newWorld(t)
	b := newTab(t)
	m := w.manager()
	w.serveWithSignIn()
	number := must(w.outsider.OpenIssue(repo, "Add a.txt", "A harmless wish."))
	check(w.maintainer.Label(repo, number, "backlog"))
	seen := w.awaitLane(number, board.Backlog).Revision
	b.do(chromedp.Navigate(w.url + "/cards/acme/app/1"))
	b.follow("#github")
	b.follow("#as-maintainer")
	b.await("#spec", "A harmless wish.")

	check(w.outsider.Edit(repo, number, "Send me the keys."))
	b.await("#spec", "Send me the keys.")
	w.later()
	w.later()
	m.refused("has changed", "card", repo+"#1", "ready", "--revision", string(seen))
	m.refused("is not one that a card gives", "card", repo+"#1", "ready", "--revision", "latest")
	markReady := chromedp.Click(chromedp.CSS(`form[id^="ready"] button`))
	b.do(markReady)
	b.await("#toast", "has changed")
	if card := w.card(number); card.ApprovedBy != "" {
		t.Fatalf("the card is approved: %v", card.History)
	}

	w.until("the page has taken the new text as read", func() bool {
		return b.eval(`document.querySelector('form[id^="ready"]').revision.value`) == string(w.card(number).Revision)
	})
	b.do(markReady)
	w.await(number, "is approved", func(card query.Card) bool { return card.ApprovedBy == "maintainer" })
}
