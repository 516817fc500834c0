package federation_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/query"
)

// hideIdentity has it answer as a release that tells none.
func (s *site) hideIdentity() {
	s.intercept(func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		s.handler.ServeHTTP(answer, r)
		_, _ = w.Write(bytes.ReplaceAll(answer.Body.Bytes(), []byte(`"identity"`), []byte(`"unknown"`)))
	})
}

func TestANameInUseIsNotGivenToAnotherDrover(t *testing.T) {
	onBothStores(t, func(near, far *site) {
		other := near.newSite(scratch(near.T))
		other.mustDispatch("acme/app", "unrelated")
		other.move("acme/app#1", board.Done)
		far.mustDispatch("acme/app", "blocker")
		near.mustDispatch("acme/app", "waiting", "far:acme/app#1")
		far.goDown()
		near.mustDispatch("far:acme/app", "queued")

		token := other.token("office", access.RoleDispatch, "*")
		near.expectIn("at another address", near.tryAdd("far", other.url, token), "different Drover")
		far.intercept(other.serve)
		near.expectIn("at the same address", near.tryAdd("far", far.url, token), "different Drover")
		near.rounds(2)
		near.expect("the issues here, and of the other", append(near.titles(), other.titles()...), "[unrelated]")

		// A name is bound when it is added, and not only by a pass.
		near.ok(near.tryAdd("new", other.url, token))
		other.intercept(far.handler.ServeHTTP)
		near.expectIn("before the first pass", near.tryAdd("new", other.url, far.token("new", access.RoleRead, "*")), "different Drover")
	})
}

func TestARemoteThatMovesWithANewTokenKeepsEverything(t *testing.T) {
	onBothStores(t, func(near, far *site) {
		far.mustDispatch("acme/app", "blocker")
		far.mustDispatch("acme/app", "read")
		near.mustDispatch("acme/app", "waiting", "far:acme/app#1")
		near.rounds(1)
		far.goDown()
		near.mustDispatch("far:acme/app", "queued")

		far.comeBack()
		near.ok(near.tryAdd("far", far.newAddress(), far.token("rotated", access.RoleDispatch, "*")))
		far.goDown()
		card, err := near.card(operator, "far:acme/app#2")
		near.expect("the copy", []any{card.Title, err}, "[read <nil>]")

		far.comeBack()
		far.move("acme/app#1", board.Done)
		near.rounds(2)
		near.expect("the issues", append(far.titles(), near.titles()...), "[blocker read queued waiting]")
	})
}

func TestARemoteThatTellsNoIdentityKeepsItsAddressOrItsToken(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	far.hideIdentity()
	near.rounds(1)
	moved := far.newAddress()
	token := far.token("rotated", access.RoleRead, "*")
	near.expectIn("both at once", near.tryAdd("far", moved, token), "one at a time")
	near.ok(near.tryAdd("far", far.url, token))
	near.ok(near.tryAdd("far", moved, token))
}

func TestARemovedRemoteLeavesNothingToTheNextOfItsName(t *testing.T) {
	onBothStores(t, func(near, far *site) {
		near.mustDispatch("acme/app", "card")
		near.mustDispatch("far:acme/app", "same")
		near.rounds(2)
		link := commands.Link{Pair: commands.Pair{From: "acme/app#1", To: "far:acme/app@same"}}
		_, err := near.cases.Link(near.Context(), operator, link)
		near.ok(err)
		far.move("acme/app#1", board.Done)
		near.rounds(1)
		_, err = near.cases.RemoveRemote(near.Context(), operator, commands.RemoteName{Name: "far"})
		near.ok(err)

		other := near.newSite(scratch(near.T))
		near.add("far", other, other.token("office", access.RoleDispatch, "*"))
		near.mustDispatch("far:acme/app", "same")
		near.rounds(2)
		near.expect("the other's issues", other.titles(), "[same]")
		_, err = near.cases.Link(near.Context(), operator, link)
		near.ok(err)
		near.rounds(1)
		near.expect("the plan", near.edges(), "[acme/app#1 far:acme/app#1 blocking]")
		near.expect("the new cards", near.all(board.EventCreated), "[acme/app#1 created far:acme/app#1 created far:acme/app#1 created]")
	})
}

func TestATypoReplacesNoToken(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	near.expectIn("a new remote", near.tryAdd("new", far.url, "drv_mistyped"), "does not take this token")
	near.expectIn("a known one", near.tryAdd("far", far.url, "drv_mistyped"), "does not take this token")
	near.expectIn("a runner's token", near.tryAdd("far", far.url, far.token("box", access.RoleRunner, "*")), "does not take this token")
	far.goDown()
	near.expectIn("one that is down", near.tryAdd("far", far.url, "drv_mistyped"), "502", "old token is kept")
	far.comeBack()
	near.rounds(1)
	near.expect("the remote", []any{near.remote().Name, near.remote().Up}, "[far true]")
}

func TestARemoteIsAddedWhileItIsDown(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	token := far.token("later", access.RoleRead, "*")
	far.goDown()
	near.ok(near.tryAdd("early", far.url, token))
	near.ok(near.tryAdd("early", far.newAddress(), token))
	near.ok(near.tryAdd("typo", far.url, "drv_mistyped"))
	near.work()
	far.comeBack()
	near.rounds(2)
	near.expect("the remote", []any{near.remote().Name, near.remote().Up}, "[early true]")
	near.expect("what is told", near.all(board.EventRemoteDown, board.EventRemoteRefused), "[remote-refused typo]")
}

func TestARefusedTokenIsNotToldAsAnOutage(t *testing.T) {
	onBothStores(t, func(near, far *site) {
		far.mustDispatch("acme/app", "card")
		far.ok(far.db.RevokeToken(far.Context(), "office"))
		near.rounds(2)
		near.command("far:acme/app#1", board.VerbRetry, "")
		near.rounds(1)
		near.expect("the events", near.all(board.EventRemoteDown, board.EventRemoteRefused), "[remote-refused far]")
		rollup, err := near.cases.Rollup(near.Context(), caller("pm", access.RoleRead, "far:acme"), query.RollupQuery{})
		near.ok(err)
		near.expect("the rollup", rollup.Remotes[0].Trouble(), "does not take this Drover's token")

		near.clock.Add(int64(121 * interval))
		near.work()
		near.expectIn("a command that has expired", near.all(board.EventRefused), "far does not take this Drover's token")
	})
}
