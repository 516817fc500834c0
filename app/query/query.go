// Package query answers questions from the store, never from GitHub. Only one about
// a remote's own cards calls that remote. Each use case takes a caller, and shows
// nothing outside their scope.
package query

import (
	"context"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/oneoff"
	"github.com/drover/drover/app/portfolio"
)

// Store is the store as queries need it.
type Store interface {
	// Boards lists the repositories that the App is on.
	Boards(ctx context.Context) ([]Board, error)
	// FormerBoards names those that it has been taken off.
	FormerBoards(ctx context.Context) (map[forge.RepoID]forge.RepoName, error)
	Rows(ctx context.Context, filter RowFilter) ([]Row, error)
	CountRows(ctx context.Context, filter RowFilter) (map[board.Lane]int, error)
	CountNeeds(ctx context.Context, filter RowFilter) (map[NeedGroup]int, error)
	// HeldUp lists the cards that are blocked, wait for others or need a person.
	HeldUp(ctx context.Context, repos []forge.RepoID) ([]Rank, error)
	RowsOf(ctx context.Context, keys []board.Key) ([]Row, error)
	// Days sums the repositories' flow for each day that had any.
	Days(ctx context.Context, repos []forge.RepoID, since time.Time) ([]portfolio.Day, error)

	// FindCard returns ErrNoCard when there is none.
	FindCard(ctx context.Context, repo forge.RepoName, number int) (board.Repo, board.Card, error)
	History(ctx context.Context, key board.Key, limit int) ([]board.Event, error)
	Thread(ctx context.Context, key board.Key) (oneoff.Thread, error)
	Runs(ctx context.Context, card board.Key) ([]Run, error)
	Transcript(ctx context.Context, id job.Attempt, from int) ([]job.Entry, error)
	PrivateSiblings(ctx context.Context, id job.ID) ([]forge.RepoName, error)
	// TranscriptTail gives the number from which the entries keep within both limits.
	TranscriptTail(ctx context.Context, id job.Attempt, entries, bytes int) (from int, err error)

	// Waits lists the edges of the cards that are unfinished, or were until endedSince.
	Waits(ctx context.Context, repos []forge.RepoID, endedSince time.Time) ([]Wait, error)
	// BareWaits lists those of unfinished cards, with only what judges their states.
	BareWaits(ctx context.Context, repos []forge.RepoID) ([]Wait, error)
	// WaitsAround lists the edges from a card and to it.
	WaitsAround(ctx context.Context, card board.Key) ([]Wait, error)
	Unfiled(ctx context.Context) ([]Unfiled, error)
	// FindDispatch gives nil unless the board has one under the key.
	FindDispatch(ctx context.Context, ref portfolio.Ref) (*Dispatch, error)

	remoteStore
	accountStore
	changeStore
	exhibitStore
	trialStore
	retroStore
	routineStore
}

// Queries is every use case that changes nothing.
type Queries struct {
	Store Store
	Dial  func(Endpoint) RemoteReader
	// Pace is set where a request cannot be held open: it is how soon to ask again.
	Pace time.Duration
	// Stopping is closed at shutdown, to let held requests go.
	Stopping <-chan struct{}
	Now      func() time.Time
}
