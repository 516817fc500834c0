package service

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/drover/drover/app/job"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 3 * time.Second
	// maxTries gives a fault that is not the service's own 15 to 30 seconds to pass.
	maxTries = 14
)

// insist repeats call until it succeeds or is refused. It logs an outage once.
func (c *Client) insist(ctx context.Context, call func() error) error {
	for failures := 0; ; failures++ {
		err := call()
		if err == nil || isFinal(err) {
			if c.down.Swap(false) {
				c.log.Info("the service answers again")
			}
			return err
		}
		if ctx.Err() == nil && !c.down.Swap(true) {
			c.log.Warn("the service does not answer; trying until it does", "error", err)
		}
		if err := sleep(ctx, backoff(failures)); err != nil {
			return err
		}
	}
}

// Retry repeats a step of an attempt that depends on the network, until it
// succeeds, is refused, returns a *job.Failure or has had its tries. An outage
// of the service is waited out, and costs one try however long it lasts.
func (c *Client) Retry(ctx context.Context, a job.Attempt, step func() error) error {
	return c.retry(ctx, a, step, func() error {
		_, err := c.renew(ctx, a, job.Renew{})
		return err
	})
}

// Persist is Retry for a step that an attempt may take even after it is over.
func (c *Client) Persist(ctx context.Context, a job.Attempt, step func() error) error {
	return c.retry(ctx, a, step, func() error {
		_, err := c.Owns(ctx, a)
		return err
	})
}

func (c *Client) retry(ctx context.Context, a job.Attempt, step, awaitService func() error) error {
	for failures := 0; ; failures++ {
		err := step()
		if err == nil || isFinal(err) || failures+1 == maxTries {
			return err
		}
		c.log.Debug("trying again", "job", a.Job, "error", err)
		if err := sleep(ctx, backoff(failures)); err != nil {
			return err
		}
		if err := awaitService(); err != nil {
			return err
		}
	}
}

// IsRefusal reports whether the service has answered, and said no.
func IsRefusal(err error) bool { return errors.As(err, new(*refusalError)) }

func isFinal(err error) bool {
	return IsRefusal(err) || errors.As(err, new(*job.Failure))
}

// backoff has jitter, so that runners do not all return to a service at once.
func backoff(failures int) time.Duration {
	pause := min(firstPause<<min(failures, 8), longestPause)
	return pause/2 + rand.N(pause/2)
}

// pace waits as the service asked, after a call that began then.
func pace(ctx context.Context, began time.Time, pause job.Seconds) error {
	return sleep(ctx, max(pause.Duration(), minInterval-time.Since(began)))
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
