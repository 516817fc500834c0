package dispatch

import (
	"context"
	"fmt"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
)

// Discover gives one attempt at a time the turn to work a repository's commands
// out, and keeps what it has found.
func (d *Dispatcher) Discover(ctx context.Context, token access.Token, id job.Attempt, call job.DiscoveryCall) (job.DiscoveryTurn, error) {
	if _, err := d.attempt(ctx, token, id); err != nil {
		return job.DiscoveryTurn{}, err
	}
	if made := call.Made; made != nil {
		// A command or a path that was cut would be another.
		if found := made.Found; found != nil && max(len(found.Setup), len(found.Gate)) > job.MaxCommand {
			return job.DiscoveryTurn{}, fmt.Errorf("%w: a command has at most %d bytes", ErrInvalid, job.MaxCommand)
		}
		if len(made.Sources) > job.MaxSources || slices.ContainsFunc(made.Sources, func(path string) bool { return len(path) > job.MaxCommand }) {
			return job.DiscoveryTurn{}, fmt.Errorf("%w: a discovery has at most %d sources, of %d bytes each", ErrInvalid, job.MaxSources, job.MaxCommand)
		}
		made.Problem = markdown.Cut(made.Problem, maxLine)
		made.Digest = markdown.Cut(made.Digest, maxName)
	}
	return d.Store.Discover(ctx, id, call)
}

// discovery is read at the claim, so that a job that has long been queued gets the latest.
func (d *Dispatcher) discovery(ctx context.Context, attempt Attempt) (job.Discovery, error) {
	if order := attempt.Job.Order; order.Commands.HasAuto() {
		return d.Store.Discovery(ctx, attempt.Repo.ID, order.Trunk())
	}
	return job.Discovery{}, nil
}
