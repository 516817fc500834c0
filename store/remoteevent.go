package store

import (
	"context"
	"fmt"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/federation"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

// CopyEvents appends a remote's events to the log and moves its position, or does neither.
func (s *Store) CopyEvents(ctx context.Context, lease due.Lease, name string, batch federation.Batch) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		current, err := t.changed(ctx, `UPDATE remotes SET event_position = $2 WHERE id = $1`, lease.ID, asJSON(&batch.Position))
		if err != nil || !current {
			return err
		}
		if batch.Gap {
			detail := name + ": its history no longer goes on from where it was left, so some of its events may be missing here"
			if err := t.record(ctx, board.Key{}, board.Event{Type: board.EventRemoteGap, Detail: detail}); err != nil {
				return err
			}
		}
		for _, change := range batch.Events {
			if err := t.copyEvent(ctx, change); err != nil {
				return err
			}
		}
		return nil
	})
}

// copyEvent passes over what a restored remote finds out for the second time: that a
// card exists, or has moved to the lane in which it was last seen. What came before a
// remote was removed does not count, since it may be another Drover's.
func (t *tx) copyEvent(ctx context.Context, change query.Change) error {
	if change.Type == board.EventCreated || change.Type == board.EventMoved {
		last, err := optional(ctx, t, itself[string], `
			SELECT detail FROM events WHERE repo_id = $1 AND number = $2 AND remote_repo = $3 AND type = $4
				AND seq > (SELECT coalesce(max(seq), 0) FROM events WHERE repo_id = 0 AND number = 0 AND type = $5 AND detail = $6)
			ORDER BY seq DESC LIMIT 1`,
			query.RemoteRepo, change.Key.Number, change.Repo, change.Type, board.EventRemoteRemoved, portfolio.RemoteOf(change.Repo))
		if err != nil || last != nil && *last == change.Detail {
			return err
		}
	}
	// Retention stops at the first event that is not old, so none may lie in the future.
	if change.At.After(t.now) {
		change.At = t.now
	}
	return t.appendRemoteEvent(ctx, change)
}

func (t *tx) appendRemoteEvent(ctx context.Context, change query.Change) error {
	seq, err := t.numberEvents(ctx, 1)
	if err != nil {
		return err
	}
	return t.exec(ctx, `
		INSERT INTO events (seq, repo_id, number, at, type, actor, detail, remote_repo, remote_title, remote_kind)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		seq, query.RemoteRepo, change.Key.Number, millis(change.At), storable(string(change.Type)), storable(string(change.By)),
		storable(change.Detail), change.Repo, storable(change.Title), storable(string(change.Kind)))
}

// remoteEventsWithin is a condition on the events e, with its arguments appended to args.
func remoteEventsWithin(scope access.Scope, args []any) (condition string, _ []any) {
	if scope.Unlimited() {
		return `e.remote_repo <> ''`, args
	}
	conditions := []string{`FALSE`}
	for _, entry := range scope.OnRemotes() {
		// With a slash after both, an account and a repository are each a prefix.
		args = append(args, entry+"/")
		conditions = append(conditions, fmt.Sprintf(`substr(lower(e.remote_repo) || '/', 1, %d) = $%d`, len(entry)+1, len(args)))
	}
	return strings.Join(conditions, " OR "), args
}
