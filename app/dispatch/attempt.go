package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
)

// Renew extends a lease, and then stays open so that a stop reaches the runner
// at once.
func (d *Dispatcher) Renew(ctx context.Context, token access.Token, id job.Attempt, renew job.Renew) (job.Renewal, error) {
	if _, err := d.attempt(ctx, token, id); err != nil {
		return job.Renewal{}, err
	}
	err := d.Store.Renew(ctx, id, d.Now().Add(d.Lease))
	if err != nil {
		return job.Renewal{}, err
	}
	return job.Renewal{}, d.hold(ctx, renew.Wait, d.Store.JobsRevoked, func() (bool, error) {
		attempt, err := d.Store.Attempt(ctx, id)
		if err != nil {
			return false, err
		}
		return false, attempt.Fence()
	})
}

// Credential lets a live attempt fetch its repository.
func (d *Dispatcher) Credential(ctx context.Context, token access.Token, id job.Attempt) (job.Credential, error) {
	attempt, err := d.attempt(ctx, token, id)
	if err == nil {
		err = attempt.Fence()
	}
	if err != nil {
		return job.Credential{}, err
	}
	return d.GitHub.ReadCredential(ctx, attempt.Repo)
}

// Report stores how an attempt ended. A repeat changes nothing.
func (d *Dispatcher) Report(ctx context.Context, token access.Token, id job.Attempt, result job.Result) error {
	attempt, err := d.attempt(ctx, token, id)
	if err != nil {
		return err
	}
	// A runner's word is no evidence either: the relay must have seen the commit.
	if attempt.Fence() == nil && result.Failure == nil && (result.Head == "" || !slices.Contains(attempt.Job.Heads, result.Head)) {
		return fmt.Errorf("%w: the job has not pushed commit %q", ErrInvalid, result.Head)
	}
	if err := d.Store.Report(ctx, id, bounded(result)); !errors.Is(err, ErrReported) {
		return err
	}
	return nil
}

const maxLine = 1000

func bounded(result job.Result) job.Result {
	result.Summary = markdown.Cut(result.Summary, job.MaxSummary)
	result.Coder = markdown.Cut(result.Coder, maxName)
	result.Gate.Command = markdown.Cut(result.Gate.Command, maxLine)
	result.Gate.Output = markdown.Cut(result.Gate.Output, job.MaxOutput)
	result.Usage = job.Usage{Seconds: max(result.Usage.Seconds, 0), CostUSD: max(result.Usage.CostUSD, 0), Tokens: max(result.Usage.Tokens, 0)}
	if result.Failure != nil {
		failure := *result.Failure
		failure.Reason, failure.Output = markdown.Cut(failure.Reason, maxLine), markdown.Cut(failure.Output, job.MaxOutput)
		result.Failure = &failure
	}
	return result
}
