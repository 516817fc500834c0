package store

import (
	"context"
	"maps"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/project"
)

const (
	// isShown joins project_repos b with the repos r that its installation can read.
	isShown = `r.id = b.repo_id AND r.installation_id = b.installation_id AND r.standing IN ('active', 'archived')`
	// itemsOf gives the items i of an installation ($1) and a choice ($2).
	itemsOf = ` FROM project_repos b JOIN repos r ON ` + isShown + `
		JOIN project_items i ON i.repo_id = b.repo_id
		JOIN cards c ON c.repo_id = i.repo_id AND c.number = i.number
		WHERE b.installation_id = $1 AND b.choice = $2`
	selectItems = `SELECT r.name, c.doc, i.finished_at, i.generation, i.node_id, i.retired, i.trouble, i.refusals` + itemsOf
	isUnasked   = ` AND NOT EXISTS (SELECT 1 FROM requests q WHERE q.repo_id = i.repo_id AND q.number = i.number AND q.handled_at = 0)`
)

func itemColumns(i *project.Item) []any {
	return []any{&i.Repo, asJSON(&i.Card), timeColumn{&i.FinishedAt}, &i.Generation, &i.ID, &i.Retired, &i.WriteError, &i.Refusals}
}

// markItems marks the items that meet a condition, whose arguments start at $2.
func (t *tx) markItems(ctx context.Context, alsoSet, condition string, args ...any) error {
	return t.exec(ctx, `UPDATE project_items SET due_at = $1, generation = generation + 1`+alsoSet+` WHERE `+condition, append([]any{millis(t.now)}, args...)...)
}

// markItem marks a card's item when what it shows has changed, or a request that
// it was waiting for has been dealt with.
func (t *tx) markItem(ctx context.Context, was board.Card, decision board.Decision) error {
	card := decision.Card
	if len(decision.Handled) == 0 && maps.Equal(project.Show(was), project.Show(card)) {
		return nil
	}
	if err := t.markProjects(ctx, `repo_id = $1`, card.Repo); err != nil {
		return err
	}
	var finishedAt time.Time
	if card.Lane == board.Done || card.Lane == board.Cancelled {
		finishedAt = t.now
	}
	return t.exec(ctx, `
		INSERT INTO project_items (repo_id, number, due_at, finished_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (repo_id, number) DO UPDATE SET
			due_at = excluded.due_at, generation = project_items.generation + 1,
			finished_at = CASE WHEN $5 THEN project_items.finished_at ELSE excluded.finished_at END,
			retired = project_items.retired AND $5`,
		card.Repo, card.Number, millis(t.now), millis(finishedAt), was.Lane == card.Lane)
}

// DueItems gives the items of a Project that need a look, oldest first.
func (s *Store) DueItems(ctx context.Context, id forge.InstallationID, choice project.Choice, limit int) ([]project.Item, error) {
	return all(ctx, s.reader, itemColumns, selectItems+isUnasked+` AND i.due_at BETWEEN 1 AND $3 ORDER BY i.due_at, i.number LIMIT $4`, id, choice, millis(s.now()), limit)
}

// UnauditedItems gives the watched items of a Project that are longest unseen.
func (s *Store) UnauditedItems(ctx context.Context, id forge.InstallationID, choice project.Choice, limit int) ([]project.Item, error) {
	return all(ctx, s.reader, itemColumns, selectItems+isUnasked+` AND i.watched ORDER BY i.seen_at, i.number LIMIT $3`, id, choice, limit)
}

// RefusedItems gives the items of a Project whose last write GitHub refused.
func (s *Store) RefusedItems(ctx context.Context, id forge.InstallationID, choice project.Choice) ([]project.Item, error) {
	return all(ctx, s.reader, itemColumns, selectItems+` AND i.refusals > 0 ORDER BY i.repo_id, i.number`, id, choice)
}

// NextItemDue is when DueItems first gives any, or zero.
func (s *Store) NextItemDue(ctx context.Context, id forge.InstallationID, choice project.Choice) (time.Time, error) {
	return one(ctx, s.reader, func(at *time.Time) []any { return []any{timeColumn{at}} }, `SELECT min(i.due_at)`+itemsOf+isUnasked+` AND i.due_at > 0`, id, choice)
}

// SaveItems stores what came of a look at items. One that was marked since it
// was read stays due, and is not retired.
func (s *Store) SaveItems(ctx context.Context, lease due.Lease, items []project.Item) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		for _, item := range items {
			err := t.exec(ctx, `
				UPDATE project_items SET
					due_at = CASE WHEN generation = $3 THEN $4 ELSE due_at END,
					retired = CASE WHEN generation = $3 THEN $5 ELSE retired END,
					watched = $6, node_id = $7, seen_at = $8, trouble = $9, refusals = $10
				WHERE repo_id = $1 AND number = $2`,
				item.Card.Repo, item.Card.Number, item.Generation, millis(item.DueAt()), item.Retired,
				item.Watched(), item.ID, millis(t.now), storable(item.WriteError), item.Refusals)
			if err != nil {
				return err
			}
		}
		return nil
	})
}
