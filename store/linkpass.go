package store

import (
	"cmp"
	"context"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

// SaveLink stores what was seen of a link, and marks its dependent due.
func (s *Store) SaveLink(ctx context.Context, lease due.Lease, link board.Link) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		if err := t.exec(ctx, `UPDATE edges SET seen = $6, public = $7, native = $8 WHERE `+isLink, linkArgs(link, link.Seen, link.Public, link.Native)...); err != nil {
			return err
		}
		return t.markDependent(ctx, link.From)
	})
}

// DropLink deletes a link that GitHub no longer has, unless it has been made afresh.
func (s *Store) DropLink(ctx context.Context, lease due.Lease, link board.Link) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		dropped, err := t.changed(ctx, `DELETE FROM edges WHERE (removed OR native) AND `+isLink, linkArgs(link)...)
		if err != nil || !dropped || link.Removed {
			return cmp.Or(err, t.markDependent(ctx, link.From))
		}
		to, err := t.nameOf(ctx, link.On)
		if err != nil {
			return err
		}
		return t.linkChanged(ctx, link.From, board.Event{Type: board.EventUnlinked}, to+", on GitHub")
	})
}

// ShelveLinks takes the links of an issue that is no card out of plans, or puts them back.
func (s *Store) ShelveLinks(ctx context.Context, lease due.Lease, shelved bool) error {
	return s.writeUnder(ctx, lease, func(t *tx) error { return t.shelveLinks(ctx, lease.Key(), shelved) })
}

func (t *tx) shelveLinks(ctx context.Context, from board.Key, shelved bool) error {
	// Zero means that a link has not ended, so 1 stands for one that ended long ago.
	return t.exec(ctx, `UPDATE edges SET ended_at = CASE WHEN $3 THEN 1 ELSE 0 END WHERE repo_id = $1 AND number = $2`, from.Repo, from.Number, shelved)
}

// markLinked marks what follows the links to an issue and from it.
func (t *tx) markLinked(ctx context.Context, issue board.Key) error {
	const dependents = `repo_id, number, installation_id FROM (
		SELECT DISTINCT e.repo_id, e.number, coalesce(r.installation_id, 0) AS installation_id FROM edges e LEFT JOIN repos r ON r.id = e.repo_id
		WHERE e.origin = 'link' AND (e.on_repo_id = $1 AND e.on_number = $2 AND e.ended_at = 0 OR e.repo_id = $1 AND e.number = $2)
	) AS dependents WHERE `
	if err := t.markSelected(ctx, due.KindLinks, prompt, t.now, dependents+`TRUE`, issue.Repo, issue.Number); err != nil {
		return err
	}
	return t.markSelected(ctx, due.KindFiling, prompt, t.now, dependents+`number < 0`, issue.Repo, issue.Number)
}

// markLinksInto marks what waits for a repository that has come into reach, or gone out of it.
func (t *tx) markLinksInto(ctx context.Context, repo forge.RepoID) error {
	return t.markSelected(ctx, due.KindLinks, unhurried, t.now, `
		e.repo_id, e.number, coalesce(r.installation_id, 0) FROM edges e LEFT JOIN repos r ON r.id = e.repo_id
		WHERE e.origin = 'link' AND e.on_repo_id = $1 AND e.ended_at = 0 GROUP BY e.repo_id, e.number, r.installation_id`, repo)
}
