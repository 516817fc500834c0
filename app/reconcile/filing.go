package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
)

// FilingStore is the store as a pass over a filing needs it.
type FilingStore interface {
	LoadFiling(ctx context.Context, place board.Key) (board.Filing, error)
	// SendFiling commits the intent to create the issue now, unless it has been withdrawn.
	SendFiling(ctx context.Context, lease due.Lease) (wanted bool, err error)
	// FinishFiling hands the filing's links and its request to the issue's card.
	FinishFiling(ctx context.Context, lease due.Lease, filing board.Filing, number int) error
	FailFiling(ctx context.Context, lease due.Lease, problem string) error
	// ReleaseDispatch has a planned dispatch sent to its remote, if all that it waits for is done.
	ReleaseDispatch(ctx context.Context, lease due.Lease) error
	linkReader
	confirmStore
}

// FilingHost is GitHub as a pass over a filing needs it.
type FilingHost interface {
	OwnIssues(ctx context.Context, repo board.Repo, since time.Time) ([]forge.OwnIssue, error)
	Apply(ctx context.Context, repo board.Repo, key board.Key, write forge.Write) (forge.WriteResult, error)
	Clock
	PolicyHost
	IssueHost
}

// Filings makes the passes that create issues, each exactly once.
type Filings struct {
	Store  FilingStore
	GitHub FilingHost
	Now    func() time.Time
}

// Pass creates one issue, if all that it waits for is done.
func (f *Filings) Pass(ctx context.Context, lease due.Lease) (time.Time, error) {
	if lease.Key().IsPlannedOnRemote() {
		return time.Time{}, f.Store.ReleaseDispatch(ctx, lease)
	}
	filing, err := f.Store.LoadFiling(ctx, lease.Key())
	if err != nil || filing.State != board.FilingPlanned && filing.State != board.FilingPending {
		return time.Time{}, err
	}
	if filing.State == board.FilingPlanned {
		if released, err := f.released(ctx, filing); err != nil || !released {
			return time.Time{}, err
		}
	}
	repo, _, err := f.Store.Peek(ctx, filing.Place)
	if err != nil || repo.Standing != board.Active {
		return f.Now().Add(unreachableWatch), err
	}
	again, err := f.file(ctx, lease, *repo, filing)
	if err != nil {
		return time.Time{}, fmt.Errorf("%s@%s: %w", repo.Name, filing.Name, err)
	}
	return again, nil
}

func (f *Filings) released(ctx context.Context, filing board.Filing) (bool, error) {
	links, err := f.Store.Links(ctx, filing.Place)
	if err != nil {
		return false, err
	}
	for _, link := range links {
		_, card, err := f.Store.Peek(ctx, link.On)
		var lane board.Lane
		if card != nil {
			lane = card.Lane
		}
		if err != nil || !link.Removed && portfolio.Judge(lane, link.Seen, true) != portfolio.Satisfied {
			return false, err
		}
	}
	return true, nil
}

var errWithdrawn = errors.New("the filing was withdrawn")

func (f *Filings) file(ctx context.Context, lease due.Lease, repo board.Repo, filing board.Filing) (again time.Time, err error) {
	var opened forge.OpenedIssue
	again, err = forge.Once{
		SentAt: filing.SentAt,
		ReadAt: f.Now(),
		Find: func() (found bool, err error) {
			own, err := f.GitHub.OwnIssues(ctx, repo, filing.FirstTry().Add(f.GitHub.Skew()))
			opened, found = filing.Write().FindIn(own)
			return found, err
		},
		Record: func() (err error) {
			filing.Issue, err = f.confirm(ctx, lease, repo, filing.Issue)
			if err != nil {
				return err
			}
			wanted, err := f.Store.SendFiling(ctx, lease)
			if err == nil && !wanted {
				return errWithdrawn
			}
			return err
		},
		Send: func() error {
			result, err := f.GitHub.Apply(ctx, repo, board.Key{Repo: repo.ID}, filing.Write())
			opened = result.Issue
			return err
		},
	}.Do()
	switch refusal, refused := errors.AsType[*Refusal](err); {
	case refused:
		return time.Time{}, f.Store.FailFiling(ctx, lease, board.Refused("create the issue", refusal.Message))
	case errors.Is(err, errWithdrawn):
		return time.Time{}, nil
	case errors.Is(err, errInvalidPolicy):
		return f.Now().Add(unreachableWatch), nil
	case err != nil || !again.IsZero():
		return again, err
	}
	return time.Time{}, f.Store.FinishFiling(ctx, lease, filing, opened.Number)
}
