package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"reflect"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/query"
)

const (
	selectFilings = `SELECT repo_id, -id, key, doc, state, number, problem, nonce, sent_at FROM filings`
	filingByName  = selectFilings + ` WHERE repo_id = $1 AND key = $2`
)

func filingColumns(f *board.Filing) []any {
	return []any{&f.Place.Repo, &f.Place.Number, &f.Name, asJSON(&f.Issue), &f.State, &f.Number, &f.Problem, &f.Nonce, timeColumn{&f.SentAt}}
}

// FindBoard is FindRepo for a repository that the App is still on.
func (s *Store) FindBoard(ctx context.Context, name forge.RepoName) (board.Repo, error) {
	repo, err := s.FindRepo(ctx, name)
	if errors.Is(err, ErrNotFound) || repo.Standing == board.Removed {
		return board.Repo{}, query.ErrNoBoard
	}
	return repo, err
}

// FindFiling gives nil when there is none.
func (s *Store) FindFiling(ctx context.Context, repo forge.RepoID, name string) (*board.Filing, error) {
	return optional(ctx, s.reader, filingColumns, filingByName, repo, name)
}

// LoadFiling gives what a pass over a filing starts from.
func (s *Store) LoadFiling(ctx context.Context, place board.Key) (board.Filing, error) {
	return one(ctx, s.reader, filingColumns, selectFilings+` WHERE id = $1`, -place.Number)
}

// AddFiling stores the intent to create an issue once its blockers are done.
func (s *Store) AddFiling(ctx context.Context, repo forge.RepoID, name string, issue board.NewIssue, after []commands.LinkTarget) error {
	return s.write(ctx, func(t *tx) error { return t.addFiling(ctx, repo, name, issue, after) })
}

func (t *tx) addFiling(ctx context.Context, repo forge.RepoID, name string, issue board.NewIssue, after []commands.LinkTarget) error {
	if err := t.lockLinks(ctx); err != nil {
		return err
	}
	filing, err := optional(ctx, t, filingColumns, filingByName, repo, name)
	if err != nil {
		return err
	}
	switch {
	case filing == nil:
		filing, err = t.insertFiling(ctx, repo, name, issue)
	case !sameWork(filing.Issue, issue):
		return commands.ErrNameTaken
	}
	if err != nil {
		return err
	}
	for _, blocker := range after {
		if err := t.addLink(ctx, filing.Place, blocker, issue.By); err != nil {
			return err
		}
	}
	if filing.State != board.FilingFailed && filing.State != board.FilingWithdrawn {
		return nil
	}
	state := board.FilingPending
	if links, err := t.liveLinks(ctx, filing.Place); err != nil {
		return err
	} else if links > 0 {
		state = board.FilingPlanned
	}
	if err := t.setFiling(ctx, filing.Place, state, ""); err != nil {
		return err
	}
	if err := t.mark(ctx, due.Filing(filing.Place), prompt); err != nil {
		return err
	}
	return t.recordFiling(ctx, filing.Place, board.Event{Type: board.EventDispatched, By: issue.By, Detail: issue.Title})
}

// sameWork lets a retry come from another token, as after a rotation.
func sameWork(a, b board.NewIssue) bool {
	a.By = b.By
	a.AskedAt = b.AskedAt
	return reflect.DeepEqual(a, b)
}

