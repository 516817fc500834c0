package runner

import (
	"context"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
)

// review has a coder judge the head against the brief. Its edits are never collected.
func (a *attempt) review(ctx context.Context) error {
	b, err := a.checkout(ctx, a.tree)
	if err != nil {
		return err
	}
	if err := b.setUp(ctx); err != nil && ctx.Err() == nil {
		a.note("Setup failed, so the reviewer may have been unable to run the code.")
	}
	fork, err := a.tree.Fork(ctx)
	if err != nil {
		return err
	}
	diff, err := a.tree.Diff(ctx, fork)
	if err != nil {
		return err
	}
	talk := b.converse(ctx, prompt.Task{Repo: a.Repo.Name, Order: a.Order}.Review(fork, diff))
	defer talk.close()

	reply, err := talk.ask(ctx, "")
	if err != nil {
		return err
	}
	a.result.Summary = prompt.Summary(reply)
	findings, malformed := prompt.ReadVerdict(reply)
	if malformed != nil {
		if reply, err = talk.ask(ctx, prompt.MalformedVerdict(malformed)); err != nil {
			return err
		}
		findings, malformed = prompt.ReadVerdict(reply)
	}
	if malformed != nil {
		return &job.Failure{
			Class: job.CoderFailed, Reason: "the coder " + a.result.Coder + " gave no review that could be read: " + malformed.Error(), Output: prompt.Summary(reply),
		}
	}
	a.result.Head, a.result.Findings = a.Order.Head, findings
	return nil
}
