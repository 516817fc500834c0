package store

import (
	"context"
	"errors"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/app/rule"
)

const selectCard = `SELECT doc FROM cards WHERE repo_id = $1 AND number = $2`

func cardColumns(c *board.Card) []any { return []any{asJSON(c)} }

func (s *Store) card(ctx context.Context, key board.Key) (board.Card, error) {
	return one(ctx, s.reader, cardColumns, selectCard, key.Repo, key.Number)
}

// cardOrPull prefers the card with that number to one whose pull request has it.
func (s *Store) cardOrPull(ctx context.Context, repo forge.RepoID, number int) (board.Card, error) {
	card, err := s.card(ctx, board.Key{Repo: repo, Number: number})
	if !errors.Is(err, ErrNotFound) {
		return card, err
	}
	return one(ctx, s.reader, cardColumns, `SELECT doc FROM cards WHERE repo_id = $1 AND pull = $2 AND pull <> 0 ORDER BY number LIMIT 1`, repo, number)
}

// FindCard looks a card up as people name it: by its own number, or by its pull request's.
func (s *Store) FindCard(ctx context.Context, name forge.RepoName, number int) (repo board.Repo, card board.Card, err error) {
	if repo, err = s.FindRepo(ctx, name); err == nil {
		card, err = s.cardOrPull(ctx, repo.ID, number)
	}
	if errors.Is(err, ErrNotFound) {
		err = query.ErrNoCard
	}
	return repo, card, err
}

// LoadCard gives what a pass over a card starts from.
func (s *Store) LoadCard(ctx context.Context, key board.Key) (stored reconcile.Stored, err error) {
	if stored.Repo, err = one(ctx, s.reader, repoColumns, repoByID, key.Repo); err != nil {
		return stored, err
	}
	if stored.Card, err = s.card(ctx, key); errors.Is(err, ErrNotFound) {
		stored.Card.Key = key
	} else if err != nil {
		return stored, err
	}
	stored.Job, err = optional(ctx, s.reader, jobColumns, selectJobs+` WHERE j.repo_id = $1 AND j.number = $2 AND j.`+isOpen, key.Repo, key.Number)
	if open := stored.Job; err == nil && open != nil && open.Attempts > 0 {
		err = addUnreported(ctx, s.reader, open)
	}
	if err != nil {
		return stored, err
	}
	if open := stored.Job; open != nil && open.State == board.Running {
		if open.Activity, err = s.activity(ctx, *open); err != nil {
			return stored, err
		}
	}
	stored.Requests, err = s.openRequests(ctx, due.Card(key))
	if err != nil {
		return stored, err
	}
	stored.RedBases, err = s.RedBases(ctx, key.Repo)
	return stored, err
}

// CommitCard stores a decision: the card, its events and its jobs. It marks due
// what the change bears on.
func (s *Store) CommitCard(ctx context.Context, lease due.Lease, decision board.Decision) error {
	card := decision.Card
	return s.write(ctx, func(t *tx) error {
		if err := t.lockLine(ctx, card); err != nil {
			return err
		}
		if err := t.lockLease(ctx, lease); err != nil {
			return err
		}
		was, err := one(ctx, t, cardColumns, selectCard, card.Repo, card.Number)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		for _, step := range []func() error{
			func() error { return t.addChores(ctx, card.Repo, decision.Chores) },
			func() error { return t.saveCard(ctx, card) },
			func() error { return t.moveCar(ctx, was.Car, decision) },
			func() error { return t.saveWaits(ctx, was, card) },
			func() error { return t.summarise(ctx, was, card) },
			func() error { return t.commitJobs(ctx, decision) },
			func() error { return t.closeRequests(ctx, card.Key, decision.Handled, decision.Answers) },
			func() error { return t.nudge(ctx, decision.Nudges) },
			// Late, because it holds every other card's commit up.
			func() error { return t.appendEvents(ctx, card.Key, decision.Events) },
			func() error { return t.spreadChange(ctx, was, card) },
			func() error { return t.markOwnPull(ctx, was, card) },
			func() error { return t.markItem(ctx, was, decision) },
		} {
			if err := step(); err != nil {
				return err
			}
		}
		return nil
	})
}

func blockClass(card board.Card) rule.BlockClass {
	if block := card.Shown().Block; block != nil {
		return block.Class
	}
	return ""
}

func (t *tx) saveCard(ctx context.Context, card board.Card) error {
	return t.exec(ctx, `
		INSERT INTO cards (repo_id, number, kind, lane, blocked, pull, head, updated_at, doc)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (repo_id, number) DO UPDATE SET
			kind = excluded.kind, lane = excluded.lane, blocked = excluded.blocked, pull = excluded.pull, head = excluded.head,
			updated_at = excluded.updated_at, doc = excluded.doc`,
		card.Repo, card.Number, card.Kind, card.Lane, blockClass(card), card.Pull, card.Evidence.Head, millis(t.now), asJSON(&card))
}

// spreadChange marks the subjects that depend on what has changed about a card.
func (t *tx) spreadChange(ctx context.Context, was, card board.Card) error {
	if was.Lane == card.Lane && blockClass(was) == blockClass(card) && was.Foundation == card.Foundation &&
		was.Progress == card.Progress && was.Stack.Tip == card.Stack.Tip && slices.Equal(was.WaitsFor, card.WaitsFor) {
		return nil
	}
	if err := t.markQueues(ctx, `id = $1 AND EXISTS (SELECT 1 FROM jobs WHERE repo_id = $1 AND `+isWaiting+`)`, card.Repo); err != nil {
		return err
	}
	if was.Lane != card.Lane && (was.Lane.Finished() || card.Lane.Finished()) {
		if err := t.markLinked(ctx, card.Key); err != nil {
			return err
		}
	}
	if card.Trigger.Base != "" {
		if err := t.mark(ctx, due.Bases(card.Repo), prompt); err != nil {
			return err
		}
	}
	return t.markDependents(ctx, card.Key)
}
