package store_test

import (
	"errors"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/reconcile"
)

// A run that begins or ends during a pass would otherwise be on no budget.
func TestAJobThatHasMovedOnIsNotRetired(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		d.ok(d.commit(building(numbered(1))))
		waiting := d.waiting()[0]
		retire := func(from board.JobState) error {
			return d.commit(board.Decision{Card: numbered(1), Retire: waiting.ID, RetireFrom: from})
		}
		_, err := d.claim(waiting, "box")
		d.ok(err)
		claimed := retire(board.Queued)
		d.ok(d.Report(d.Context(), job.Attempt{Job: waiting.ID, Number: 1}, job.Result{}, d.now()))
		if reported := retire(board.Running); !errors.Is(claimed, reconcile.ErrJobMoved) || !errors.Is(reported, reconcile.ErrJobMoved) {
			d.Errorf("retiring a job gives %v after its claim, and %v after its report", claimed, reported)
		}
		d.ok(retire(board.Reported))
	})
}
