package store

import (
	"context"

	"github.com/drover/drover/app/query"
)

// Remotes lists the remotes by name, as they were last seen.
func (s *Store) Remotes(ctx context.Context) ([]query.Remote, error) {
	into := func(r *query.Remote) []any {
		return []any{&r.Name, &r.URL, &r.Up, timeColumn{&r.SeenAt}, &r.Problem, asJSON(&r.Snapshot)}
	}
	return all(ctx, s.reader, into, `SELECT name, url, seen_at <> 0 AND problem = '', seen_at, problem, snapshot FROM remotes ORDER BY name`)
}
