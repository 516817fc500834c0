package dispatch

import (
	"context"
	"fmt"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/sibling"
)

// An attempt's siblings are chosen at its claim. A repository can gain readers while a
// job runs, so they are judged again whenever the attempt fetches, pushes or reports.

// readableSiblings are those of the attempt's private siblings that its credential may still read.
func (d *Dispatcher) readableSiblings(ctx context.Context, token access.Token, attempt Attempt) ([]forge.RepoID, error) {
	given := attempt.Siblings.Private()
	lost, err := sibling.Lost(ctx, d.GitHub, attempt.Repo, given)
	var readable []forge.RepoID
	for _, repo := range given {
		if token.Scope.Covers(forge.RepoName(repo.Name)) && !slices.Contains(lost, repo) {
			readable = append(readable, forge.RepoID(repo.ID))
		}
	}
	return readable, err
}

// leak says why nothing of an attempt's may reach its repository any more, if that is so.
func (d *Dispatcher) leak(ctx context.Context, attempt Attempt) (reason string, err error) {
	lost, err := sibling.Lost(ctx, d.GitHub, attempt.Repo, attempt.Siblings.Private())
	if err != nil || lost == nil {
		return "", err
	}
	var names []string
	for _, repo := range lost {
		names = append(names, repo.Name)
	}
	return fmt.Sprintf("the job could read %s, and Drover is no longer sure that all who read this repository can", prose.Quoted(names)), nil
}

// withoutLeak keeps only the cost of a result whose words must not reach the card.
func (d *Dispatcher) withoutLeak(ctx context.Context, attempt Attempt, result job.Result) (job.Result, error) {
	reason, err := d.leak(ctx, attempt)
	if err != nil || reason == "" {
		return result, err
	}
	return job.Result{Usage: result.Usage, Failure: &job.Failure{Class: job.Unpublishable, Reason: reason}}, nil
}
