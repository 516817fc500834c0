package research

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/work"
)

// Ask has a coder answer a person's question. It can only read, and nothing is set up for it.
func Ask(ctx context.Context, j *work.Job) error {
	co, err := j.ReadOnlyCheckout(ctx)
	if err != nil {
		return err
	}
	j.Result.Head = j.Order.Head
	code := prompt.Code{Address: fmt.Sprintf("%s/blob/%s", strings.TrimSuffix(j.Repo.CloneURL, ".git"), cmp.Or(j.Order.Head, j.Tree.Base()))}
	if head := j.Order.Head; head != "" {
		code.Fork, err = j.Tree.ForkOf(ctx, head, j.Order.Topic.MergedOnto)
		if err != nil {
			return err
		}
		code.Diff, err = j.Tree.Diff(ctx, code.Fork, head)
		if err != nil {
			return err
		}
	}
	talk := co.Converse(ctx, prompt.Task{Repo: j.Repo.Name, Order: j.Order}.Answer(code))
	defer talk.Close()

	answer := work.Form[string]{Name: "answer", Again: prompt.MalformedAnswer, Read: prompt.ReadAnswerToAsk}
	j.Result.Deliverable, err = answer.Ask(ctx, talk, "")
	return err
}
