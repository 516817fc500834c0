package store

import (
	"context"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/retro"
)

func (t *tx) classify(ctx context.Context, id job.Attempt, order job.Order, result job.Result) error {
	hasEvidence := len(retro.Finished{Order: order, Result: result}.Evidence()) > 0
	return t.exec(ctx, `UPDATE attempts SET coder = $3, tier = $4, cause = $5, outcome = $6, has_evidence = $7 WHERE job_id = $1 AND number = $2`,
		id.Job, id.Number, storable(result.Coder), order.Tier, retro.CauseOf(order, result), retro.OutcomeOf(order, result), hasEvidence)
}

// Study gathers what a repository's lessons are drafted from.
func (s *Store) Study(ctx context.Context, repo forge.RepoID, since time.Time) (job.Study, error) {
	into := func(f *retro.Finished) []any {
		return []any{&f.Card, asJSON(&f.Order), asJSON(&f.Result), asJSON(&f.Siblings)}
	}
	attempts, err := all(ctx, s.reader, into, `
		SELECT j.number, j.doc, a.result, a.siblings FROM attempts a JOIN jobs j ON j.id = a.job_id
		WHERE a.repo_id = $1 AND a.reported_at >= $2 AND j.number > 0 AND a.has_evidence
		ORDER BY a.reported_at DESC, a.job_id DESC LIMIT $3`, repo, millis(since), retro.MaxAttempts)
	if err != nil {
		return job.Study{}, err
	}
	proposals, err := s.Chores(ctx, repo, job.Teach)
	return retro.Study(attempts, board.DecidedLessons(proposals)), err
}

func (s *Store) reported(ctx context.Context, repo forge.RepoID, since time.Time, condition string) ([]retro.Attempt, error) {
	into := func(a *retro.Attempt) []any {
		return []any{&a.Card, &a.Kind, &a.Tier, &a.Coder, &a.Cause, &a.Outcome, &a.HasEvidence}
	}
	return all(ctx, s.reader, into, `
		SELECT j.number, j.kind, a.tier, a.coder, a.cause, a.outcome, a.has_evidence FROM attempts a JOIN jobs j ON j.id = a.job_id
		WHERE a.repo_id = $1 AND a.claimed_at >= $2 AND j.number > 0 AND `+condition+` ORDER BY a.claimed_at, a.job_id`, repo, millis(since))
}

// Occurrences lists what has gone wrong on a repository's cards.
func (s *Store) Occurrences(ctx context.Context, repo forge.RepoID, since time.Time) ([]retro.Occurrence, error) {
	attempts, err := s.reported(ctx, repo, since, `(cause <> '' OR outcome <> '')`)
	return retro.Occurrences(attempts), err
}

// Past gives all that a repository's retro is made from.
func (s *Store) Past(ctx context.Context, repo forge.RepoID, since time.Time) (past retro.History, err error) {
	past.Attempts, err = s.reported(ctx, repo, since, `a.reported_at <> 0`)
	if err != nil || past.Attempts == nil {
		return past, err
	}
	past.Blocks, err = s.blocksSince(ctx, repo, since)
	return past, err
}

func (s *Store) blocksSince(ctx context.Context, repo forge.RepoID, since time.Time) ([]retro.Block, error) {
	type row struct {
		card  int
		event board.Event
	}
	// The type is spelt as in the partial index events_blocked, so that the query can use that.
	rows, err := all(ctx, s.reader, func(r *row) []any { return []any{&r.card, &r.event.Type, &r.event.Detail} },
		`SELECT number, type, detail FROM events WHERE type = 'blocked' AND repo_id = $1 AND at >= $2`, repo, millis(since))
	var blocks []retro.Block
	for _, r := range rows {
		blocks = append(blocks, retro.Block{Card: r.card, Class: r.event.BlockClass()})
	}
	return blocks, err
}
