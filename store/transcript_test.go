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
		_, attempt := d.start(building(numbered(1)), "box")
		for _, part := range []int{2, 2, 1, 0} {
			d.OK(d.AppendTranscript(d.Context(), attempt, job.Transcript{From: part * len(half), Entries: half}))
		}
		// What is stored counts at its own size, whatever is sent in its place.
		d.OK(d.AppendTranscript(d.Context(), attempt, job.Transcript{From: len(half), Entries: slices.Concat(make([]job.Entry, fit), half)}))
		if entries, err := d.Transcript(d.Context(), attempt, 0); len(entries) != fit {
			d.Errorf("it keeps %d entries (%v), want %d", len(entries), err, fit)
		}
	})
}
