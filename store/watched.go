package store

import (
	"context"
	"time"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/reconcile"
)

// pushDelay lets a burst of merges cost one look at the other pull requests.
const pushDelay = time.Second

// isWatched is true of the cards c with pull requests that are being built or reviewed, but for
// those whose block nothing on GitHub can lift unseen.
var isWatched = hasPull + ` AND c.lane IN ('in_progress', 'in_review') AND (c.blocked = '' OR ` + blockIsPolled + `)`

// WatchedCards lists an installation's, or with a repository that is not zero only its own.
func (s *Store) WatchedCards(ctx context.Context, installation forge.InstallationID, repo forge.RepoID) ([]reconcile.Watched, error) {
	into := func(w *reconcile.Watched) []any { return []any{&w.Key.Repo, &w.Key.Number, asJSON(&w.Seen)} }
	return all(ctx, s.reader, into, `
		SELECT c.repo_id, c.number, c.seen FROM repos r JOIN cards c ON c.repo_id = r.id
		WHERE r.installation_id = $1 AND $2 IN (CAST(0 AS BIGINT), r.id) AND r.standing = 'active'
			AND `+isWatched+`
		ORDER BY c.repo_id, c.number`, installation, repo)
}

// SaveSeen stores how a card's pass saw its pull request.
func (s *Store) SaveSeen(ctx context.Context, lease due.Lease, seen reconcile.Seen) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		return t.exec(ctx, `UPDATE cards SET seen = $3, ignores_base = $4 WHERE repo_id = $1 AND number = $2`,
			lease.ID, lease.Number, asJSON(&seen), seen.IgnoresBase)
	})
}

// followsBase leaves out the cards c that only wait for a person. A card whose
// pass is under way counts, because it may end that wait without seeing the push.
const followsBase = `(NOT c.ignores_base OR EXISTS (
	SELECT 1 FROM due d WHERE d.kind = 'card' AND d.id = c.repo_id AND d.number = c.number AND d.lease_token <> ''))`

// baseMoved marks the cards on which a push to their base bears. The rest are looked at together, for conflicts.
func (t *tx) baseMoved(ctx context.Context, repo forge.RepoID) error {
	err := t.markCards(ctx, unhurried, t.now, `(`+isWatched+` AND c.lane = 'in_review' AND `+followsBase+` AND NOT `+behindInLine+` OR `+blockFollowsBase+`)`, repo)
	if err != nil {
		return err
	}
	return t.markSelected(ctx, due.KindPush, unhurried, t.now.Add(pushDelay),
		`id, 0, installation_id FROM repos WHERE id = $1 AND EXISTS (SELECT 1 FROM cards WHERE repo_id = $1 AND lane = 'in_review' AND ignores_base)`, repo)
}

// startPolls makes an installation's pull requests due, unless they have their time already.
func (t *tx) startPolls(ctx context.Context, installation forge.InstallationID) error {
	return t.markSelected(ctx, due.KindPulls, unhurried, t.now,
		`id, 0, id FROM installations WHERE id = $1 AND standing = 'active' AND NOT EXISTS (SELECT 1 FROM due WHERE kind = 'pulls' AND id = $1)`, installation)
}
