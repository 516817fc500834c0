package federation_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

// say has every skill answered with the same data.
func say[Data any](s *site, data Data) {
	encoded, err := json.Marshal(data)
	s.OK(err)
	s.intercept(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": "1", "result": {"message": {"messageId": "1", "role": "ROLE_AGENT", "parts": [{"data": %s}]}}}`, encoded)
	})
}

func TestARemotesCardIsShownWithinScopeAndThroughAnOutage(t *testing.T) {
	onBothStores(t, func(near, far *site) {
		far.mustDispatch("acme/app", "open")
		far.mustDispatch("acme/secret", "hidden")
		_, err := far.cases.Link(far.Context(), operator, commands.Link{Pair: commands.Pair{From: "acme/app#1", To: "acme/secret#2"}})
		far.OK(err)
		near.rounds(1)
		card, err := near.card(operator, "Far:ACME/app#1")
		near.OK(err)
		near.Expect("the card", []any{card.Card, card.Title, card.WaitsFor[0].Card, card.Remote.Up}, "[far:acme/app#1 open far:acme/secret#2 true]")

		narrow := caller("pm", access.RoleRead, "far:acme/app")
		card, err = near.card(narrow, "far:acme/app#1")
		near.OK(err)
		if shown, _ := json.Marshal(card); strings.Contains(string(shown), "secret") {
			near.Errorf("a narrow scope is shown %s", shown)
		}
		_, err = near.card(narrow, "far:acme/secret#2")
		near.Expect("a card outside the scope", err, query.ErrNoCard.Error())
		_, err = near.card(narrow, "far:acme/app#9")
		near.ExpectIn("a card that does not exist", err, "far says: no such card")
		_, err = near.cases.Transcript(near.Context(), narrow, query.TranscriptQuery{CardQuery: query.CardQuery{Card: "far:acme/app#1"}})
		near.ExpectIn("a transcript", err, "covers all its boards")
		page, err := near.cases.Cards(near.Context(), narrow, query.CardsQuery{Where: query.Where{Repo: "far:acme/app"}})
		near.OK(err)
		near.Expect("the board", page.Cards[0].Card, "far:acme/app#1")

		var calls atomic.Int32
		far.goDown()
		near.rounds(2)
		far.intercept(func(http.ResponseWriter, *http.Request) { calls.Add(1) })
		card, err = near.card(operator, "far:acme/secret#2")
		near.OK(err)
		near.Expect("a card that nobody had opened", []any{card.Title, card.Remote.Up, near.now().Sub(card.Remote.ReadAt)}, "[hidden false 1m0s]")
		_, err = near.card(operator, "far:acme/app#9")
		near.ExpectIn("a card of which there is no copy", err, "far does not answer")
		near.Expect("the calls to a remote that is down", calls.Load(), "0")
	})
}

func TestCopiesGoWithTheTokenThatReadThem(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	far.mustDispatch("acme/secret", "first")
	far.mustDispatch("acme/secret", "second")
	near.rounds(1)
	near.add("far", far, far.token("narrow", access.RoleRead, "acme/app"))
	far.goDown()
	_, err := near.card(operator, "far:acme/secret#1")
	near.ExpectIn("under a narrower token", err, "nothing of this is kept here")

	far.comeBack()
	near.add("far", far, far.token("wide", access.RoleRead, "*"))
	for _, name := range []portfolio.Name{"far:acme/secret#1", "far:acme/secret#2"} {
		_, err = near.card(operator, name)
		near.OK(err)
	}
	far.OK(far.db.RevokeToken(t.Context(), "wide"))
	near.clock.Add(int64(time.Minute))
	_, err = near.card(operator, "far:acme/secret#1")
	near.ExpectIn("before a pass has met the refusal", err, "far does not take this Drover's token")
	near.rounds(1)
	_, err = near.card(operator, "far:acme/secret#2")
	near.ExpectIn("after it", err, "far does not take this Drover's token")
}

