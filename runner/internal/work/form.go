package work

import (
	"context"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
)

// Form is a structured answer that a coder is to give.
type Form[T any] struct {
	// Name completes "gave no …".
	Name string
	// Read returns the answer, or says what is wrong with it.
	Read func(reply []string) (T, error)
	// Again words the prompt that sends a malformed one back.
	Again func(why error) string
}

// Respondent is a coder's session, or the model of the fusion rung.
type Respondent interface {
	Name() string
	Ask(ctx context.Context, question string) (reply []string, err error)
}

// Ask runs a turn, and sends a malformed answer back once.
func (f Form[T]) Ask(ctx context.Context, talk Respondent, question string) (answer T, err error) {
	var (
		reply     []string
		malformed error
	)
	for range 2 {
		reply, err = talk.Ask(ctx, question)
		if err != nil {
			return answer, err
		}
		answer, malformed = f.Read(reply)
		if malformed == nil {
			return answer, nil
		}
		question = f.Again(malformed)
	}
	first, _, _ := strings.Cut(malformed.Error(), "\n")
	return answer, &job.Failure{
		Class: job.CoderFailed, Reason: "the coder " + talk.Name() + " gave no " + f.Name + " that could be read: " + first, Output: prompt.Summary(reply),
	}
}
