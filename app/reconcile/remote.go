package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

// Peer is a remote, as a pass needs it.
type Peer struct {
	Name, URL, Token string
	// Awaited are its cards that links wait for, under this service's names.
	Awaited []forge.IssueRef
}

// RemoteSnapshot is what one pass has learnt of a remote.
type RemoteSnapshot struct {
	// Problem is set, and the rest is not, when it did not answer.
	Problem  string
	Snapshot query.Snapshot
	States   map[forge.IssueRef]board.BlockerState
}

// RemoteStore is the store as a pass over a remote needs it.
type RemoteStore interface {
	// LoadRemote gives nil for one that has been removed.
	LoadRemote(ctx context.Context, id int64) (*Peer, error)
	// SaveRemoteSnapshot marks due what waits for a card whose state has changed.
	SaveRemoteSnapshot(ctx context.Context, lease due.Lease, peer Peer, seen RemoteSnapshot) error
}

// RemoteHost is another Drover.
type RemoteHost interface {
	Snapshot(ctx context.Context) (query.Snapshot, error)
	Card(ctx context.Context, card portfolio.Name) (query.Card, error)
}

// Remotes makes the passes over remotes. Nothing else calls one, so one that is
// down holds nothing up.
type Remotes struct {
	Store    RemoteStore
	Dial     func(url, token string) RemoteHost
	Interval time.Duration
	Now      func() time.Time
}

const remoteTimeout = 20 * time.Second

// Pass reads one remote.
func (r *Remotes) Pass(ctx context.Context, lease due.Lease) (time.Time, error) {
	peer, err := r.Store.LoadRemote(ctx, lease.ID)
	if err != nil || peer == nil {
		return time.Time{}, err
	}
	seen, err := r.read(ctx, *peer)
	if err != nil {
		seen = RemoteSnapshot{Problem: err.Error()}
	}
	return r.Now().Add(r.Interval), r.Store.SaveRemoteSnapshot(ctx, lease, *peer, seen)
}

func (r *Remotes) read(ctx context.Context, peer Peer) (seen RemoteSnapshot, err error) {
	ctx, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	host := r.Dial(peer.URL, peer.Token)
	seen.Snapshot, err = host.Snapshot(ctx)
	if err != nil {
		return seen, err
	}
	if err := seen.Snapshot.Check(); err != nil {
		return seen, err
	}
	seen.States = map[forge.IssueRef]board.BlockerState{}
	for _, awaited := range peer.Awaited {
		_, there := portfolio.Ref{Repo: awaited.Repo, Number: awaited.Number}.Remote()
		card, err := host.Card(ctx, there.Name())
		if plan := &seen.Snapshot.Plan; err == nil && !slices.ContainsFunc(plan.Cards, func(n portfolio.Node) bool { return n.Card == card.Card }) {
			plan.Cards = append(plan.Cards, portfolio.Node{Card: card.Card, Title: card.Title, Lane: card.Lane})
		}
		switch refusal, refused := errors.AsType[*query.Error](err); {
		case refused && refusal.Fault == query.NotFound:
			seen.States[awaited] = board.BlockerMissing
		case err != nil:
			return seen, err
		case card.Lane == board.Done || card.Completed:
			seen.States[awaited] = board.BlockerDone
		case card.Lane == board.Cancelled:
			seen.States[awaited] = board.BlockerDropped
		default:
			seen.States[awaited] = board.BlockerOpen
		}
	}
	return seen, nil
}
