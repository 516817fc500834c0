package store

import (
	"context"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/reconcile"
)

const repoFields = `r.id, r.installation_id, r.name, r.clone_url, r.standing, r.since, r.policy_defaults, r.policy_own, r.valid_policy,
	EXISTS (SELECT 1 FROM pauses p WHERE p.repo_id IN (0, r.id)),
	coalesce((SELECT p.actor FROM pauses p WHERE p.repo_id IN (0, r.id) ORDER BY p.repo_id LIMIT 1), ''),
	EXISTS (SELECT 1 FROM pauses p WHERE p.repo_id = 0)`

func repoColumns(r *board.Repo) []any {
	return []any{
		&r.ID, &r.Installation, &r.Name, &r.CloneURL, &r.Standing, timeColumn{&r.Since}, &r.Policy.Defaults, &r.Policy.Own, asJSON(&r.ValidPolicy),
		&r.Paused, &r.Pause.By, &r.Pause.OfService,
	}
}

const repoByID = `SELECT ` + repoFields + ` FROM repos r WHERE id = $1`

// FindRepo looks a repository up by name, in any letter case. A name that has
// passed to another repository finds the present holder.
func (s *Store) FindRepo(ctx context.Context, name forge.RepoName) (board.Repo, error) {
	return one(ctx, s.reader, repoColumns, `
		SELECT `+repoFields+` FROM repos r WHERE lower(name) = lower($1)
		ORDER BY standing = 'removed', since DESC LIMIT 1`, storable(string(name)))
}

// LoadRepository gives what a pass over a repository starts from.
func (s *Store) LoadRepository(ctx context.Context, id forge.RepoID) (reconcile.Tracked, error) {
	into := func(r *reconcile.Tracked) []any {
		return append(repoColumns(&r.Repo), &r.PolicyRead, asJSON(&r.Cursor))
	}
	return one(ctx, s.reader, into, `SELECT `+repoFields+`, policy_read, changes_cursor FROM repos r WHERE id = $1`, id)
}

// SavePolicy stores a repository's policy and marks due what it bears on.
func (s *Store) SavePolicy(ctx context.Context, lease due.Lease, repo reconcile.Tracked, watch reconcile.Watch) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		// If the defaults have changed meanwhile, the next pass must read again.
		err := t.exec(ctx, `
			UPDATE repos SET policy_own = $2, valid_policy = $3, watch = $4, policy_read = (policy_defaults = $5)
			WHERE id = $1`, repo.ID, repo.Policy.Own, asJSON(&repo.ValidPolicy), asJSON(&watch), repo.Policy.Defaults)
		if err != nil {
			return err
		}
		if err := t.saveCursor(ctx, repo.ID, repo.Cursor); err != nil {
			return err
		}
		if err := t.mark(ctx, due.Labels(repo.ID), unhurried); err != nil {
			return err
		}
		if err := t.markTriggers(ctx, repo.ID, watch); err != nil {
			return err
		}
		if err := t.markUnfinished(ctx, repo.ID); err != nil {
			return err
		}
		return t.chooseProject(ctx, repo.Repo)
	})
}

// SaveCursor stores how far a repository's changes have been read.
func (s *Store) SaveCursor(ctx context.Context, lease due.Lease, cursor reconcile.Cursor) error {
	return s.writeUnder(ctx, lease, func(t *tx) error { return t.saveCursor(ctx, lease.Repo(), cursor) })
}

func (t *tx) saveCursor(ctx context.Context, id forge.RepoID, cursor reconcile.Cursor) error {
	return t.exec(ctx, `UPDATE repos SET changes_cursor = $2 WHERE id = $1`, id, asJSON(&cursor))
}

// Repos lists every repository that the App is or was installed on, by name.
func (s *Store) Repos(ctx context.Context) ([]board.Repo, error) {
	return all(ctx, s.reader, repoColumns, `SELECT `+repoFields+` FROM repos r ORDER BY lower(name), id`)
}
