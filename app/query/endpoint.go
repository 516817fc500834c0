package query

import (
	"context"
	"errors"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
)

// Endpoint is where a remote is, and the token for it.
type Endpoint struct {
	Name, URL, Token string
	Outage           Outage
}

// Outage is why the last pass over a remote has failed. It is empty if that went well.
type Outage string

// TokenRefused is the Outage of a remote that does not know the token. What is for it waits all
// the same, so that nothing is lost between revoking one and adding the next.
const TokenRefused Outage = "the token is unknown or revoked there; add the remote again with a new one"

// IsDown is false if there is no outage.
func (o Outage) IsDown() bool { return o != "" }

// Predicate follows the remote's name in a sentence. It has no address in it, so anyone may read it.
func (o Outage) Predicate() string {
	if o == TokenRefused {
		return "does not take this Drover's token"
	}
	return "does not answer"
}

// Event is the one that tells of a change to this outage, or to none.
func (o Outage) Event() board.EventType {
	switch {
	case o == TokenRefused:
		return board.EventRemoteRefused
	case o.IsDown():
		return board.EventRemoteDown
	}
	return board.EventRemoteUp
}

// RemoteReader asks another Drover, under that Drover's own names. What the remote
// refuses is an Error. Any other error means that it has not answered.
type RemoteReader interface {
	Rollup(ctx context.Context, in RollupQuery) (Rollup, error)
	Card(ctx context.Context, in CardQuery) (Card, error)
	Cards(ctx context.Context, in CardsQuery) (CardPage, error)
	Transcript(ctx context.Context, in TranscriptQuery) (Transcript, error)
}

// readTimeout is how long a remote gets to give one of its cards. After that the last copy is shown.
//
//drover:limit portfolio
const readTimeout = 5 * time.Second

// ErrTooLarge is a remote's answer past the limit for its kind.
var ErrTooLarge = errors.New("its answer is too large")

var errDown = errors.New("the remote is down")

// askRemote does not call one that is known to be down.
func askRemote[Out any](ctx context.Context, q *Queries, remote Endpoint, ask func(context.Context, RemoteReader) (Out, error)) (Out, error) {
	if remote.Outage.IsDown() {
		var none Out
		return none, errDown
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return ask(ctx, q.Dial(remote))
}

// explain words an error of askRemote. Its cause may name the remote's address, which is the operator's to know.
func (e Endpoint) explain(err error, scope access.Scope) error {
	if refusal, refused := errors.AsType[*Error](err); refused {
		return refusal.Fault.Errorf("%s says: %s", e.Name, ConcealRemote(refusal.Message, e.Name, scope))
	}
	if errors.Is(err, ErrTooLarge) {
		return Conflict.Errorf("the answer of %s is too large; read this on the remote itself", e.Name)
	}
	outage := e.Outage
	if errors.Is(err, access.ErrUnknownToken) {
		outage = TokenRefused
	}
	return Conflict.Errorf("%s %s, and nothing of this is kept here; `drover portfolio remote list` says why", e.Name, outage.Predicate())
}

// endpoint finds the remote of a board that the caller may read, or else returns missing.
func (q *Queries) endpoint(ctx context.Context, caller access.Caller, repo forge.RepoName, missing error) (Endpoint, error) {
	if err := caller.Require(access.RoleRead); err != nil {
		return Endpoint{}, err
	}
	if !caller.Scope.Covers(repo) {
		return Endpoint{}, missing
	}
	remote, err := q.Store.FindRemote(ctx, portfolio.RemoteOf(repo))
	if err != nil {
		return Endpoint{}, err
	}
	if remote == nil {
		return Endpoint{}, missing
	}
	return *remote, nil
}
