package pull

import (
	"cmp"
	"context"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/work"
)

// Review has a coder judge the head against the brief. Its edits are never collected.
func Review(ctx context.Context, j *work.Job) error {
	co, err := j.PrepareToTry(ctx, "reviewer")
	if err != nil {
		return err
	}
	fork, err := j.Tree.Fork(ctx)
	if err != nil {
		return err
	}
	diff, err := j.Tree.Diff(ctx, fork, j.Tree.Head())
	if err != nil {
		return err
	}
	talk := co.Converse(ctx, prompt.Task{Repo: j.Repo.Name, Order: j.Order}.Review(fork, diff))
	defer talk.Close()

	verdict := work.Form[[]job.Finding]{Name: "review", Again: prompt.MalformedVerdict, Read: func(reply []string) ([]job.Finding, error) {
		j.Result.Summary = cmp.Or(j.Result.Summary, prompt.Summary(reply))
		return prompt.ReadVerdict(reply)
	}}
	j.Result.Head = j.Order.Head
	j.Result.Findings, err = verdict.Ask(ctx, talk, "")
	return err
}
