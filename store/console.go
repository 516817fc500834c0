package store

import (
	"context"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
)

// CountRows counts the cards that pass a filter, by lane.
func (s *Store) CountRows(ctx context.Context, filter query.RowFilter) (map[board.Lane]int, error) {
	conditions, args := rowConditions(filter)
	lanes, err := all(ctx, s.reader, func(c *query.Column) []any { return []any{&c.Lane, &c.Total} },
		`SELECT lane, count(*) FROM summaries WHERE `+conditions+` GROUP BY lane`, args...)
	totals := map[board.Lane]int{}
	for _, lane := range lanes {
		totals[lane.Lane] = lane.Total
	}
	return totals, err
}

// CountNeeds counts the cards that pass a filter and need a person, by their need.
func (s *Store) CountNeeds(ctx context.Context, filter query.RowFilter) (map[query.NeedGroup]int, error) {
	type count struct {
		need  query.NeedGroup
		total int
	}
	filter.NeedsPerson = true
	conditions, args := rowConditions(filter)
	counts, err := all(ctx, s.reader, func(c *count) []any { return []any{&c.need, &c.total} },
		`SELECT `+needOfRow+`, count(*) FROM summaries WHERE `+conditions+` GROUP BY 1`, args...)
	totals := map[query.NeedGroup]int{}
	for _, c := range counts {
		totals[c.need] = c.total
	}
	return totals, err
}

// TranscriptTail gives the number from which an attempt's entries keep within both limits.
func (s *Store) TranscriptTail(ctx context.Context, id job.Attempt, entries, bytes int) (from int, err error) {
	return one(ctx, s.reader, itself[int], `
		SELECT coalesce(min(number), 0) FROM (
			SELECT number, sum(size) OVER (ORDER BY number DESC) AS bytes FROM (
				SELECT number, size FROM transcripts WHERE job_id = $1 AND attempt = $2 ORDER BY number DESC LIMIT $3
			) AS latest
		) AS summed WHERE bytes <= $4`, id.Job, id.Number, entries, bytes)
}

// RunningJobs lists the jobs that runners hold, oldest first.
func (s *Store) RunningJobs(ctx context.Context) ([]health.Work, error) {
	return all(ctx, s.reader, func(w *health.Work) []any {
		return []any{&w.Runner, &w.Repo, &w.Number, &w.Title, &w.Kind, timeColumn{&w.Since}}
	}, `
		SELECT j.runner_id, r.name, j.number, coalesce(s.title, ''), j.kind, a.claimed_at FROM jobs j
		JOIN repos r ON r.id = j.repo_id
		JOIN attempts a ON a.job_id = j.id AND a.number = j.attempts
		LEFT JOIN summaries s ON s.repo_id = j.repo_id AND s.number = j.number
		WHERE j.state = 'running' ORDER BY j.id`)
}

// FailingPreflights lists those of every runner and repository.
func (s *Store) FailingPreflights(ctx context.Context) ([]health.Preflight, error) {
	rows, err := s.preflights(ctx, `TRUE ORDER BY r.name, p.runner_id`)
	var failing []health.Preflight
	for _, row := range rows {
		failing = append(failing, health.Preflight{RunnerID: row.runner, Repo: row.Repo, Failure: &row.Failure, Again: row.Again})
	}
	return failing, err
}

// Pauses says who has paused each repository by name, and under EveryRepo who has paused the service.
func (s *Store) Pauses(ctx context.Context) (map[forge.RepoID]forge.Login, error) {
	type pause struct {
		repo forge.RepoID
		by   forge.Login
	}
	rows, err := all(ctx, s.reader, func(p *pause) []any { return []any{&p.repo, &p.by} }, `SELECT repo_id, actor FROM pauses`)
	pauses := map[forge.RepoID]forge.Login{}
	for _, row := range rows {
		pauses[row.repo] = row.by
	}
	return pauses, err
}
