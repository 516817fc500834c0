package federation_test

import (
	"fmt"
	"testing"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/infra/drover"
)

// readBy gives a card's name, lane and next action, or the refusal, as the API tells them to a token.
func (s *site) readBy(token string, name portfolio.Name) string {
	client := drover.Client{URL: s.url, Token: token}
	in := query.CardQuery{Card: name}
	card, err := drover.Call(s.Context(), client, catalog.Card, in)
	if err != nil {
		return err.Error()
	}
	_, err = drover.Call(s.Context(), client, catalog.Transcript, query.TranscriptQuery{CardQuery: in})
	s.OK(err)
	return fmt.Sprintf("%s %s: %s", card.Card, card.Lane, card.NextAction)
}

func TestADispatchIsReadByItsKey(t *testing.T) {
	onBothStores(t, func(near, far *site) {
		wide := near.token("wide", access.RoleRead, "*")
		narrow := near.token("narrow", access.RoleRead, "far:acme/app")
		near.mustDispatch("acme/app", "first")
		near.mustDispatch("far:acme/app", "second", "acme/app@first")
		near.mustDispatch("acme/app", "third", "far:acme/app@second")
		near.ExpectIn("one that has become a card", near.readBy(wide, "ACME/app@first"), "acme/app#1 backlog")
		near.Expect("a planned one", near.readBy(wide, "Far:Acme/app@second"), "far:acme/app@second planned: Waiting for acme/app#1 to be done.")
		near.Expect("one on this Drover", near.readBy(wide, "acme/app@third"), "acme/app@third planned: Waiting for far:acme/app@second to be done.")
		near.Expect("within a scope", near.readBy(narrow, "far:acme/app@second"), "far:acme/app@second planned: Waiting for other cards to be done.")
		near.Expect("outside it", near.readBy(narrow, "acme/app@third"), near.readBy(narrow, "far:acme/app@unknown"))
		near.ExpectIn("an unknown key", near.readBy(wide, "far:acme/app@Second"), "nothing was dispatched")

		far.goDown()
		near.move("acme/app#1", board.Done)
		near.mustDispatch("far:acme/app", "dropped")
		near.command("far:acme/app@dropped", board.VerbCancel, "")
		near.ExpectIn("during an outage", near.readBy(wide, "far:acme/app@second"), "planned: Waiting for far, which does not answer")
		near.ExpectIn("a withdrawn one", near.readBy(wide, "far:acme/app@dropped"), "cancelled: It was withdrawn.")

		far.comeBack()
		near.rounds(2)
		near.ExpectIn("one that has arrived", near.readBy(wide, "far:acme/app@second"), "far:acme/app#1 backlog")
		near.add("far", far, far.token("reader", access.RoleRead, "*"))
		near.mustDispatch("far:acme/app", "refused")
		near.ExpectIn("a refused one", near.readBy(wide, "far:acme/app@refused"), "cancelled: far refused it", "it has the role read")
	})
}

func TestALinkToAWithdrawnDispatchKnowsThatItWaitsInVain(t *testing.T) {
	onBothStores(t, func(near, _ *site) {
		near.mustDispatch("acme/app", "card")
		near.mustDispatch("acme/app", "blocker")
		for _, repo := range []forge.RepoName{"acme/app", "far:acme/app"} {
			withdrawn := near.mustDispatch(repo, "withdrawn", "acme/app#2").Card
			_, err := near.cases.Unlink(near.Context(), operator, commands.Pair{From: withdrawn, To: "acme/app#2"})
			near.OK(err)
			_, err = near.cases.Link(near.Context(), operator, commands.Link{Pair: commands.Pair{From: "acme/app#1", To: withdrawn}})
			near.OK(err)
		}
		near.rounds(1)
		links, err := near.db.Links(near.Context(), board.Key{Repo: 1, Number: 1})
		near.OK(err)
		near.Expect("what the card's pass is told", []board.BlockerState{links[0].Seen, links[1].Seen}, "[dropped dropped]")
	})
}
