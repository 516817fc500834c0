package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/infra/sim/hub"
)

// shortLease lets a restarted service take over from its dead self quickly.
const shortLease = "--lease=12s"

// One card is taken through every lane, and the victim is killed in each.
func TestKilledInEveryLane(t *testing.T) {
	t.Parallel()
	victims := map[string]struct{ kill, restart func(w *world) }{
		"service": {func(w *world) { w.service.kill() }, func(w *world) { w.startService(shortLease) }},
		"runner":  {func(w *world) { w.runner.kill() }, func(w *world) { w.run(w.held()) }},
	}
	for name, victim := range victims {
		t.Run(name, func(t *testing.T) {
			onBothStores(t, func(w *world) {
				// What happens meanwhile has no service to hear of it.
				crash := func(meanwhile func()) {
					victim.kill(w)
					meanwhile()
					victim.restart(w)
				}
				w.serve(shortLease)
				w.run(w.held())
				blocker := w.file("blocker.md") // keeps the one slot, so that the card rests in ready
				w.awaitPrompt("blocker.md")

				number := must(w.maintainer.OpenIssue(repo, "Add notes", issueText("notes.md"), "backlog"))
				w.awaitLane(number, board.Backlog)
				crash(func() { check(w.maintainer.Label(repo, number, "ready")) })

				w.awaitLane(number, board.Ready)
				crash(func() { check(w.maintainer.Close(repo, blocker)) })

				w.awaitPrompt("notes.md")
				w.awaitLane(number, board.InProgress)
				crash(w.release)

				pull := w.awaitPull(number)
				crash(func() { check(w.maintainer.Merge(repo, pull.GetNumber(), "squash")) })

				w.awaitLane(number, board.Done)
				crash(func() {})
				w.expectDoneOnce(number)
			})
		})
	}
}

var riskyWrites = map[string]func(hub.Call) bool{
	"the status comment": func(c hub.Call) bool { return c.Method == http.MethodPost && strings.HasSuffix(c.Path, "/comments") },
	"the pull request":   func(c hub.Call) bool { return c.Method == http.MethodPost && strings.HasSuffix(c.Path, "/pulls") },
}

func TestKilledDuringAWrite(t *testing.T) {
	t.Parallel()
	for name, match := range riskyWrites {
		for when, after := range map[string]bool{"before": false, "after": true} {
			t.Run(when+" "+name, func(t *testing.T) {
				w := newWorld(t)
				w.serve(shortLease)
				w.run(nil)
				fault := w.hub.Inject(hub.Fault{Match: match, Times: 1, Block: true, After: after})
				number := w.file("notes.md")
				<-fault.Reached()
				w.service.kill()
				w.startService(shortLease)
				w.land(number)
			})
		}
	}
}

func TestWritesThatFailAfterTakingEffect(t *testing.T) {
	w := newWorld(t)
	w.up(nil)
	for _, match := range riskyWrites {
		w.hub.Inject(hub.Fault{Match: match, Times: 1, Status: http.StatusBadGateway, After: true})
	}
	w.land(w.file("notes.md"))
}

func TestAnotherRunnerTakesOver(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.serve("--lease=6s")
		w.run(w.held())
		number := w.file("notes.md")
		w.awaitPrompt("notes.md")
		w.runner.kill()
		w.awaitNext(number, "none is online")

		w.runAs("spare", nil)
		w.land(number)
	})
}
