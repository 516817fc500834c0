package store

import (
	"context"

	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/due"
)

func rosterColumns(r *accounts.Roster) []any { return []any{asJSON(r)} }

// Roster gives the accounts that are served, and those that wait.
func (s *Store) Roster(ctx context.Context) (accounts.Roster, error) {
	return one(ctx, s.reader, rosterColumns, `SELECT doc FROM roster`)
}

// AccountList is the part of the roster that says who is served.
func (s *Store) AccountList(ctx context.Context) (accounts.List, error) {
	return one(ctx, s.reader, func(l *accounts.List) []any { return []any{asJSON(l)} }, `SELECT doc FROM roster`)
}

// NoteAccounts records what a pass has learnt.
func (s *Store) NoteAccounts(ctx context.Context, note func(*accounts.Roster)) error {
	return s.write(ctx, func(t *tx) error {
		return t.changeRoster(ctx, func(roster *accounts.Roster) error {
			note(roster)
			return nil
		})
	})
}

// DecideAccounts records the operator's decision, and marks due the pass that carries it out.
func (s *Store) DecideAccounts(ctx context.Context, decide func(*accounts.Roster) error) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.changeRoster(ctx, decide); err != nil {
			return err
		}
		return t.mark(ctx, due.App(), first)
	})
}

func (t *tx) changeRoster(ctx context.Context, change func(*accounts.Roster) error) error {
	// The update locks the row, in both databases.
	roster, err := one(ctx, t, rosterColumns, `UPDATE roster SET doc = doc RETURNING doc`)
	if err != nil {
		return err
	}
	if err := change(&roster); err != nil {
		return err
	}
	return t.exec(ctx, `UPDATE roster SET doc = $1`, asJSON(&roster))
}
