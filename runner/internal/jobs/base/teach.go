package base

import (
	"context"
	"os"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/chore"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/work"
)

// Teach has a coder draft lessons, and adds those that hold to AGENTS.md.
func Teach(ctx context.Context, j *work.Job) error {
	return doChore(ctx, j, func(ctx context.Context, _ *work.Checkout, files *os.Root, ignores chore.Ignores) (*chore.Proposal, error) {
		instructions := chore.ReadInstructions(files.FS(), ignores)
		if instructions.Problem != "" {
			return instructions.Refuse(), nil
		}
		drafts, err := draftLessons(ctx, j, instructions.Path)
		if err != nil {
			return nil, err
		}
		proposal := instructions.Teach(drafts, j.Study, j.Order.Chore.Lessons)
		j.Result.Lessons = proposal.Lessons
		return proposal, nil
	})
}

// draftLessons gives the coder a checkout of its own, since the card's branch may have
// an earlier draft. It reads logs, so it can write nothing and gets no sibling.
func draftLessons(ctx context.Context, j *work.Job, file string) (drafts []prompt.DraftLesson, err error) {
	if j.Study.Cards() < job.MinLessonCards {
		return nil, nil
	}
	reader := j.Child("lessons")
	reader.ForgetCard()
	reader.Tree, err = j.Tree.Spare(j.Tree.Base())
	if err != nil {
		return nil, err
	}
	defer reader.Tree.Remove(ctx)
	co, err := reader.ReadOnlyCheckout(ctx)
	if err != nil {
		return nil, err
	}
	task := prompt.Task{Repo: j.Repo.Name, Order: j.Order}
	talk := co.Converse(ctx, j.Host.Secrets.Redact(task.DraftLessons(file, j.Study)))
	defer func() {
		talk.Close()
		j.Result.Usage = j.Result.Usage.Plus(reader.Result.Usage)
		j.Result.Coder = reader.Result.Coder
		j.Result.Tier = reader.Result.Tier
	}()

	form := work.Form[[]prompt.DraftLesson]{Name: "lessons", Again: prompt.Malformed, Read: func(reply []string) ([]prompt.DraftLesson, error) {
		return prompt.ReadLessons(reply, j.Study)
	}}
	drafts, err = form.Ask(ctx, talk, "")
	for i := range drafts {
		drafts[i].Text = j.Host.Secrets.Redact(drafts[i].Text)
	}
	return drafts, err
}
