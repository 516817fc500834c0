package store

import (
	"context"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

// SetPaused holds or releases a repository's new jobs and merges. Zero stands for
// the whole service, and releasing that leaves those that were paused one by one as they are.
func (s *Store) SetPaused(ctx context.Context, repo forge.RepoID, paused bool, by forge.Login) error {
	event := board.EventResumed
	if paused {
		event = board.EventPaused
	}
	return s.write(ctx, func(t *tx) error {
		changed, err := t.switchPause(ctx, repo, paused, by)
		if err != nil || !changed {
			return err
		}
		if err := t.record(ctx, board.Key{Repo: repo}, board.Event{Type: event, By: by}); err != nil {
			return err
		}
		if err := t.markQueues(ctx, `CAST($1 AS BIGINT) IN (0, id) AND id IN (SELECT repo_id FROM jobs WHERE `+isWaiting+`)`, repo); err != nil {
			return err
		}
		if err := t.markKnownTriggers(ctx, repo); err != nil {
			return err
		}
		if err := t.markOpenThreads(ctx, repo); err != nil {
			return err
		}
		return t.markSelected(ctx, due.KindCard, unhurried, t.now, `
			c.repo_id, c.number, r.installation_id FROM cards c JOIN repos r ON r.id = c.repo_id
			WHERE CAST($1 AS BIGINT) IN (0, r.id) AND c.lane = 'in_review'`, repo)
	})
}

func (t *tx) switchPause(ctx context.Context, repo forge.RepoID, paused bool, by forge.Login) (changed bool, err error) {
	if paused {
		return t.changed(ctx, `INSERT INTO pauses (repo_id, actor) VALUES ($1, $2) ON CONFLICT DO NOTHING`, repo, storable(string(by)))
	}
	return t.changed(ctx, `DELETE FROM pauses WHERE repo_id = $1`, repo)
}
