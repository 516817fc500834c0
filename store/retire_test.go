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
		_, attempt := d.start(building(numbered(1)), "box")
		retire := func(from board.JobState) error {
			return d.commit(board.Decision{Card: numbered(1), Retire: attempt.Job, RetireFrom: from})
		}
		claimed := retire(board.Queued)
		d.OK(d.Report(d.Context(), attempt, job.Result{}, d.now()))
		if reported := retire(board.Running); !errors.Is(claimed, reconcile.ErrJobMoved) || !errors.Is(reported, reconcile.ErrJobMoved) {
			d.Errorf("retiring a job gives %v after its claim, and %v after its report", claimed, reported)
		}
		d.OK(retire(board.Reported))
	})
}
