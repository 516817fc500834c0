package service

import (
	"context"
	"time"

	"github.com/drover/drover/app/job"
)

// turnPause is the time between asks for a turn that another attempt has.
const turnPause job.Seconds = 2

// AwaitDiscoveryTurn returns once the attempt has the turn, or once another has
// made a discovery after the one numbered seen.
func (c *Client) AwaitDiscoveryTurn(ctx context.Context, a job.Attempt, seen int) (job.DiscoveryTurn, error) {
	for {
		began := time.Now()
		turn, err := c.discover(ctx, a, job.DiscoveryCall{Seen: seen})
		if err != nil || turn.Granted || turn.Latest.Number != seen {
			return turn, err
		}
		if err := pace(ctx, began, turnPause); err != nil {
			return turn, err
		}
	}
}

// LatestDiscovery takes no turn, because no discovery has the number that it claims to know.
func (c *Client) LatestDiscovery(ctx context.Context, a job.Attempt) (job.Discovery, error) {
	turn, err := c.discover(ctx, a, job.DiscoveryCall{Seen: -1})
	return turn.Latest, err
}

// SaveDiscovery hands in the one after seen. It returns the latest, which is
// another if another attempt came first.
func (c *Client) SaveDiscovery(ctx context.Context, a job.Attempt, seen int, made job.Discovery) (job.Discovery, error) {
	turn, err := c.discover(ctx, a, job.DiscoveryCall{Seen: seen, Made: &made})
	return turn.Latest, err
}

func (c *Client) discover(ctx context.Context, a job.Attempt, call job.DiscoveryCall) (turn job.DiscoveryTurn, err error) {
	err = c.insist(ctx, func() error { return c.post(ctx, a.Path()+job.DiscoveryPath, call, &turn) })
	return turn, err
}
