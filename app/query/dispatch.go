package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/prose"
)

// Dispatch is work that was asked for under a key, here or on a remote.
type Dispatch struct {
	// Ref has the key, and the board as it is spelled.
	Ref portfolio.Ref
	// Place is what links call it until its issue exists.
	Place       board.Key
	Title, Spec string
	State       board.FilingState
	// Number is the issue's, once it is Filed.
	Number int
	// Problem is why it has failed. Waiting is what a pending one for a remote waits for.
	Problem, Waiting string
}

// errNoDispatch is also the answer for one outside the caller's scope.
var errNoDispatch = NotFound.Errorf("nothing was dispatched to that board from here under that key; letter case counts in a key")

// keyedRef reads the name of a card that goes by its key.
func keyedRef(name portfolio.Name) (ref portfolio.Ref, isKeyed bool) {
	ref, err := name.Parse()
	return ref, err == nil && ref.Key != ""
}

// keyedCard gives the card that a dispatch has become. Until then it gives one without a number, which says what the dispatch waits for.
func (q *Queries) keyedCard(ctx context.Context, caller access.Caller, ref portfolio.Ref) (Card, error) {
	v, err := q.view(ctx, caller, Where{})
	if err != nil {
		return Card{}, err
	}
	dispatch, err := q.Store.FindDispatch(ctx, ref)
	if err != nil {
		return Card{}, err
	}
	if dispatch == nil || !caller.Scope.Covers(ref.Repo) {
		return Card{}, errNoDispatch
	}
	if dispatch.State == board.Filed {
		card, err := q.Card(ctx, caller, CardQuery{Card: dispatch.issue()})
		if !errors.Is(err, ErrNoCard) {
			return card, err
		}
	}
	card := Card{
		Row:  Row{Card: dispatch.Ref.Name(), Repo: dispatch.Ref.Repo, Title: dispatch.Title, Lane: portfolio.Planned},
		Spec: dispatch.Spec, Ledger: []Requirement{}, Files: []string{}, Attempts: []Run{}, History: []board.Event{},
	}
	if dispatch.State == board.FilingFailed || dispatch.State == board.FilingWithdrawn {
		card.Lane = board.Cancelled
	}
	if err := q.addNeighbours(ctx, v, dispatch.Place, &card); err != nil {
		return Card{}, err
	}
	card.NextAction = dispatch.nextAction(caller.Scope, card.WaitsFor)
	return card, nil
}

func (d Dispatch) issue() portfolio.Name {
	return portfolio.Ref{Repo: d.Ref.Repo, Number: d.Number}.Name()
}

// nextAction takes the blockers that are within the scope.
func (d Dispatch) nextAction(scope access.Scope, blockers []Neighbour) string {
	const again = "To start it again, dispatch it under the same key."
	remote := portfolio.RemoteOf(d.Ref.Repo)
	switch {
	case d.State == board.FilingPlanned:
		return fmt.Sprintf("Waiting for %s to be done.", enumerateUnmet(blockers))
	case d.State == board.Filed:
		return fmt.Sprintf("Its issue is %s, which is not on the board at present.", d.issue())
	case d.State == board.FilingWithdrawn:
		return "It was withdrawn. " + again
	case d.State == board.FilingFailed && remote != "":
		return ConcealRemote(endSentence(d.Problem), remote, scope) + " " + again
	case d.State == board.FilingFailed:
		return endSentence(d.Problem) + " " + again
	case remote != "":
		return d.Waiting
	}
	return "Waiting for its issue to be created."
}

// endSentence leaves the first word alone, since that may be a remote's name.
func endSentence(text string) string { return strings.TrimSuffix(text, ".") + "." }

func enumerateUnmet(blockers []Neighbour) string {
	var names []string
	for _, blocker := range blockers {
		if blocker.State != portfolio.Satisfied {
			names = append(names, string(blocker.Card))
		}
	}
	return cmp.Or(prose.Enumerate(names), "other cards")
}
