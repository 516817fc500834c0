package store

import (
	"context"
	"errors"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
)

// QueueTrial queues a job of the card's repository, unless one for the same card,
// rung and tier is open.
func (s *Store) QueueTrial(ctx context.Context, card board.Card, order job.Order) (id job.ID, err error) {
	err = s.write(ctx, func(t *tx) error {
		if _, err := one(ctx, t, repoColumns, repoByID+t.forUpdate, card.Repo); err != nil {
			return err
		}
		open, err := all(ctx, t, jobColumns, selectJobs+` WHERE j.repo_id = $1 AND j.number = 0 AND `+isTrial+` AND j.`+isOpen, card.Repo)
		if err != nil {
			return err
		}
		for _, trial := range open {
			if same := trial.Order; same.Brief.Issue == order.Brief.Issue && same.Solve.Only == order.Solve.Only && same.Tier == order.Tier {
				id = trial.ID
				return nil
			}
		}
		t.wakes[jobsOffered] = true
		nobody := board.Card{Key: board.Key{Repo: card.Repo}, Priority: card.Priority, OpenedAt: card.OpenedAt}
		if id, err = t.queueJob(ctx, nobody, board.Job{Order: order}); err != nil {
			return err
		}
		return t.mark(ctx, due.Queue(card.Repo), first)
	})
	return id, err
}

// FindTrial gives a trial's job, and the name of its repository.
func (s *Store) FindTrial(ctx context.Context, id job.ID) (repo forge.RepoName, trial board.Job, err error) {
	into := func(j *board.Job) []any { return append(jobColumns(j), &repo) }
	trial, err = one(ctx, s.reader, into, `SELECT `+jobFields+`, r.name FROM `+jobTables+` JOIN repos r ON r.id = j.repo_id WHERE j.id = $1 AND `+isTrial, id)
	if errors.Is(err, ErrNotFound) {
		err = query.ErrNoTrial
	}
	return repo, trial, err
}
