package store

import (
	"context"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
)

// AppendTranscript stores entries, each once, until the attempt has its fill.
func (s *Store) AppendTranscript(ctx context.Context, id job.Attempt, part job.Transcript) error {
	return s.write(ctx, func(t *tx) error {
		const ofAttempt = ` FROM transcripts WHERE job_id = $1 AND attempt = $2`
		size, err := one(ctx, t, itself[int], `SELECT coalesce(sum(size), 0)`+ofAttempt, id.Job, id.Number)
		if err != nil {
			return err
		}
		stored, err := all(ctx, t, itself[int], `SELECT number`+ofAttempt+` AND number >= $3 ORDER BY number`, id.Job, id.Number, part.From)
		if err != nil {
			return err
		}
		for i, entry := range part.Entries {
			if _, again := slices.BinarySearch(stored, part.From+i); again {
				continue
			}
			if size += len(entry.Text); size > job.MaxTranscript {
				break
			}
			err := t.exec(ctx, `INSERT INTO transcripts (job_id, attempt, number, size, doc) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
				id.Job, id.Number, part.From+i, len(entry.Text), asJSON(&entry))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Transcript gives an attempt's entries from a number on.
func (s *Store) Transcript(ctx context.Context, id job.Attempt, from int) ([]job.Entry, error) {
	return all(ctx, s.reader, func(e *job.Entry) []any { return []any{asJSON(e)} },
		`SELECT doc FROM transcripts WHERE job_id = $1 AND attempt = $2 AND number >= $3 ORDER BY number`, id.Job, id.Number, from)
}

// PrivateSiblings gives the present names of the other repositories, not public, that a job's attempts could read.
func (s *Store) PrivateSiblings(ctx context.Context, id job.ID) ([]forge.RepoName, error) {
	given, err := all(ctx, s.reader, func(s *job.Siblings) []any { return []any{asJSON(s)} }, `SELECT siblings FROM attempts WHERE job_id = $1`, id)
	if err != nil {
		return nil, err
	}
	var names []forge.RepoName
	for _, siblings := range given {
		for _, repo := range siblings.Private() {
			name, err := one(ctx, s.reader, itself[forge.RepoName], `SELECT coalesce(max(name), $2) FROM repos WHERE id = $1`, repo.ID, repo.Name)
			if err != nil {
				return nil, err
			}
			names = append(names, name)
		}
	}
	return names, nil
}

// Runs lists the attempts at a card's jobs, oldest first.
func (s *Store) Runs(ctx context.Context, card board.Key) ([]query.Run, error) {
	into := func(r *query.Run) []any {
		return append([]any{&r.Attempt.Job, &r.Attempt.Number, &r.Kind, &r.Runner, timeColumn{&r.StartedAt}, &r.Live, asJSON(&r.Result)}, usageColumns(&r.Usage)...)
	}
	runs, err := all(ctx, s.reader, into, `
		SELECT a.job_id, a.number, j.kind, a.runner_name, a.claimed_at, j.attempts = a.number AND j.state IN ('running', 'lapsed'), a.result,
			a.seconds, a.cost_usd, a.tokens
		FROM jobs j JOIN attempts a ON a.job_id = j.id
		WHERE j.repo_id = $1 AND j.number = $2 ORDER BY a.job_id, a.number`, card.Repo, card.Number)
	for i, run := range runs {
		if run.Result != nil {
			runs[i].Usage = run.Result.Usage
		}
	}
	return runs, err
}
