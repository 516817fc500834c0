package dispatch

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// Renew extends a lease, and then stays open so that a stop or a note reaches the
// runner at once.
func (d *Dispatcher) Renew(ctx context.Context, token access.Token, id job.Attempt, renew job.Renew) (job.Renewal, error) {
	attempt, err := d.attempt(ctx, token, id)
	if err != nil {
		return job.Renewal{}, err
	}
	if renew.Final {
		return job.Renewal{}, d.Store.SettleUsage(ctx, id, boundedUsage(renew.Usage))
	}
	if err := d.Store.Renew(ctx, id, d.Now().Add(d.Lease), boundedUsage(renew.Usage)); err != nil {
		return job.Renewal{}, err
	}
	if len(renew.Delivered) > 0 && !attempt.Job.Order.Kind.IsOneOff() {
		key := board.RequestKey(fmt.Sprintf("delivered-%d-%.8x", id.Job, sha256.Sum256(fmt.Append(nil, renew.Delivered))))
		if err := d.Store.AddRequest(ctx, attempt.Job.Card, board.Request{Key: key, Delivered: renew.Delivered}); err != nil {
			return job.Renewal{}, err
		}
	}
	steering, err := d.watch(ctx, id, renew.Received, d.patience(renew.Wait, d.Lease/3))
	return job.Renewal{Pause: job.InSeconds(min(d.Pace, d.Lease/3)), Steering: steering}, err
}

// watch returns an attempt's fence as soon as it has one, and its job's steering as
// soon as there is more than was received. After a time it returns neither.
func (d *Dispatcher) watch(ctx context.Context, id job.Attempt, received int, patience time.Duration) ([]job.Remark, error) {
	timeout := time.NewTimer(patience)
	defer timeout.Stop()
	for {
		changed := d.Store.JobsRevoked()
		attempt, err := d.Store.Attempt(ctx, id)
		if err != nil {
			return nil, err
		}
		if err := attempt.Fence(); err != nil {
			return nil, err
		}
		if steering := attempt.Job.Order.Steering; len(steering) > received {
			return steering, nil
		}
		select {
		case <-changed:
		case <-timeout.C:
			return nil, nil
		case <-d.Stopping:
			return nil, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// FinishedCards tells a runner which of its stored sessions no job will resume.
func (d *Dispatcher) FinishedCards(ctx context.Context, token access.Token, stored job.Cards) (job.Cards, error) {
	if len(stored.Cards) > job.MaxCards {
		return job.Cards{}, fmt.Errorf("%w: one call takes %d cards at most", ErrInvalid, job.MaxCards)
	}
	var finished job.Cards
	for _, named := range stored.Cards {
		repo, card, err := d.Store.Peek(ctx, board.Key{Repo: forge.RepoID(named.Repo), Number: named.Issue})
		if err != nil {
			return job.Cards{}, err
		}
		if card == nil || card.Lane.Finished() || !token.Scope.Covers(repo.Name) {
			finished.Cards = append(finished.Cards, named)
		}
	}
	return finished, nil
}
