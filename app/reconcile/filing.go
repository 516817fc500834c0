package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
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
	linkReader
}

// FilingHost is GitHub as a pass over a filing needs it.
type FilingHost interface {
	CreateIssue(ctx context.Context, repo board.Repo, filing board.Filing) (number int, err error)
	// FindIssue gives zero unless an earlier try has created it.
	FindIssue(ctx context.Context, repo board.Repo, filing board.Filing) (number int, err error)
}

// Filings makes the passes that create issues, each exactly once.
type Filings struct {
	Store  FilingStore
	GitHub FilingHost
	Now    func() time.Time
}

// Pass creates one issue, if all that it waits for is done.
func (f *Filings) Pass(ctx context.Context, lease due.Lease) (time.Time, error) {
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
	if f.Now().Before(filing.SettlesAt()) {
		return filing.SettlesAt(), nil
	}
	if err := f.file(ctx, lease, *repo, filing); err != nil {
		return time.Time{}, fmt.Errorf("%s@%s: %w", repo.Name, filing.Name, err)
	}
	return time.Time{}, nil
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

// file looks for the issue before the first try too: a restored store has forgotten its tries.
func (f *Filings) file(ctx context.Context, lease due.Lease, repo board.Repo, filing board.Filing) error {
	number, err := f.GitHub.FindIssue(ctx, repo, filing)
	if err == nil && number == 0 {
		if wanted, err := f.Store.SendFiling(ctx, lease); err != nil || !wanted {
			return err
		}
		number, err = f.GitHub.CreateIssue(ctx, repo, filing)
	}
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		return f.Store.FailFiling(ctx, lease, board.Refused("create the issue", refusal.Message))
	} else if err != nil {
		return err
	}
	return f.Store.FinishFiling(ctx, lease, filing, number)
}
