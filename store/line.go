package store

import (
	"context"
	"reflect"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/app/train"
)

// placeDelay lets several merges cost a card further back one read, to say its new place.
const placeDelay = 30 * time.Second

// behindInLine is true of a card c that is not the first of its line. A move of the
// base is no news to it: the first card finds out what that means, and its commit marks the others.
const behindInLine = `EXISTS (
	SELECT 1 FROM cars own JOIN cars ahead ON ahead.repo_id = own.repo_id AND ahead.base = own.base AND ahead.ticket < own.ticket
	WHERE own.repo_id = c.repo_id AND own.number = c.number AND NOT own.merged AND NOT ahead.merged)`

// Lines gives the line of each base of a card's repository, without the card's own car.
func (s *Store) Lines(ctx context.Context, key board.Key) (map[string]train.Line, error) {
	return linesAround(ctx, s.reader, key)
}

func linesAround(ctx context.Context, q querier, key board.Key) (map[string]train.Line, error) {
	cars, err := all(ctx, q, func(car *train.Car) []any { return []any{asJSON(car)} },
		`SELECT doc FROM cars WHERE repo_id = $1 AND number <> $2 ORDER BY ticket`, key.Repo, key.Number)
	lines := map[string]train.Line{}
	for _, car := range cars {
		line := lines[car.Base]
		if car.InLine() {
			line.Cars = append(line.Cars, car)
		} else {
			line.Merged = car
		}
		lines[car.Base] = line
	}
	return lines, err
}

// lockLine takes the repository's lock for a card that has a car, or gets one. It comes
// before the lease's, because cars mark each other and would otherwise deadlock.
func (t *tx) lockLine(ctx context.Context, card board.Card) error {
	_, err := optional(ctx, t, itself[int], `
		SELECT 1 FROM repos WHERE id = $1 AND ($3 OR EXISTS (SELECT 1 FROM cars WHERE repo_id = $1 AND number = $2))`+t.forUpdate,
		card.Repo, card.Number, card.Car.InLine())
	return err
}

// moveCar stores a change to a card's car, and marks the cards whose turn that alters.
func (t *tx) moveCar(ctx context.Context, was *train.Car, decision board.Decision) error {
	key := decision.Card.Key
	car := decision.Card.Car
	if reflect.DeepEqual(was, car) {
		return nil
	}
	lines, err := linesAround(ctx, t, key)
	if err != nil {
		return err
	}
	// Nothing has marked a card that was in no line, so it must have decided on the line as it is.
	stays := was != nil && car != nil && was.Base == car.Base
	joins := car.InLine() && (!stays || was.Ticket != car.Ticket || was.Head != car.Head)
	if joins && !reflect.DeepEqual(lines[car.Base], decision.Line) {
		return reconcile.ErrLineMoved
	}
	if err := t.saveCar(ctx, key, car); err != nil {
		return err
	}
	if stays {
		return t.markTurns(ctx, key.Repo, car.Base, lines[car.Base].With(was), lines[car.Base].With(car))
	}
	if was != nil {
		return t.markTurns(ctx, key.Repo, was.Base, lines[was.Base].With(was), lines[was.Base])
	}
	return nil
}

// saveCar keeps only the last merged car of a line.
func (t *tx) saveCar(ctx context.Context, key board.Key, car *train.Car) error {
	if err := t.exec(ctx, `DELETE FROM cars WHERE repo_id = $1 AND number = $2`, key.Repo, key.Number); err != nil || car == nil {
		return err
	}
	merged := !car.InLine()
	if merged {
		if err := t.exec(ctx, `DELETE FROM cars WHERE repo_id = $1 AND base = $2 AND merged`, key.Repo, car.Base); err != nil {
			return err
		}
	}
	return t.exec(ctx, `INSERT INTO cars (repo_id, number, base, ticket, merged, doc) VALUES ($1, $2, $3, $4, $5, $6)`,
		key.Repo, key.Number, car.Base, car.Ticket, merged, asJSON(car))
}

func (t *tx) markTurns(ctx context.Context, repo forge.RepoID, base string, before, after train.Line) error {
	const hasTicket = `c.number IN (SELECT number FROM cars WHERE repo_id = $1 AND base = $2 AND ticket = $3)`
	urgent, others := train.Affected(before, after)
	for _, ticket := range urgent {
		if err := t.markCards(ctx, first, t.now, hasTicket, repo, base, ticket); err != nil {
			return err
		}
	}
	for _, ticket := range others {
		if err := t.markCards(ctx, unhurried, t.now.Add(placeDelay), hasTicket, repo, base, ticket); err != nil {
			return err
		}
	}
	return nil
}
