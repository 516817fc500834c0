package runner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/job"
)

// transcriptPatience is how long a result waits for the transcript's end.
const transcriptPatience = 3 * time.Second

func (a *attempt) streamTranscript(ctx context.Context) (end func()) {
	ctx, cancel := context.WithCancel(ctx)
	finished, sent := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(sent)
		if err := a.transcript.Stream(ctx, finished, func(ctx context.Context, part job.Transcript) error {
			return a.runner.service.Transcribe(ctx, a.Attempt, part)
		}); err != nil {
			a.log.Debug("the transcript was not delivered", "error", err)
		}
	}()
	return func() {
		defer cancel()
		close(finished)
		defer time.AfterFunc(transcriptPatience, cancel).Stop()
		<-sent
	}
}

// step tells the log and the transcript what the runner is at.
func (a *attempt) step(what string, details ...any) {
	a.log.Info(what, details...)
	for pair := range slices.Chunk(details, 2) {
		if value := fmt.Sprint(pair[1]); value != "" {
			what += fmt.Sprintf("; %s: %s", pair[0], value)
		}
	}
	a.record(job.StepEntry, what)
}

// begin is step for one that the card's status names.
func (a *attempt) begin(step job.Step, what string, details ...any) {
	a.transcript.Begin(step)
	a.step(what, details...)
}

// note tells the card what the job had to do without.
func (a *attempt) note(sentences ...string) {
	for _, sentence := range a.mergeNotes(sentences) {
		a.step(sentence)
	}
}

// mergeNotes returns those that are new.
func (a *attempt) mergeNotes(sentences []string) []string {
	const maxNotes = 20
	known := len(a.result.Notes)
	for _, sentence := range sentences {
		sentence = a.runner.secrets.Redact(sentence)
		if len(a.result.Notes) < maxNotes && !slices.Contains(a.result.Notes, sentence) {
			a.result.Notes = append(a.result.Notes, sentence)
		}
	}
	return a.result.Notes[known:]
}