// insertFiling leaves it withdrawn, so that a new one starts as an old one starts again.
func (t *tx) insertFiling(ctx context.Context, repo forge.RepoID, name string, issue board.NewIssue) (*board.Filing, error) {
	id, err := t.next(ctx, "filings", 1)
	if err != nil {
		return nil, err
	}
	if issue.AskedAt.IsZero() {
		issue.AskedAt = t.now
	}
	// A caller who asks again after a restore gets the same nonce, and so the same issue.
	identity := cmp.Or(issue.Trigger.Occasion, fmt.Sprintf("%q %q %q", name, issue.Title, issue.Body))
	nonce := fmt.Sprintf("%.13x", sha256.Sum256([]byte(identity)))
	filing := &board.Filing{Place: board.Key{Repo: repo, Number: -int(id)}, State: board.FilingWithdrawn}
	return filing, t.exec(ctx, `INSERT INTO filings (id, repo_id, key, state, nonce, title, doc) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		id, repo, name, filing.State, nonce, storable(issue.Title), asJSON(&issue))
}

// setFiling also tells what waits for the filing whether it is still to come.
func (t *tx) setFiling(ctx context.Context, place board.Key, state board.FilingState, problem string) error {
	if err := t.exec(ctx, `UPDATE filings SET state = $2, problem = $3 WHERE id = $1`, -place.Number, state, storable(problem)); err != nil {
		return err
	}
	var seen board.BlockerState
	if state == board.FilingFailed || state == board.FilingWithdrawn {
		seen = board.BlockerDropped
	}
	return t.resight(ctx, seen, `on_repo_id = $2 AND on_number = $3`, place.Repo, place.Number)
}

// resight stores how the blocker of some links stands ($1), and marks the dependents to which that is news.
func (t *tx) resight(ctx context.Context, seen board.BlockerState, condition string, args ...any) error {
	dependents, err := all(ctx, t, func(k *board.Key) []any { return []any{&k.Repo, &k.Number} },
		`UPDATE edges SET seen = $1 WHERE origin = 'link' AND seen <> $1 AND `+condition+` RETURNING repo_id, number`, append([]any{seen}, args...)...)
	for _, dependent := range dependents {
		if err := t.markDependent(ctx, dependent); err != nil {
			return err
		}
	}
	return err
}

func (t *tx) recordFiling(ctx context.Context, place board.Key, event board.Event) error {
	name, err := t.nameOf(ctx, place)
	if err != nil {
		return err
	}
	event.Detail = fmt.Sprintf("%s: %s", name, event.Detail)
	return t.record(ctx, place, event)
}

// withdrawUnlinked keeps the removal of a planned card's last link from starting it.
func (t *tx) withdrawUnlinked(ctx context.Context, from board.Key) error {
	if from.IsPlannedOnRemote() {
		return t.withdrawUnlinkedDispatch(ctx, from)
	}
	planned, err := optional(ctx, t, itself[int], `SELECT 1 FROM filings WHERE id = $1 AND state = 'planned'`, -from.Number)
	if err != nil || planned == nil {
		return err
	}
	if links, err := t.liveLinks(ctx, from); err != nil || links > 0 {
		return err
	}
	return t.setFiling(ctx, from, board.FilingWithdrawn, "")
}

// SendFiling commits the intent to create the issue now, unless it has been withdrawn.
func (s *Store) SendFiling(ctx context.Context, lease due.Lease) (wanted bool, err error) {
	err = s.writeUnder(ctx, lease, func(t *tx) error {
		if err := t.lockLinks(ctx); err != nil {
			return err
		}
		wanted, err = t.changed(ctx, `UPDATE filings SET state = 'pending', sent_at = $2 WHERE id = $1 AND state IN ('planned', 'pending')`, -lease.Number, millis(t.now))
		return err
	})
	return wanted, err
}

// FailFiling stores GitHub's refusal to create the issue.
func (s *Store) FailFiling(ctx context.Context, lease due.Lease, problem string) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		if err := t.setFiling(ctx, lease.Key(), board.FilingFailed, problem); err != nil {
			return err
		}
		return t.recordFiling(ctx, lease.Key(), board.Event{Type: board.EventBlocked, Detail: problem})
	})
}

// FinishFiling hands the filing's links and its request to the issue's card.
func (s *Store) FinishFiling(ctx context.Context, lease due.Lease, filing board.Filing, number int) error {
	place, card := filing.Place, board.Key{Repo: filing.Place.Repo, Number: number}
	return s.writeUnder(ctx, lease, func(t *tx) error {
		if err := t.lockLinks(ctx); err != nil {
			return err
		}
		for _, statement := range []string{
			`UPDATE filings SET state = 'created', number = $3 WHERE repo_id = $1 AND id = -CAST($2 AS BIGINT)`,
			// A link may have been made to the number already, by someone who saw the issue.
			`DELETE FROM edges WHERE origin = 'link' AND repo_id = $1 AND number = $3 AND (on_repo_id, on_number, on_name) IN (
				SELECT on_repo_id, on_number, on_name FROM edges WHERE repo_id = $1 AND number = $2)`,
			`DELETE FROM edges WHERE origin = 'link' AND on_repo_id = $1 AND on_number = $3 AND (repo_id, number) IN (
				SELECT repo_id, number FROM edges WHERE on_repo_id = $1 AND on_number = $2)`,
			`UPDATE edges SET number = $3 WHERE repo_id = $1 AND number = $2`,
			`UPDATE edges SET on_number = $3 WHERE on_repo_id = $1 AND on_number = $2`,
		} {
			if err := t.exec(ctx, statement, place.Repo, place.Number, number); err != nil {
				return err
			}
		}
		if err := t.markLinked(ctx, card); err != nil {
			return err
		}
		return t.addRequest(ctx, card, filing.Request(t.now))
	})
}
