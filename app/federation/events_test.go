package federation_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/store"
)

func TestARemotesEventsJoinTheLogWithinScope(t *testing.T) {
	onBothStores(t, func(near, far *site) {
		far.mustDispatch("acme/app", "open")
		far.mustDispatch("acme/secret", "hidden")
		_, err := far.cases.Link(far.Context(), operator, commands.Link{Pair: commands.Pair{From: "acme/app#1", To: "acme/secret#2"}})
		far.OK(err)
		far.move("acme/app#1", board.Done)
		added := near.db.EventsAdded()
		near.rounds(3)
		select {
		case <-added:
		default:
			near.Error("no watch was woken")
		}

		const app = "[far:acme/app#1 new far:acme/app#1 merged]"
		narrow := caller("pm", access.RoleRead, "far:acme/app")
		near.Expect("the headlines", near.events(operator, query.DiffQuery{}), "[far:acme/app#1 new far:acme/secret#2 new far:acme/app#1 merged]")
		near.Expect("those of one board", near.events(operator, query.DiffQuery{Where: query.Where{Repo: "far:acme/app"}}), app)
		near.Expect("those within a scope", near.events(narrow, query.DiffQuery{}), app)
		near.Expect("a link", near.events(narrow, query.DiffQuery{All: true}, board.EventLinked), "[far:acme/app#1 linked acme/app#1 → another card]")
		near.Expect("those of a local account", near.events(operator, query.DiffQuery{Where: query.Where{Account: "acme"}}), "[]")
		for _, scope := range []string{"acme", "far:acme/ap", "far:acm", "far:acme/a_p"} {
			near.Expect("those for "+scope, near.events(caller("pm", access.RoleRead, scope), query.DiffQuery{All: true}), "[]")
		}
	})
}

func TestEventsAreCopiedOnceFromARestoredRemote(t *testing.T) {
	t.Parallel()
	// With few events after the restore the cursor is refused. With many it is taken, and means another event.
	for _, later := range []int{0, 4} {
		near, far := newPair(t, scratch(t))
		far.mustDispatch("acme/app", "card")
		backup := scratch(t)
		far.OK(store.Backup(t.Context(), far.location, backup))
		far.move("acme/app#1", board.Ready)
		far.move("acme/app#1", board.Done)
		near.rounds(1)

		far.goDown()
		near.rounds(1)
		far.open(backup)
		far.move("acme/app#1", board.Done)
		for range later {
			far.command("acme/app#1", board.VerbRetry, "")
		}
		far.work()
		far.comeBack()
		near.rounds(2)
		near.Expect("the moves", near.all(board.EventCreated, board.EventMoved), "[far:acme/app#1 created far:acme/app#1 moved ready far:acme/app#1 moved done]")
		near.Expect("the later events", len(near.all(board.EventCommand)), fmt.Sprint(later))
		near.Expect("the gaps", len(near.all(board.EventRemoteGap)), "1")
	}
}

func TestAnExpiredCursorSkipsOnlyWhatIsGone(t *testing.T) {
	onBothStores(t, func(near, far *site) {
		far.mustDispatch("acme/app", "card")
		near.rounds(1)
		far.goDown()
		far.move("acme/app#1", board.Ready)
		near.clock.Add(int64(48 * time.Hour))
		far.move("acme/app#1", board.Done)
		_, err := far.db.ForgetHistory(far.Context(), far.now().Add(-time.Hour))
		far.OK(err)
		far.comeBack()
		near.rounds(2)
		near.Expect("the events", near.all(board.EventCreated, board.EventMoved), "[far:acme/app#1 created far:acme/app#1 moved done]")
		near.Expect("the gaps", len(near.all(board.EventRemoteGap)), "1")

		// A quiet remote forgets the last event that was copied, and nothing is missing.
		near.rounds(1)
		_, err = far.db.ForgetHistory(far.Context(), far.now())
		far.OK(err)
		near.rounds(1)
		far.mustDispatch("acme/app", "next")
		near.rounds(1)
		near.Expect("the new cards", near.all(board.EventCreated), "[far:acme/app#1 created far:acme/app#2 created]")
		near.Expect("the gaps", len(near.all(board.EventRemoteGap)), "1")
	})
}

func TestARemoteThatIsAddedAgainRepeatsNothing(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	near.mustDispatch("far:acme/app", "card")
	near.rounds(2)
	near.command("far:acme/app#1", board.VerbRetry, "")
	near.rounds(3)
	_, err := near.cases.RemoveRemote(t.Context(), operator, commands.RemoteName{Name: "far"})
	near.OK(err)
	near.add("far", far, far.token("again", access.RoleDispatch, "*"))
	near.mustDispatch("far:acme/app", "card")
	near.Expect("the same dispatch", near.mustDispatch("far:acme/app", "card").Card, "far:acme/app#1")
	far.command("acme/app#1", board.VerbBlock, "")
	near.rounds(2)
	near.Expect("the events", near.all(board.EventCommand), "[far:acme/app#1 command retry far:acme/app#1 command block]")
}

func TestNothingGoesRoundARing(t *testing.T) {
	t.Parallel()
	a, b := newPair(t, scratch(t))
	c := a.newSite(scratch(t))
	token := a.token("any", access.RoleDispatch, "*")
	b.add("far", c, c.token("b", access.RoleDispatch, "*"))
	c.add("far", a, token)
	b.add("back", a, token)
	a.add("self", a, token)
	for _, s := range a.sites {
		s.mustDispatch("far:acme/app", "card")
	}
	a.mustDispatch("self:acme/app", "own")
	a.rounds(4)
	before := fmt.Sprint(a.all(), b.all(), c.all())
	a.rounds(3)
	a.Expect("the logs", fmt.Sprint(a.all(), b.all(), c.all()), before)
	a.Expect("the issues", fmt.Sprint(slices.Sorted(slices.Values(a.titles())), b.titles(), c.titles()), "[card own] [card] [card]")
	a.Expect("the new cards that a has heard of", len(a.all(board.EventCreated)), "5")

	relayed, err := operator.Relaying(access.Relay{For: "ann"})
	a.OK(err)
	_, err = a.dispatch(relayed, "far:acme/app", "onward")
	a.ExpectIn("a dispatch for a third", err, "not passed on")
}
