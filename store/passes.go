package store

import (
	"context"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// Passes gives the latest of what the gate has passed on in a repository.
func (s *Store) Passes(ctx context.Context, repo forge.RepoID, limit int) ([]job.Fingerprint, error) {
	return all(ctx, s.reader, itself[job.Fingerprint],
		`SELECT passed FROM attempts WHERE repo_id = $1 AND passed <> '' ORDER BY claimed_at DESC LIMIT $2`, repo, limit)
}
