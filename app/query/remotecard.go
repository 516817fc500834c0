package query

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/portfolio"
)

type remoteStore interface {
	// Identity is a random number that this store keeps for good.
	Identity(ctx context.Context) (int64, error)
	Remotes(ctx context.Context) ([]Remote, error)
	// FindRemote gives nil when there is none of that name.
	FindRemote(ctx context.Context, name string) (*Endpoint, error)
	// Queued lists what waits to be sent, by remote and age.
	Queued(ctx context.Context) ([]Queued, error)
	// RemoteCopy gives nil for a card that has not been read.
	RemoteCopy(ctx context.Context, card portfolio.Ref) (*Copy, error)
	// SaveRemoteCopy takes nil for a card that the remote no longer shows.
	SaveRemoteCopy(ctx context.Context, ref portfolio.Ref, card *Card) error
}

// Copy is a remote's card as it was last read, under the remote's own names.
type Copy struct {
	Card   Card
	ReadAt time.Time
}

// Provenance says where a remote's card comes from, and how old it is.
type Provenance struct {
	Name   string    `json:"name" doc:"The remote's name."`
	Up     bool      `json:"up" doc:"It is false if the remote does not answer. The card is then as it was at read_at."`
	ReadAt time.Time `json:"read_at" doc:"When the remote gave this card."`
	Queued []Queued  `json:"queued,omitempty" doc:"The commands for this card that the remote has yet to take."`
}

// Queued is a dispatch or a command that a remote has yet to take.
type Queued struct {
	Card      portfolio.Name `json:"card" doc:"The card. A dispatch has its key in place of a number."`
	Title     string         `json:"title,omitempty" doc:"The title of a dispatch."`
	Verb      board.Verb     `json:"verb,omitempty" doc:"The verb of a command."`
	By        forge.Login    `json:"by" doc:"Who asked for it."`
	At        time.Time      `json:"at" doc:"When they asked."`
	ExpiresAt time.Time      `json:"expires_at,omitzero" doc:"When a command is given up."`
	Waiting   string         `json:"waiting" doc:"What it waits for, in words."`
}

// remoteRef reads the name of a remote's card that has an issue.
func remoteRef(name portfolio.Name) (ref portfolio.Ref, isRemote bool) {
	ref, err := name.Parse()
	return ref, err == nil && ref.Key == "" && portfolio.RemoteOf(ref.Repo) != ""
}

// freshFor lets any number of open pages cost a remote one call in this time.
const freshFor = 2 * time.Second

// remoteCard asks the remote, and falls back on the copy from the last time.
func (q *Queries) remoteCard(ctx context.Context, caller access.Caller, ref portfolio.Ref) (Card, error) {
	remote, err := q.endpoint(ctx, caller, ref.Repo, ErrNoCard)
	if err != nil {
		return Card{}, err
	}
	copied, err := q.Store.RemoteCopy(ctx, ref)
	if err != nil {
		return Card{}, err
	}
	up := !remote.Outage.IsDown()
	if copied == nil || q.Now().Sub(copied.ReadAt) >= freshFor {
		_, there := ref.Remote()
		card, readErr := askRemote(ctx, q, remote, func(ctx context.Context, reader RemoteReader) (Card, error) {
			return reader.Card(ctx, CardQuery{Card: there.Name()})
		})
		_, refused := errors.AsType[*Error](readErr)
		up = readErr == nil
		switch {
		case up:
			copied = &Copy{Card: card, ReadAt: q.Now()}
			err = q.Store.SaveRemoteCopy(ctx, ref, &card)
		case refused || errors.Is(readErr, access.ErrUnknownToken) || errors.Is(readErr, ErrTooLarge):
			err = errors.Join(remote.explain(readErr, caller.Scope), q.Store.SaveRemoteCopy(ctx, ref, nil))
		case copied == nil:
			err = remote.explain(readErr, caller.Scope)
		}
		if err != nil {
			return Card{}, err
		}
	}
	card := foreign{remote.Name, caller.Scope}.card(ref, copied.Card)
	queued, err := q.Store.Queued(ctx)
	queued = slices.DeleteFunc(queued, func(waiting Queued) bool { return waiting.Card != card.Card })
	card.Remote = &Provenance{Name: remote.Name, Up: up, ReadAt: copied.ReadAt, Queued: queued}
	return card, err
}

// describeRemotes gives those on remotes the titles and lanes with which they were last read.
func (q *Queries) describeRemotes(ctx context.Context, neighbours []Neighbour) error {
	for i, neighbour := range neighbours {
		ref, isRemote := remoteRef(neighbour.Card)
		if !isRemote {
			continue
		}
		copied, err := q.Store.RemoteCopy(ctx, ref)
		if err != nil {
			return err
		}
		if copied != nil {
			neighbours[i].Title = markdown.Cut(copied.Card.Title, MaxRemoteTitle)
			neighbours[i].Lane = copied.Card.Lane
		}
	}
	return nil
}

// remoteCards reads one of a remote's boards.
func (q *Queries) remoteCards(ctx context.Context, caller access.Caller, repo forge.RepoName, in CardsQuery) (CardPage, error) {
	remote, err := q.endpoint(ctx, caller, repo, ErrNoBoard)
	if err != nil {
		return CardPage{}, err
	}
	limit, err := bounded("limit", in.Limit, usualPage, MaxPage)
	if err != nil {
		return CardPage{}, err
	}
	_, there := portfolio.Ref{Repo: repo}.Remote()
	if portfolio.RemoteOf(there.Repo) != "" {
		return CardPage{}, ErrNoBoard
	}
	in.Where = Where{Repo: string(there.Repo)}
	page, err := askRemote(ctx, q, remote, func(ctx context.Context, reader RemoteReader) (CardPage, error) { return reader.Cards(ctx, in) })
	if err != nil {
		return CardPage{}, remote.explain(err, caller.Scope)
	}
	page.Cards = foreign{remote.Name, caller.Scope}.rows(atMost(page.Cards, limit))
	return page, nil
}

// remoteTranscript is only for a caller who may read all that the remote's token
// may, since a coder there can have read any of those repositories.
func (q *Queries) remoteTranscript(ctx context.Context, caller access.Caller, ref portfolio.Ref, in TranscriptQuery) (Transcript, error) {
	remote, err := q.endpoint(ctx, caller, ref.Repo, ErrNoCard)
	if err != nil {
		return Transcript{}, err
	}
	remotes, err := q.Store.Remotes(ctx)
	if err != nil {
		return Transcript{}, err
	}
	if !caller.Scope.Unlimited() && !slices.ContainsFunc(remotes, func(r Remote) bool { return r.Name == remote.Name && r.liesWithin(caller.Scope) }) {
		return Transcript{}, Conflict.Errorf("a transcript on %s takes a scope that covers all its boards, since its coder may have read any of them", remote.Name)
	}
	_, there := ref.Remote()
	in.Card = there.Name()
	part, err := askRemote(ctx, q, remote, func(ctx context.Context, reader RemoteReader) (Transcript, error) { return reader.Transcript(ctx, in) })
	if err != nil {
		return Transcript{}, remote.explain(err, caller.Scope)
	}
	part.Entries = pageOf(part.Entries)
	return part, nil
}

func (r Remote) liesWithin(scope access.Scope) bool {
	boards := r.boards()
	return len(boards) > 0 && !slices.ContainsFunc(boards, func(b Board) bool { return !scope.Covers(b.Repo) })
}
