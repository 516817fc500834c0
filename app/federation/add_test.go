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
		near.ExpectIn("at another address", near.tryAdd("far", other.url, token), "different Drover")
		far.intercept(other.serve)
		near.ExpectIn("at the same address", near.tryAdd("far", far.url, token), "different Drover")
		near.rounds(2)
		near.Expect("the issues here, and of the other", append(near.titles(), other.titles()...), "[unrelated]")

		// A name is bound when it is added, and not only by a pass.
		near.OK(near.tryAdd("new", other.url, token))
		other.intercept(far.handler.ServeHTTP)
		near.ExpectIn("before the first pass", near.tryAdd("new", other.url, far.token("new", access.RoleRead, "*")), "different Drover")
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
		near.OK(near.tryAdd("far", far.newAddress(), far.token("rotated", access.RoleDispatch, "*")))
		far.goDown()
		card, err := near.card(operator, "far:acme/app#2")
		near.Expect("the copy", []any{card.Title, err}, "[read <nil>]")

		far.comeBack()
		far.move("acme/app#1", board.Done)
		near.rounds(2)
		near.Expect("the issues", append(far.titles(), near.titles()...), "[blocker read queued waiting]")
	})
}

func TestARemoteThatTellsNoIdentityKeepsItsAddressOrItsToken(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	far.hideIdentity()
	near.rounds(1)
	moved := far.newAddress()
	token := far.token("rotated", access.RoleRead, "*")
	near.ExpectIn("both at once", near.tryAdd("far", moved, token), "one at a time")
	near.OK(near.tryAdd("far", far.url, token))
	near.OK(near.tryAdd("far", moved, token))
}

func TestARemovedRemoteLeavesNothingToTheNextOfItsName(t *testing.T) {
	onBothStores(t, func(near, far *site) {
		near.mustDispatch("acme/app", "card")
		near.mustDispatch("far:acme/app", "same")
		near.rounds(2)
		link := commands.Link{Pair: commands.Pair{From: "acme/app#1", To: "far:acme/app@same"}}
		_, err := near.cases.Link(near.Context(), operator, link)
		near.OK(err)
		far.move("acme/app#1", board.Done)
		near.rounds(1)
		_, err = near.cases.RemoveRemote(near.Context(), operator, commands.RemoteName{Name: "far"})
		near.OK(err)

		other := near.newSite(scratch(near.T))
		near.add("far", other, other.token("office", access.RoleDispatch, "*"))
		near.mustDispatch("far:acme/app", "same")
		near.rounds(2)
		near.Expect("the other's issues", other.titles(), "[same]")
		_, err = near.cases.Link(near.Context(), operator, link)
		near.OK(err)
		near.rounds(1)
		near.Expect("the plan", near.edges(), "[acme/app#1 far:acme/app#1 blocking]")
		near.Expect("the new cards", near.all(board.EventCreated), "[acme/app#1 created far:acme/app#1 created far:acme/app#1 created]")
	})
}

func TestATypoReplacesNoToken(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	near.ExpectIn("a new remote", near.tryAdd("new", far.url, "drv_mistyped"), "does not take this token")
	near.ExpectIn("a known one", near.tryAdd("far", far.url, "drv_mistyped"), "does not take this token")
	near.ExpectIn("a runner's token", near.tryAdd("far", far.url, far.token("box", access.RoleRunner, "*")), "does not take this token")
	far.goDown()
	near.ExpectIn("one that is down", near.tryAdd("far", far.url, "drv_mistyped"), "502", "old token is kept")
	far.comeBack()
	near.rounds(1)
	near.Expect("the remote", []any{near.remote().Name, near.remote().Up}, "[far true]")
}

func TestARemoteIsAddedWhileItIsDown(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	token := far.token("later", access.RoleRead, "*")
	far.goDown()
	near.OK(near.tryAdd("early", far.url, token))
	near.OK(near.tryAdd("early", far.newAddress(), token))
	near.OK(near.tryAdd("typo", far.url, "drv_mistyped"))
	near.work()
	far.comeBack()
	near.rounds(2)
	near.Expect("the remote", []any{near.remote().Name, near.remote().Up}, "[early true]")
	near.Expect("what is told", near.all(board.EventRemoteDown, board.EventRemoteRefused), "[remote-refused typo]")
}

func TestARefusedTokenIsNotToldAsAnOutage(t *testing.T) {
	onBothStores(t, func(near, far *site) {
		far.mustDispatch("acme/app", "card")
		far.OK(far.db.RevokeToken(far.Context(), "office"))
		near.rounds(2)
		near.command("far:acme/app#1", board.VerbRetry, "")
		near.rounds(1)
		near.Expect("the events", near.all(board.EventRemoteDown, board.EventRemoteRefused), "[remote-refused far]")
		rollup, err := near.cases.Rollup(near.Context(), caller("pm", access.RoleRead, "far:acme"), query.RollupQuery{})
		near.OK(err)
		near.Expect("the rollup", rollup.Remotes[0].Trouble(), "does not take this Drover's token")

		near.clock.Add(int64(121 * interval))
		near.work()
		near.ExpectIn("a command that has expired", near.all(board.EventRefused), "far does not take this Drover's token")
	})
}
