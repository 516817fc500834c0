package store_test

import (
	"errors"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/retention"
)

func TestRetention(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		// Card 1's job ends today, and card 2's never does.
		var attempts []job.Attempt
		for number := range 2 {
			start := building(numbered(number + 1))
			start.Events = []board.Event{{Type: board.EventCreated, At: d.now()}}
			_, attempt := d.start(start, "box")
			attempts = append(attempts, attempt)
			d.OK(d.AppendTranscript(d.Context(), attempt, job.Transcript{Entries: []job.Entry{{Text: "Hello"}}}))
			d.OK(d.AddExhibit(d.Context(), attempt, job.Exhibit{Digest: "a", Type: job.PlainText, Content: []byte("Hello")}))
		}
		d.OK(d.commit(board.Decision{Card: numbered(1), Retire: attempts[0].Job, RetireFrom: board.Running}))

		keeper := retention.Keeper{Store: d.Store, Periods: retention.Periods{History: 10, Transcripts: 2}, Now: d.now}
		expectAfter := func(days int64, want [2][3]int) {
			d.Helper()
			d.clock.Add(days * int64(24*time.Hour))
			for again := d.now(); !again.After(d.now()); {
				var err error
				again, err = keeper.Pass(d.Context(), due.Lease{})
				d.OK(err)
			}
			for i, attempt := range attempts {
				entries, err1 := d.Transcript(d.Context(), attempt, 0)
				runs, err2 := d.Runs(d.Context(), numbered(i+1).Key)
				events, err3 := d.History(d.Context(), numbered(i+1).Key, 9)
				exhibits, err4 := d.Exhibits(d.Context(), numbered(i+1).Key)
				d.OK(errors.Join(err1, err2, err3, err4))
				if len(exhibits) != len(entries) {
					d.Errorf("card %d has %d exhibits, and %d entries", i+1, len(exhibits), len(entries))
				}
				if got := [3]int{len(entries), len(runs), len(events)}; got != want[i] {
					d.Errorf("card %d has %v entries, runs and events, want %v", i+1, got, want[i])
				}
			}
		}
		expectAfter(1, [2][3]int{{1, 1, 1}, {1, 1, 1}})
		expectAfter(2, [2][3]int{{0, 1, 1}, {1, 1, 1}})
		expectAfter(8, [2][3]int{{0, 0, 0}, {1, 1, 0}})

		reader := access.Caller{Role: access.RoleRead, Scope: access.Everywhere()}
		for cursor, missesSome := range map[query.Cursor]bool{"1": true, "2": false, "": false} {
			if _, err := (&query.Queries{Store: d.Store, Now: d.now}).Diff(d.Context(), reader, query.DiffQuery{Since: cursor}); (err != nil) != missesSome {
				d.Errorf("a diff since %q got %v", cursor, err)
			}
		}
	})
}
