package store

import (
	"context"
	"errors"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
)

// AddExhibit stores an exhibit's content once, until the attempt has its fill.
func (s *Store) AddExhibit(ctx context.Context, id job.Attempt, exhibit job.Exhibit) error {
	return s.write(ctx, func(t *tx) error {
		count, err := one(ctx, t, itself[int], `SELECT count(*) FROM exhibits WHERE job_id = $1 AND attempt = $2`, id.Job, id.Number)
		if err != nil || count >= job.MaxExhibits {
			return err
		}
		return t.exec(ctx, `INSERT INTO exhibits (job_id, attempt, digest, type, content) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
			id.Job, id.Number, exhibit.Digest, exhibit.Type, exhibit.Content)
	})
}

const exhibitsOfCard = ` FROM jobs j JOIN exhibits e ON e.job_id = j.id WHERE j.repo_id = $1 AND j.number = $2`

func exhibitColumns(e *job.Exhibit) []any { return []any{&e.Digest, &e.Type, &e.Content} }

// Exhibits lists those that are kept of a card's jobs, with the content of logs only.
func (s *Store) Exhibits(ctx context.Context, card board.Key) ([]job.Exhibit, error) {
	return all(ctx, s.reader, exhibitColumns, `SELECT e.digest, e.type, CASE WHEN e.type = $3 THEN e.content END`+exhibitsOfCard, card.Repo, card.Number, job.PlainText)
}

// Exhibit gives one of a card's with its content, or query.ErrNoExhibit.
func (s *Store) Exhibit(ctx context.Context, card board.Key, digest job.Digest) (job.Exhibit, error) {
	exhibit, err := one(ctx, s.reader, exhibitColumns, `SELECT e.digest, e.type, e.content`+exhibitsOfCard+` AND e.digest = $3 LIMIT 1`, card.Repo, card.Number, digest)
	if errors.Is(err, ErrNotFound) {
		return exhibit, query.ErrNoExhibit
	}
	return exhibit, err
}
