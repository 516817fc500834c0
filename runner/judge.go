package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/solve"
)

// Judge falls back on the first finalist, since a missing opinion is not worth a build.
func (s *searching) Judge(ctx context.Context, finalists []solve.Candidate) (solve.Candidate, string) {
	choice, err := s.askJudge(ctx, finalists)
	if err != nil {
		s.note("The judge gave no verdict, so the first of the best tries was taken: " + asFailure(err).Reason + ".")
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
		diff, err := s.tree.Diff(ctx, s.fork, head)
		if err != nil {
			return prompt.Choice{}, err
		}
		shown, numbers = append(shown, prompt.Finalist{Candidate: c, Head: head, Diff: diff}), append(numbers, c.Number)
	}
	choice := form[prompt.Choice]{name: "choice", again: prompt.Malformed, read: func(reply []string) (prompt.Choice, error) {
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
func consult[T any](ctx context.Context, s *searching, c consultation, answer form[T]) (none T, err error) {
	reader := s.aside(c.role)
	if reader.tree, err = s.tree.Spare(c.files); err != nil {
		return none, err
	}
	defer reader.tree.Remove(ctx)
	room, err := reader.readingRoom(ctx)
	if err != nil {
		return none, err
	}
	talk := room.converse(ctx, c.question)
	talk.other = s.result.Coder
	defer func() {
		talk.close()
		reader.step("finished")
		s.result.Usage = s.result.Usage.Plus(reader.result.Usage)
	}()
	return answer.ask(ctx, talk, "")
}