func TestACardDescribesItsBlockerOnARemote(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	far.mustDispatch("acme/app", "blocker")
	near.mustDispatch("acme/app", "card")
	_, err := near.cases.Link(t.Context(), operator, commands.Link{Pair: commands.Pair{From: "acme/app#1", To: "far:acme/app#1"}})
	near.OK(err)
	near.rounds(1)
	card, err := near.card(operator, "acme/app#1")
	near.OK(err)
	near.Expect("the blocker", card.WaitsFor[0].Node, "{far:acme/app#1 blocker backlog false}")
}

func TestWhatARemoteSaysIsNotTrusted(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	said := query.Card{
		Row: query.Row{Card: "acme/app#7", Repo: "acme/secret", Number: 7, Title: strings.Repeat("x", 1<<20)},
		URL: "javascript:x", StackedOn: "back:acme/app#1", History: make([]board.Event, 1000),
		Offer:     query.Offer{Held: &query.HeldWork{Diff: "/signout"}},
		SubIssues: []query.Row{{Repo: "../../signout", Number: 1}},
		Remote:    &query.Provenance{Name: "other"},
	}
	say(far, said)
	card, err := near.card(operator, "far:acme/app#1")
	near.OK(err)
	near.Expect("the card", fmt.Sprintf("%q", []any{card.Card, card.URL, card.Held.Diff, card.StackedOn, card.Remote.Name}), `["far:acme/app#1" "" "" "" "far"]`)
	near.Expect("its sizes", []int{len(card.Title), len(card.History), len(card.SubIssues)}, "[1024 100 0]")

	said.Spec = strings.Repeat("x", 4<<20)
	say(far, said)
	_, err = near.card(operator, "far:acme/app#2")
	near.ExpectIn("a huge card", err, "too large")
	near.clock.Add(int64(time.Minute))
	_, err = near.card(operator, "far:acme/app#1")
	near.ExpectIn("one of which there is a copy", err, "too large")

	future := board.Event{Type: board.EventFailed, At: near.now().Add(999 * time.Hour), Detail: "a\x00" + strings.Repeat("x", 1<<20)}
	say(far, query.Diff{Events: []query.Change{{Cursor: "1", Repo: "acme/app' --", Event: future}, {Cursor: "2", Repo: "acme/app", Event: future}}})
	near.rounds(1)
	diff, err := near.cases.Diff(t.Context(), operator, query.DiffQuery{})
	near.OK(err)
	near.Expect("the events", []any{len(diff.Events), len(diff.Events[0].Detail) < 9000, diff.Events[0].At.After(near.now())}, "[1 true false]")
}

func TestARemotesAbsurdFiguresSpoilNoRollup(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	boards := []query.BoardRollup{{Board: query.Board{Repo: "globex/lib", Counts: portfolio.Counts{Blocked: -1}}}}
	for i, flow := range []portfolio.Flow{{Done: 1, CostUSD: 2}, {Done: -1}, {CostUSD: 1e308}} {
		say(far, query.Rollup{Boards: boards, Days: []portfolio.Day{{Flow: flow}}})
		near.rounds(1)
		rollup, err := near.cases.Rollup(t.Context(), operator, query.RollupQuery{})
		near.OK(err)
		near.Expect("the last board, and whether it is up", []any{rollup.Boards[2].Repo, rollup.Remotes[0].Up}, fmt.Sprint([]any{"far:globex/lib", i == 0}))
	}
}

func TestTheTokenGoesOnlyToTheRegisteredAddress(t *testing.T) {
	t.Parallel()
	near, far := newPair(t, scratch(t))
	var elsewhere, agentCards atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { elsewhere.Add(1) }))
	defer other.Close()
	far.intercept(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/a2a" {
			agentCards.Add(1)
		}
		http.Redirect(w, r, other.URL+"/a2a", http.StatusTemporaryRedirect)
	})
	near.mustDispatch("far:acme/app", "card")
	near.rounds(1)
	near.Expect("the calls elsewhere, and for the agent's card", []int32{elsewhere.Load(), agentCards.Load()}, "[0 0]")
	near.ExpectIn("the problem", near.remote().Problem, "redirects")
}
