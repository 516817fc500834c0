package build

import (
	"context"
	"fmt"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/solve"
	"github.com/drover/drover/runner/internal/work"
)

// Judge falls back on the first finalist, since a missing opinion is not worth a build.
func (s *searching) Judge(ctx context.Context, finalists []solve.Candidate) (solve.Candidate, string) {
	choice, err := s.askJudge(ctx, finalists)
	if err != nil {
		s.Note("The judge gave no verdict, so the first of the best tries was taken: " + work.AsFailure(err).Reason + ".")
		return finalists[0], ""
	}
	winner := slices.IndexFunc(finalists, func(c solve.Candidate) bool { return c.Number == choice.Winner })
	return finalists[winner], fmt.Sprintf("A judge chose it among the best %d: %s", len(finalists), choice.Reason)
}

func (s *searching) askJudge(ctx context.Context, finalists []solve.Candidate) (prompt.Choice, error) {
	var (
		shown   []prompt.Finalist
		numbers []int
	)
	for _, c := range finalists {
		head := s.results[c.Number-1].Head
		diff, err := s.Tree.Diff(ctx, s.fork, head)
		if err != nil {
			return prompt.Choice{}, err
		}
		shown = append(shown, prompt.Finalist{Candidate: c, Head: head, Diff: diff})
		numbers = append(numbers, c.Number)
	}
	choice := work.Form[prompt.Choice]{Name: "choice", Again: prompt.Malformed, Read: func(reply []string) (prompt.Choice, error) {
		return prompt.ReadChoice(reply, numbers)
	}}
	return consult(ctx, s, consultation{role: "judge", files: s.fork, question: s.asReader().Judge(s.fork, shown)}, choice)
}

// asReader is the task for a coder that is not to finish anyone's work.
func (s *searching) asReader() prompt.Task {
	task := s.task
	task.Resumed = false
	return task
}

// consultation is a question for a coder that only reads the files of a commit.
type consultation struct {
	role     string
	files    job.SHA
	question string
}

// consult prefers a coder other than the one whose work the job holds.
func consult[T any](ctx context.Context, s *searching, c consultation, answer work.Form[T]) (none T, err error) {
	reader := s.Child(c.role)
	reader.Tree, err = s.Tree.Spare(c.files)
	if err != nil {
		return none, err
	}
	defer reader.Tree.Remove(ctx)
	co, err := reader.ReadOnlyCheckout(ctx)
	if err != nil {
		return none, err
	}
	talk := co.Converse(ctx, c.question)
	talk.Other = s.Result.Coder
	defer func() {
		talk.Close()
		reader.Step("finished")
		s.Result.Usage = s.Result.Usage.Plus(reader.Result.Usage)
	}()
	return answer.Ask(ctx, talk, "")
}
