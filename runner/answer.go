package runner

import (
	"context"
	"errors"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
)

// form is a structured answer that a coder is to give.
type form[T any] struct {
	// name completes "gave no …".
	name string
	// read returns the answer, or says what is wrong with it.
	read func(reply []string) (T, error)
	// again words the prompt that sends a malformed one back.
	again func(why error) string
}

// respondent is a coder's session, or the model of the fusion rung.
type respondent interface {
	name() string
	ask(ctx context.Context, question string) (reply []string, err error)
}

// ask runs a turn, and sends a malformed answer back once.
func (f form[T]) ask(ctx context.Context, talk respondent, question string) (answer T, err error) {
	var (
		reply     []string
		malformed error
	)
	for range 2 {
		if reply, err = talk.ask(ctx, question); err != nil {
			return answer, err
		}
		if answer, malformed = f.read(reply); malformed == nil {
			return answer, nil
		}
		question = f.again(malformed)
	}
	first, _, _ := strings.Cut(malformed.Error(), "\n")
	return answer, &job.Failure{
		Class: job.CoderFailed, Reason: "the coder " + talk.name() + " gave no " + f.name + " that could be read: " + first, Output: prompt.Summary(reply),
	}
}

// asError is nil for no problems, and otherwise has one on each line.
func asError(problems []string) error {
	if len(problems) == 0 {
		return nil
	}
	return errors.New(strings.Join(problems, "\n"))
}
