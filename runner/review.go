package runner

import (
	"cmp"
	"context"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
)

// review has a coder judge the head against the brief. Its edits are never collected.
func (a *attempt) review(ctx context.Context) error {
	b, err := a.prepareToTry(ctx, "reviewer")
	if err != nil {
		return err
	}
	fork, err := a.tree.Fork(ctx)
	if err != nil {
		return err
	}
	diff, err := a.tree.Diff(ctx, fork, a.tree.Head())
	if err != nil {
		return err
	}
	talk := b.converse(ctx, prompt.Task{Repo: a.Repo.Name, Order: a.Order}.Review(fork, diff))
	defer talk.close()

	verdict := form[[]job.Finding]{name: "review", again: prompt.MalformedVerdict, read: func(reply []string) ([]job.Finding, error) {
		a.result.Summary = cmp.Or(a.result.Summary, prompt.Summary(reply))
		return prompt.ReadVerdict(reply)
	}}
	a.result.Head = a.Order.Head
	a.result.Findings, err = verdict.ask(ctx, talk, "")
	return err
}
