package store_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/job"
)

func TestARunningJobIsAtTheLastStepOfItsTranscript(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		running, attempt := d.start(building(numbered(1)), "box")
		began := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
		d.OK(d.AppendTranscript(d.Context(), attempt, job.Transcript{Entries: []job.Entry{
			{Begins: job.SetupStep}, {Begins: job.GateStep, At: began}, {Text: `{"begins":"coder"}`},
		}}))
		stored, err := d.LoadCard(d.Context(), running.Card)
		d.OK(err)
		if got := stored.Job.Activity; got.Step != job.GateStep || !got.Since.Equal(began) || got.ClaimedAt.IsZero() {
			d.Errorf("the job is at %+v", got)
		}
	})
}
