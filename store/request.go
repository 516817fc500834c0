package store

import (
	"context"
	"maps"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/due"
)

// AddRequest stores a request for a card and marks that due. A second with the
// same key does nothing.
func (s *Store) AddRequest(ctx context.Context, card board.Key, request board.Request) error {
	return s.write(ctx, func(t *tx) error { return t.addRequest(ctx, card, request) })
}

func (t *tx) addRequest(ctx context.Context, card board.Key, request board.Request) error {
	added, err := t.changed(ctx, `INSERT INTO requests (repo_id, number, key, made_at, doc) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
		card.Repo, card.Number, request.Key, millis(t.now), asJSON(&request))
	if err != nil || !added {
		return err
	}
	if request.IsForThread() {
		return t.mark(ctx, due.Thread(card), prompt)
	}
	if request.MakesCard() {
		return t.mark(ctx, due.Card(card), prompt)
	}
	return t.markCards(ctx, prompt, t.now, `c.number = $2`, card.Repo, card.Number)
}

// nudge makes other issues due, whether or not they are cards yet.
func (t *tx) nudge(ctx context.Context, nudges []board.Nudge) error {
	for _, nudge := range nudges {
		if nudge.Request.Key != "" {
			if err := t.addRequest(ctx, nudge.Card, nudge.Request); err != nil {
				return err
			}
		}
		if err := t.mark(ctx, due.Card(nudge.Card), prompt); err != nil {
			return err
		}
	}
	return nil
}

// openRequests gives a thread its one-off commands, and a card all else.
func (s *Store) openRequests(ctx context.Context, subject due.Subject) ([]board.Request, error) {
	requests, err := all(ctx, s.reader, func(r *board.Request) []any { return []any{asJSON(r)} },
		`SELECT doc FROM requests WHERE repo_id = $1 AND number = $2 AND handled_at = 0 ORDER BY made_at, key`, subject.ID, subject.Number)
	isForThread := subject.Kind == due.KindThread
	return slices.DeleteFunc(requests, func(r board.Request) bool { return r.IsForThread() != isForThread }), err
}

func (t *tx) closeRequests(ctx context.Context, card board.Key, handled []board.RequestKey, answers map[board.RequestKey]string) error {
	for _, key := range handled {
		err := t.exec(ctx, `UPDATE requests SET handled_at = $4, answer = $5 WHERE repo_id = $1 AND number = $2 AND key = $3`,
			card.Repo, card.Number, key, millis(t.now), storable(answers[key]))
		if err != nil {
			return err
		}
	}
	return nil
}

// DeclineRequests closes requests for an issue that is no card.
func (s *Store) DeclineRequests(ctx context.Context, lease due.Lease, answers map[board.RequestKey]string) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		return t.closeRequests(ctx, lease.Key(), slices.Collect(maps.Keys(answers)), answers)
	})
}

// StoredRequest gives a request, and what a pass has made of it.
func (s *Store) StoredRequest(ctx context.Context, card board.Key, key board.RequestKey) (commands.StoredRequest, error) {
	var work activity
	into := func(r *commands.StoredRequest) []any {
		return []any{asJSON(&r.Request), &r.Handled, &r.Answer, timeColumn{&work.dueAt}, timeColumn{&work.leaseUntil}}
	}
	stored, err := one(ctx, s.reader, into, `
		SELECT r.doc, r.handled_at <> 0, r.answer, d.due_at, d.lease_until
		FROM requests r LEFT JOIN due d ON d.kind = 'card' AND d.id = r.repo_id AND d.number = r.number
		WHERE r.repo_id = $1 AND r.number = $2 AND r.key = $3`, card.Repo, card.Number, key)
	stored.Moving = work.goesOn(s.now())
	return stored, err
}
