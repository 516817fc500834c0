// Package build turns a brief into a commit, with a search over several
// candidates when the first does not pass.
package build

import (
	"context"
	"fmt"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/jobs/base"
	"github.com/drover/drover/runner/internal/work"
)

// Builder does builds.
type Builder struct {
	// Preflights hold a build back from a base that is red.
	Preflights *base.Preflights
}

// Build turns a brief into a commit on the card's branch.
func (b Builder) Build(ctx context.Context, j *work.Job) error {
	if err := b.Preflights.Require(ctx, j); err != nil {
		return err
	}
	co, task, err := j.PrepareToEdit(ctx)
	if err != nil {
		return err
	}
	task.Resumed = task.Resumed || j.Tree.Branch() != ""
	task.Template, err = readTemplate(ctx, j)
	if err != nil {
		return err
	}
	if err := search(ctx, co, task); err != nil {
		return err
	}
	if report := j.Result.Search; report.Outcome.Failed() && j.Result.Tier < j.TopTier {
		reason := fmt.Sprintf("no try on tier %d passed the tests (tries: %d)", j.Result.Tier, report.Generations)
		return &job.Failure{Class: job.Unsolved, Reason: reason, Output: j.Result.Gate.Output}
	}
	j.Result.Summary = task.Template.Complete(j.Result.Summary)
	j.Result.Links = task.Template.Links()
	return j.Publish(ctx)
}

// Trial runs one rung on the base. Its work is never collected.
func Trial(ctx context.Context, j *work.Job) error {
	if j.Order.Solve.Only == job.FusionRung && j.Host.Settings().Fusion.URL == "" {
		return &job.Failure{Class: job.CoderFailed, Reason: "the runner " + j.Host.Name + " has no fusion endpoint in its settings"}
	}
	co, task, err := j.PrepareToEdit(ctx)
	if err != nil {
		return err
	}
	return search(ctx, co, task)
}
