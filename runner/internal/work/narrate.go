package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/job"
)

// transcriptPatience is how long a result waits for the transcript's end.
const transcriptPatience = 3 * time.Second

// StreamTranscript sends the transcript to the service as it grows, until end is called.
func (j *Job) StreamTranscript(ctx context.Context) (end func()) {
	ctx, cancel := context.WithCancel(ctx)
	finished := make(chan struct{})
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		if err := j.Transcript.Stream(ctx, finished, func(ctx context.Context, part job.Transcript) error {
			return j.Host.Service.Transcribe(ctx, j.Attempt, part)
		}); err != nil {
			j.Log.Debug("the transcript was not delivered", "error", err)
		}
	}()
	return func() {
		defer cancel()
		close(finished)
		defer time.AfterFunc(transcriptPatience, cancel).Stop()
		<-sent
	}
}

// Step tells the log and the transcript what the runner is at.
func (j *Job) Step(what string, details ...any) {
	j.Log.Info(what, details...)
	for pair := range slices.Chunk(details, 2) {
		if value := fmt.Sprint(pair[1]); value != "" {
			what += fmt.Sprintf("; %s: %s", pair[0], value)
		}
	}
	j.Record(job.StepEntry, what)
}

// Begin is Step for a step that the card's status names.
func (j *Job) Begin(step job.Step, what string, details ...any) {
	j.Transcript.Begin(cmp.Or(j.within, step))
	j.Step(what, details...)
}

// Note tells the card what the job had to do without.
func (j *Job) Note(sentences ...string) {
	for _, sentence := range j.MergeNotes(sentences) {
		j.Step(sentence)
	}
}

// MergeNotes adds notes to the result, and returns those that are new.
func (j *Job) MergeNotes(sentences []string) []string {
	const maxNotes = 20
	known := len(j.Result.Notes)
	for _, sentence := range sentences {
		sentence = j.Host.Secrets.Redact(sentence)
		if len(j.Result.Notes) < maxNotes && !slices.Contains(j.Result.Notes, sentence) {
			j.Result.Notes = append(j.Result.Notes, sentence)
		}
	}
	return j.Result.Notes[known:]
}
