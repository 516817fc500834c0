package store

import (
	"context"
	"maps"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

func installationColumns(i *board.Installation) []any { return []any{asJSON(i)} }

// Installations lists those that have not been removed.
func (s *Store) Installations(ctx context.Context) ([]board.Installation, error) {
	return all(ctx, s.reader, installationColumns, `SELECT doc FROM installations WHERE standing <> 'removed' ORDER BY id`)
}

// SaveInstallation records an installation and the repositories that it
// reaches, and marks due what has changed.
func (s *Store) SaveInstallation(ctx context.Context, lease due.Lease, installation board.Installation, repos []board.Repo) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		before, err := optional(ctx, t, installationColumns, `SELECT doc FROM installations WHERE id = $1`, installation.ID)
		if err != nil {
			return err
		}
		err = t.exec(ctx, `
			INSERT INTO installations (id, standing, doc) VALUES ($1, $2, $3)
			ON CONFLICT (id) DO UPDATE SET standing = excluded.standing, doc = excluded.doc`,
			installation.ID, installation.Standing, asJSON(&installation))
		if err != nil {
			return err
		}
		if err := t.startPolls(ctx, installation.ID); err != nil {
			return err
		}
		return t.saveRepos(ctx, installation, repos, before != nil && !maps.Equal(before.Permissions, installation.Permissions))
	})
}

// saveRepos leaves a repository that has not changed alone, unless the
// installation's permissions have.
func (t *tx) saveRepos(ctx context.Context, installation board.Installation, repos []board.Repo, regranted bool) error {
	known, err := all(ctx, t, repoColumns, `SELECT `+repoFields+` FROM repos r WHERE installation_id = $1 AND standing <> 'removed'`, installation.ID)
	if err != nil {
		return err
	}
	unlisted := map[forge.RepoID]board.Repo{}
	for _, repo := range known {
		unlisted[repo.ID] = repo
	}
	var changed []board.Repo
	for _, repo := range repos {
		was, wasKnown := unlisted[repo.ID]
		delete(unlisted, repo.ID)
		if wasKnown {
			repo.Since = was.Since
		}
		if !wasKnown || regranted || differs(was, repo) {
			changed = append(changed, repo)
		}
	}
	standing := board.Removed
	if installation.Standing == board.Suspended {
		standing = board.Suspended
	}
	for _, repo := range unlisted {
		if repo.Standing != standing {
			repo.Standing = standing
			changed = append(changed, repo)
		}
	}
	for _, repo := range changed {
		if err := t.saveRepo(ctx, repo); err != nil {
			return err
		}
	}
	return nil
}

func differs(a, b board.Repo) bool {
	return a.Name != b.Name || a.CloneURL != b.CloneURL || a.Standing != b.Standing || a.Policy.Defaults != b.Policy.Defaults
}

// saveRepo stores what an installation says of a repository, and has the rest
// read afresh.
func (t *tx) saveRepo(ctx context.Context, repo board.Repo) error {
	err := t.exec(ctx, `
		INSERT INTO repos (id, installation_id, name, clone_url, standing, since, policy_defaults)
		VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (id) DO UPDATE SET
			installation_id = excluded.installation_id, name = excluded.name, clone_url = excluded.clone_url,
			standing = excluded.standing, since = excluded.since, policy_defaults = excluded.policy_defaults,
			policy_read = FALSE`,
		repo.ID, repo.Installation, repo.Name, repo.CloneURL, repo.Standing, millis(repo.Since), repo.Policy.Defaults)
	if err != nil {
		return err
	}
	if err := t.markLinksInto(ctx, repo.ID); err != nil {
		return err
	}
	if repo.Standing == board.Active {
		return t.mark(ctx, due.Repository(repo.ID), first)
	}
	return t.markUnfinished(ctx, repo.ID)
}
