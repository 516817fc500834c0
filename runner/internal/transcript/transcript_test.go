package transcript

import (
	"context"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/secret"
)

func TestATalkativeCoderLeavesRoomForTheEnding(t *testing.T) {
	for _, size := range []int{1, 2 * job.MaxEntry} {
		recorder := New(new(secret.Set))
		for range 2 * min(job.MaxEntries, job.MaxTranscript/size*2) {
			recorder.Add(job.OutputEntry, strings.Repeat("x", size))
		}
		recorder.Add(job.StepEntry, "job finished")

		var texts []string
		finished := make(chan struct{})
		close(finished)
		if err := recorder.Stream(t.Context(), finished, func(_ context.Context, part job.Transcript) error {
			for i, entry := range part.Entries {
				if part.From+i != len(texts) || len(entry.Text) > job.MaxEntry {
					t.Fatalf("entry %d is numbered %d, and has %d bytes", len(texts), part.From+i, len(entry.Text))
				}
				texts = append(texts, entry.Text)
			}
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		all := strings.Join(texts, "")
		if len(texts) > job.MaxEntries || len(all) > job.MaxTranscript || !strings.HasSuffix(all, "steps follow.job finished") {
			t.Errorf("%d entries of %d bytes end with %q", len(texts), len(all), all[len(all)-40:])
		}
	}
}
