package store

import (
	"context"

	"github.com/drover/drover/app/board"
)

// Census counts what the whole store holds.
type Census struct {
	Cards   map[board.Lane]int
	Blocked int
	// Jobs counts the open ones.
	Jobs map[board.JobState]int
	// Due counts the subjects that wait for a pass, and Failing those whose last one failed.
	Due, Failing int
	Runners      int
}

// Census takes the counts.
func (s *Store) Census(ctx context.Context) (Census, error) {
	census, err := one(ctx, s.reader, func(c *Census) []any { return []any{&c.Blocked, &c.Due, &c.Failing, &c.Runners} }, `
		SELECT (SELECT count(*) FROM cards WHERE blocked <> ''),
			(SELECT count(*) FROM due WHERE due_at <= $1 AND lease_until <= $1),
			(SELECT count(*) FROM due WHERE failures > 0),
			(SELECT count(*) FROM (`+selectPresence+`) AS online)`, millis(s.now()))
	if err != nil {
		return Census{}, err
	}
	if census.Cards, err = tally[board.Lane](ctx, s.reader, `SELECT lane, count(*) FROM cards GROUP BY lane`); err != nil {
		return Census{}, err
	}
	census.Jobs, err = tally[board.JobState](ctx, s.reader, `
		SELECT state, count(*) FROM jobs WHERE state IN ('queued', 'running', 'lapsed', 'reported') GROUP BY state`)
	return census, err
}

func tally[K comparable](ctx context.Context, q querier, query string) (map[K]int, error) {
	type group struct {
		key   K
		count int
	}
	groups, err := all(ctx, q, func(g *group) []any { return []any{&g.key, &g.count} }, query)
	counts := map[K]int{}
	for _, g := range groups {
		counts[g.key] = g.count
	}
	return counts, err
}
