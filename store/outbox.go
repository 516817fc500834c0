package store

import (
	"context"
	"fmt"
	"reflect"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/query"
)

const (
	selectOutbox  = `SELECT id, repo, key, number, doc, state, made_at, checked, sent_at, outcome FROM outbox`
	outgoingByKey = selectOutbox + ` WHERE lower(repo) = lower($1) AND key = $2`
	outgoingByID  = selectOutbox + ` WHERE id = $1`
	// isUnsettled picks the messages that are still to be sent.
	isUnsettled = `state IN ('planned', 'pending')`
)

func outgoingColumns(o *commands.Outgoing) []any {
	return []any{&o.ID, &o.Repo, &o.Key, &o.Number, asJSON(&o.Message), &o.State, timeColumn{&o.MadeAt}, &o.Checked, timeColumn{&o.SentAt}, asJSON(&o.Outcome)}
}

func waitingFor(ctx context.Context, q querier, remote string) ([]commands.Outgoing, error) {
	return all(ctx, q, outgoingColumns, selectOutbox+` WHERE remote = $1 AND `+isUnsettled+` ORDER BY id`, remote)
}

// FindOutgoing gives nil when there is none.
func (s *Store) FindOutgoing(ctx context.Context, repo forge.RepoName, key string) (*commands.Outgoing, error) {
	return optional(ctx, s.reader, outgoingColumns, outgoingByKey, repo, key)
}

// Queued lists what waits to be sent, by remote and age.
func (s *Store) Queued(ctx context.Context) ([]query.Queued, error) {
	remotes, err := all(ctx, s.reader, endpointColumns, selectEndpoints+` ORDER BY name`)
	if err != nil {
		return nil, err
	}
	var queued []query.Queued
	for _, remote := range remotes {
		waiting, err := waitingFor(ctx, s.reader, remote.Name)
		if err != nil {
			return nil, err
		}
		for _, out := range waiting {
			queued = append(queued, out.Queued(remote.Outage))
		}
	}
	return queued, nil
}

// AddOutgoing stores a dispatch or a command for a remote.
func (s *Store) AddOutgoing(ctx context.Context, out commands.Outgoing, after []commands.LinkTarget) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.lockLinks(ctx); err != nil {
			return err
		}
		if _, err := one(ctx, t, itself[int], `SELECT 1 FROM remotes WHERE name = $1`, out.Remote()); err != nil {
			return fmt.Errorf("find the remote %s: %w", out.Remote(), err)
		}
		earlier, err := optional(ctx, t, outgoingColumns, outgoingByKey, out.Repo, out.Key)
		if err != nil {
			return err
		}
		if out.IsDispatch() {
			return t.addDispatch(ctx, out, earlier, after)
		}
		return t.addCommand(ctx, out, earlier)
	})
}

// sameMessage lets a retry come from another token, as after a rotation.
func sameMessage(a, b commands.Message) bool {
	a.By = b.By
	a.Shown = b.Shown
	return reflect.DeepEqual(a, b)
}

func (t *tx) addCommand(ctx context.Context, out commands.Outgoing, earlier *commands.Outgoing) error {
	if earlier != nil {
		if !sameMessage(earlier.Message, out.Message) {
			return commands.ErrKeyTaken
		}
		return nil
	}
	waiting, err := waitingFor(ctx, t, out.Remote())
	if err != nil {
		return err
	}
	for _, other := range waiting {
		if !out.Overtakes(other) {
			continue
		}
		if err := t.failOutgoing(ctx, other, fmt.Sprintf("It was never sent, since %s gave the command %s after it.", out.Message.By, out.Message.Verb)); err != nil {
			return err
		}
	}
	out.State = commands.Pending
	if _, err := t.insertOutgoing(ctx, out); err != nil {
		return err
	}
	return t.startOutgoing(ctx, out)
}

func (t *tx) addDispatch(ctx context.Context, out commands.Outgoing, earlier *commands.Outgoing, after []commands.LinkTarget) (err error) {
	switch {
	case earlier == nil:
		// A new dispatch is stored as withdrawn, so that startDispatch serves both it and one that is sent again.
		out.State = commands.Withdrawn
		out.ID, err = t.insertOutgoing(ctx, out)
	// What a remote has refused can be mended under its key. If an issue exists after all, the remote refuses again.
	case earlier.State != commands.Failed && !sameMessage(earlier.Message, out.Message):
		return commands.ErrNameTaken
	default:
		out.ID = earlier.ID
		out.State = earlier.State
	}
	if err != nil {
		return err
	}
	for _, blocker := range after {
		if err := t.addLink(ctx, out.Place(), blocker, out.Message.By); err != nil {
			return err
		}
	}
	if out.State != commands.Failed && out.State != commands.Withdrawn {
		return nil
	}
	return t.startDispatch(ctx, out)
}

func (t *tx) startDispatch(ctx context.Context, out commands.Outgoing) error {
	links, err := t.liveLinks(ctx, out.Place())
	if err != nil {
		return err
	}
	out.State = commands.Pending
	if links > 0 {
		out.State = commands.Planned
	}
	err = t.exec(ctx, `UPDATE outbox SET doc = $2, title = $3, made_at = $4, checked = FALSE, held = FALSE WHERE id = $1`,
		out.ID, asJSON(&out.Message), storable(out.Message.Work.Title), millis(t.now))
	if err != nil {
		return err
	}
	if err := t.setOutgoing(ctx, out); err != nil {
		return err
	}
	if err := t.recordOutgoing(ctx, out, board.EventDispatched, out.Message.Work.Title); err != nil {
		return err
	}
	if out.State == commands.Planned {
		if err := t.mark(ctx, due.Filing(out.Place()), prompt); err != nil {
			return err
		}
	}
	return t.startOutgoing(ctx, out)
}

// insertOutgoing takes its id from the filings' counter, since links name both by a negative id.
func (t *tx) insertOutgoing(ctx context.Context, out commands.Outgoing) (id int64, err error) {
	id, err = t.next(ctx, "filings", 1)
	if err != nil {
		return 0, err
	}
	return id, t.exec(ctx, `INSERT INTO outbox (id, remote, repo, key, number, doc, state, made_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		id, out.Remote(), out.Repo, out.Key, out.Number, asJSON(&out.Message), out.State, millis(t.now))
}

// startOutgoing has a stored message sent, if there is room for it.
func (t *tx) startOutgoing(ctx context.Context, out commands.Outgoing) error {
	waiting, err := one(ctx, t, itself[int], `SELECT count(*) FROM outbox WHERE remote = $1 AND `+isUnsettled, out.Remote())
	if err != nil {
		return err
	}
	if waiting > commands.MaxOutbox {
		return commands.ErrOutboxFull
	}
	return t.markRemote(ctx, out.Remote())
}
