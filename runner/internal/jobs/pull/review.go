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
	var co *work.Checkout
	var err error
	if j.Order.ReadsThroughGit() {
		co, err = j.ReadOnlyCheckout(ctx)
	} else {
		co, err = j.PrepareToTry(ctx, "reviewer")
	}
	if err != nil {
		return err
	}
	_, err = askVerdict(ctx, co, "", prompt.Task.Review)
	return err
}

// ReviewOnce has a coder review a pull request for a person. It can only read, and nothing is set up for it.
func ReviewOnce(ctx context.Context, j *work.Job) error {
	co, err := j.ReadOnlyCheckout(ctx)
	if err != nil {
		return err
	}
	diff, err := askVerdict(ctx, co, j.Order.Topic.MergedOnto, prompt.Task.ReviewOnce)
	shown := hunksOf(diff)
	for i, finding := range j.Result.Findings {
		j.Result.Findings[i].OnDiff = shown.have(finding.Path, finding.Line)
	}
	return err
}

// askVerdict fills in the result, and returns the diff that was judged.
func askVerdict(ctx context.Context, co *work.Checkout, mergedOnto job.SHA, word func(prompt.Task, job.SHA, string) string) (string, error) {
	head := co.Order.Head
	fork, err := co.Tree.ForkOf(ctx, head, mergedOnto)
	if err != nil {
		return "", err
	}
	diff, err := co.Tree.Diff(ctx, fork, head)
	if err != nil {
		return "", err
	}
	talk := co.Converse(ctx, word(prompt.Task{Repo: co.Repo.Name, Order: co.Order}, fork, diff))
	defer talk.Close()

	verdict := work.Form[[]job.Finding]{Name: "review", Again: prompt.MalformedVerdict, Read: func(reply []string) ([]job.Finding, error) {
		co.Result.Summary = cmp.Or(co.Result.Summary, prompt.WithoutVerdict(prompt.Summary(reply)))
		return prompt.ReadVerdict(reply)
	}}
	co.Result.Head = head
	co.Result.Findings, err = verdict.Ask(ctx, talk, "")
	return diff, err
}
