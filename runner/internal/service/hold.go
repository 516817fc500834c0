package service

import (
	"context"
	"time"

	"github.com/drover/drover/app/job"
)

// Holder is a running attempt, as its renewals see it.
type Holder interface {
	// Progress is what the next renewal is to say. The context ends when that is out of date.
	Progress(context.Context) (job.Renew, context.Context, context.CancelFunc)
	// Renewed takes the service's answer to a renewal.
	Renewed(job.Renew, job.Renewal)
}

// Hold renews a lease until the service refuses or ctx ends, and returns why.
func (c *Client) Hold(ctx context.Context, a job.Attempt, holder Holder) error {
	for ctx.Err() == nil {
		if err := c.holdOnce(ctx, a, holder); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// holdOnce gives up its wait as soon as the holder has news for the service.
func (c *Client) holdOnce(ctx context.Context, a job.Attempt, holder Holder) error {
	renew, current, release := holder.Progress(ctx)
	defer release()
	if renew.Delivered == nil { // News is answered at once, so that it is sent only once.
		renew.Wait = job.InSeconds(longPoll)
	}
	began := time.Now()
	renewal, err := c.renew(current, a, renew)
	if err == nil {
		holder.Renewed(renew, renewal)
		err = pace(current, began, renewal.Pause)
	}
	if current.Err() != nil {
		return nil
	}
	return err
}

// FinishedCards asks once which of these cards are over.
func (c *Client) FinishedCards(ctx context.Context, cards []job.Card) ([]job.Card, error) {
	var finished job.Cards
	err := c.post(ctx, job.SessionsPath, job.Cards{Cards: cards}, &finished)
	return finished.Cards, err
}
