package store_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
)

func TestTranscriptKeepsItsLimitInAnyOrder(t *testing.T) {
	const fit = job.MaxTranscript / job.MaxEntry
	half := slices.Repeat([]job.Entry{{Text: strings.Repeat("x", job.MaxEntry)}}, fit/2)
	onBothDesks(t, func(d *desk) {
		d.ok(d.commit(building(numbered(1))))
		waiting := d.waiting()[0]
		_, err := d.claim(waiting, "box")
		d.ok(err)
		attempt := job.Attempt{Job: waiting.ID, Number: 1}
		for _, part := range []int{2, 2, 1, 0} {
			d.ok(d.AppendTranscript(d.Context(), attempt, job.Transcript{From: part * len(half), Entries: half}))
		}
		// What is stored counts at its own size, whatever is sent in its place.
		d.ok(d.AppendTranscript(d.Context(), attempt, job.Transcript{From: len(half), Entries: slices.Concat(make([]job.Entry, fit), half)}))
		if entries, err := d.Transcript(d.Context(), attempt, 0); len(entries) != fit {
			d.Errorf("it keeps %d entries (%v), want %d", len(entries), err, fit)
		}
	})
}
