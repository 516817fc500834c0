package store

import (
	"context"
	"fmt"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/query"
)

// changeOutgoing runs a change on a message as it is now, under the lock that every change to one takes.
// It passes over one that has been forgotten with its remote.
func (t *tx) changeOutgoing(ctx context.Context, id int64, change func(commands.Outgoing) error) error {
	if err := t.lockLinks(ctx); err != nil {
		return err
	}
	out, err := optional(ctx, t, outgoingColumns, outgoingByID, id)
	if err != nil || out == nil {
		return err
	}
	return change(*out)
}

// isSatisfied is portfolio.Judge's Satisfied for an edge.
const isSatisfied = `(on_lane = 'done' OR seen = 'done' AND on_lane IN ('', 'cancelled'))`

// ReleaseDispatch has a planned dispatch sent, if all that it waits for is done.
func (s *Store) ReleaseDispatch(ctx context.Context, lease due.Lease) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		return t.changeOutgoing(ctx, int64(-lease.Number), func(out commands.Outgoing) error {
			unmet, err := one(ctx, t, itself[int], `
				SELECT count(*) FROM edges WHERE repo_id = 0 AND number = $1 AND NOT removed AND NOT `+isSatisfied, lease.Number)
			if err != nil || unmet > 0 || out.State != commands.Planned {
				return err
			}
			out.State = commands.Pending
			if err := t.setOutgoing(ctx, out); err != nil {
				return err
			}
			return t.markRemote(ctx, out.Remote())
		})
	})
}

// WithdrawDispatch stops a dispatch from being sent.
func (s *Store) WithdrawDispatch(ctx context.Context, place board.Key, by forge.Login) error {
	return s.write(ctx, func(t *tx) error {
		return t.changeOutgoing(ctx, int64(-place.Number), func(out commands.Outgoing) error {
			if out.State != commands.Planned && out.State != commands.Pending {
				return nil
			}
			out.State = commands.Withdrawn
			out.Message.By = by
			if err := t.setOutgoing(ctx, out); err != nil {
				return err
			}
			return t.recordOutgoing(ctx, out, board.EventWithdrawn, out.Message.Work.Title)
		})
	})
}

// holdDispatch has a dispatch wait for a link that it has just been given. The
// remote knows nothing of the link, so it is too late for one that has been sent.
func (t *tx) holdDispatch(ctx context.Context, place board.Key) error {
	return t.changeOutgoing(ctx, int64(-place.Number), func(out commands.Outgoing) error {
		switch {
		case out.State != commands.Pending && out.State != commands.Delivered:
			return nil
		case out.Sent():
			return query.Conflict.Errorf("%s has been sent already, so only %s can have it wait; make the link there", out.Card().Name(), out.Remote())
		}
		out.State = commands.Planned
		return t.setOutgoing(ctx, out)
	})
}

// withdrawUnlinkedDispatch keeps the removal of a planned dispatch's last link from sending it.
func (t *tx) withdrawUnlinkedDispatch(ctx context.Context, place board.Key) error {
	return t.changeOutgoing(ctx, int64(-place.Number), func(out commands.Outgoing) error {
		links, err := t.liveLinks(ctx, place)
		if err != nil || links > 0 || out.State != commands.Planned {
			return err
		}
		out.State = commands.Withdrawn
		return t.setOutgoing(ctx, out)
	})
}

// isStill reports whether a stored message still waits as the one that a pass has loaded.
func isStill(stored, loaded commands.Outgoing) bool {
	return (stored.State == commands.Planned || stored.State == commands.Pending) && sameMessage(stored.Message, loaded.Message)
}

// SendOutgoing commits the intent to send a message now, unless it has been withdrawn or overtaken.
func (s *Store) SendOutgoing(ctx context.Context, lease due.Lease, out commands.Outgoing) (wanted bool, err error) {
	err = s.writeUnder(ctx, lease, func(t *tx) error {
		return t.changeOutgoing(ctx, out.ID, func(stored commands.Outgoing) error {
			current, err := t.isCurrent(ctx, lease)
			wanted = current && stored.State == commands.Pending && isStill(stored, out)
			if err != nil || !wanted || stored.Sent() {
				return err
			}
			return t.exec(ctx, `UPDATE outbox SET sent_at = $2 WHERE id = $1`, out.ID, millis(t.now))
		})
	})
	return wanted, err
}

