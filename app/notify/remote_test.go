package notify_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/federation"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/notify"
	"github.com/drover/drover/app/query"
)

func TestARemotesEventsAreSentWithinTheScope(t *testing.T) {
	onBothStores(t, func(w *world) {
		corp := w.add("corp", notify.NewDestination{Scope: []string{"ghes:corp"}, Events: []string{"all"}, Digest: "13:00"})
		local := w.add("local", notify.NewDestination{Scope: []string{"acme", "corp"}, Events: []string{"all"}})
		usual := w.add("usual", notify.NewDestination{})
		remote := commands.NewRemote{RemoteName: commands.RemoteName{Name: "ghes"}, URL: "https://ghes.invalid", Token: "dummy"}
		w.OK(w.db.SaveRemote(w.Context(), commands.CheckedRemote{NewRemote: remote}, "operator"))
		lease := w.take(due.Subject{Kind: due.KindRemote, ID: 1})
		w.clock.Add(int64(3 * time.Second))
		w.OK(w.worker().RunDue(w.Context())) // Only the copy is to make the destinations due.

		change := func(repo forge.RepoName, number int, what board.EventType, detail string) query.Change {
			key := board.Key{Repo: query.RemoteRepo, Number: number}
			return query.Change{Key: key, Repo: repo, Kind: board.Feature, Event: board.Event{Type: what, At: w.now(), Detail: detail}}
		}
		w.OK(w.db.CopyEvents(w.Context(), lease, "ghes", federation.Batch{Gap: true, Events: []query.Change{
			change("ghes:corp/auth", 40, board.EventCalled, "blocked: It depends on labs/x#1."),
			change("ghes:labs/x", 1, board.EventCalled, "needs_review: Waiting."),
			change("ghes:corp/auth", 41, board.EventMoved, "done"),
			change("ghes:corp/auth", 0, board.EventBlocked, "ghes:corp/auth@key: it was refused"),
			change("ci:labs/x", 0, board.EventBlocked, "ci:labs/x@key: its remote has the name of a class of block"),
		}}))
		w.OK(w.db.SaveOutage(w.Context(), lease, "ghes", query.TokenRefused))
		w.OK(w.db.ReleaseDue(w.Context(), lease, time.Time{}, 0))
		w.wait(time.Minute)

		w.Expect("by default", usual.events(), "[remote_trouble blocked ghes:corp/auth#40 needs_review ghes:labs/x#1 blocked blocked remote_trouble]")
		w.Expect("for this service's accounts", local.events(), "[]")
		got := corp.take()
		w.Expect("the messages for the remote's account", len(got), "3")
		w.Expect("the first", decode[notify.Payload[notify.Notice]](got[0]).Data,
			"{ghes:corp/auth ghes:corp/auth#40  It depends on another card.    https://drover.invalid/cards/ghes:corp/auth/40}")
		w.wait(time.Hour)
		w.Expect("its digest", corp.digests(), "[Jan 2 13:00 +00: 1 merged, 0 waiting, $0]")
	})
}