// SettleOutgoing stores what has come of a message.
func (s *Store) SettleOutgoing(ctx context.Context, lease due.Lease, out commands.Outgoing) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		return t.changeOutgoing(ctx, out.ID, func(stored commands.Outgoing) error {
			// The remote has it, so it counts as delivered even if it was withdrawn on its way.
			if out.State == commands.Delivered {
				return t.setOutgoing(ctx, out)
			}
			current, err := t.isCurrent(ctx, lease)
			switch {
			case err != nil || !current || !isStill(stored, out):
				return err
			case out.State == commands.Failed:
				return t.failOutgoing(ctx, stored, out.Outcome.Problem)
			}
			return t.exec(ctx, `UPDATE outbox SET checked = TRUE WHERE id = $1`, out.ID)
		})
	})
}

func (t *tx) failOutgoing(ctx context.Context, out commands.Outgoing, problem string) error {
	out.State = commands.Failed
	out.Outcome = commands.Outcome{Problem: problem}
	if err := t.setOutgoing(ctx, out); err != nil {
		return err
	}
	if out.IsDispatch() {
		return t.recordOutgoing(ctx, out, board.EventBlocked, problem)
	}
	return t.recordOutgoing(ctx, out, board.EventRefused, problem)
}

// setOutgoing stores a message's state, and brings the links to and from a dispatch into line with it.
func (t *tx) setOutgoing(ctx context.Context, out commands.Outgoing) error {
	err := t.exec(ctx, `UPDATE outbox SET state = $2, number = $3, outcome = $4 WHERE id = $1`, out.ID, out.State, out.Number, asJSON(&out.Outcome))
	if err != nil || !out.IsDispatch() {
		return err
	}
	place := out.Place().Number
	isOver := out.State != commands.Planned && out.State != commands.Pending
	if err := t.shelveLinks(ctx, out.Place(), isOver); err != nil {
		return err
	}
	var seen board.BlockerState
	if isOver && out.State != commands.Delivered {
		seen = board.BlockerDropped
	}
	if err := t.resight(ctx, seen, `on_repo_id = 0 AND on_number = $2`, place); err != nil || out.State != commands.Delivered {
		return err
	}
	for _, statement := range []string{
		// A link may have been made to the number already, by someone who saw the issue.
		`DELETE FROM edges WHERE on_repo_id = 0 AND on_number = $2 AND on_name = $3 AND (repo_id, number) IN (
			SELECT repo_id, number FROM edges WHERE on_repo_id = 0 AND on_number = $1)`,
		`UPDATE edges SET on_number = $2 WHERE on_repo_id = 0 AND on_number = $1 AND on_name = $3`,
	} {
		if err := t.exec(ctx, statement, place, out.Number, out.Repo); err != nil {
			return err
		}
	}
	return nil
}

// tellHeld records, once for each, that messages wait for a remote that is down.
func (t *tx) tellHeld(ctx context.Context, remote string, outage query.Outage) error {
	held, err := all(ctx, t, outgoingColumns, selectOutbox+` WHERE remote = $1 AND state = 'pending' AND NOT held ORDER BY id`, remote)
	if err != nil {
		return err
	}
	for _, out := range held {
		if err := t.exec(ctx, `UPDATE outbox SET held = TRUE WHERE id = $1`, out.ID); err != nil {
			return err
		}
		if err := t.recordOutgoing(ctx, out, board.EventWaiting, out.Queued(outage).Waiting); err != nil {
			return err
		}
	}
	return nil
}

// recordOutgoing puts an event of this service's own among those of the remote's board.
func (t *tx) recordOutgoing(ctx context.Context, out commands.Outgoing, what board.EventType, detail string) error {
	change := query.Change{Key: board.Key{Repo: query.RemoteRepo, Number: out.Number}, Repo: out.Repo}
	subject := string(out.Message.Verb)
	if out.IsDispatch() {
		subject = string(out.Card().Name())
		change.Title = out.Message.Work.Title
	}
	change.Event = board.Event{Type: what, At: t.now, By: out.Message.By, Detail: fmt.Sprintf("%s: %s", subject, detail)}
	return t.appendRemoteEvent(ctx, change)
}
