package store

import (
	"context"
	"fmt"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

// urgency orders the subjects that are due, lowest first.
type urgency int

const (
	// first is for what stands between finished work and its pull request, and
	// for what every card depends on.
	first urgency = iota
	prompt
	// unhurried is for looks that nobody is known to be waiting for.
	unhurried
)

// queueDelay lets a burst of changes to a queue cost one pass.
const queueDelay = 200 * time.Millisecond

// markSelected marks the subjects that a query gives as (id, number,
// installation). The query has a WHERE clause, which SQLite's parser needs here.
//
// A row keeps its earliest time. But once a pass has taken it, its time is
// spent, and the first mark after that sets a new one.
func (t *tx) markSelected(ctx context.Context, kind due.Kind, urgency urgency, at time.Time, query string, args ...any) error {
	marked, err := t.changed(ctx, fmt.Sprintf(`
		INSERT INTO due (kind, priority, due_at, id, number, installation_id)
		SELECT '%s', %d, CAST($%d AS BIGINT), %s
		ON CONFLICT (kind, id, number) DO UPDATE SET
			due_at = CASE WHEN due.generation = due.read_generation OR excluded.due_at < due.due_at
				THEN excluded.due_at ELSE due.due_at END,
			priority = CASE WHEN excluded.priority < due.priority THEN excluded.priority ELSE due.priority END,
			installation_id = excluded.installation_id,
			generation = due.generation + 1`, kind, urgency, len(args)+1, query), append(args, millis(at))...)
	t.wakes[dueChanged] = t.wakes[dueChanged] || marked
	return err
}

// mark marks a subject due. One in an unknown repository is passed over.
func (t *tx) mark(ctx context.Context, subject due.Subject, urgency urgency) error {
	return t.markAt(ctx, subject, urgency, t.now)
}

func (t *tx) markAt(ctx context.Context, subject due.Subject, urgency urgency, at time.Time) error {
	if subject.Key().IsPlannedOnRemote() {
		return t.markSelected(ctx, subject.Kind, urgency, at, `0, CAST($1 AS BIGINT), 0 WHERE TRUE`, subject.Number)
	}
	switch subject.Kind {
	case due.KindApp, due.KindInstallation, due.KindPulls, due.KindRetention:
		return t.markSelected(ctx, subject.Kind, urgency, at, `CAST($1 AS BIGINT), 0, CAST($1 AS BIGINT) WHERE TRUE`, subject.ID)
	case due.KindQueue:
		return t.markQueues(ctx, `id = $1`, subject.ID)
	default:
		return t.markSelected(ctx, subject.Kind, urgency, at, `id, CAST($2 AS BIGINT), installation_id FROM repos WHERE id = $1`, subject.ID, subject.Number)
	}
}

// markQueues marks the queues of the repositories that meet a condition. Their
// passes call no GitHub, so they wait for no installation.
func (t *tx) markQueues(ctx context.Context, condition string, args ...any) error {
	return t.markSelected(ctx, due.KindQueue, first, t.now.Add(queueDelay), `id, 0, 0 FROM repos WHERE `+condition, args...)
}

// markCards marks those cards c of a repository ($1) that meet a condition.
func (t *tx) markCards(ctx context.Context, urgency urgency, at time.Time, condition string, args ...any) error {
	return t.markSelected(ctx, due.KindCard, urgency, at,
		`c.repo_id, c.number, r.installation_id FROM cards c JOIN repos r ON r.id = c.repo_id WHERE c.repo_id = $1 AND `+condition, args...)
}

// markUnfinished marks every card and thread on which a change to the repository may bear.
func (t *tx) markUnfinished(ctx context.Context, repo forge.RepoID) error {
	if err := t.mark(ctx, due.Queue(repo), first); err != nil {
		return err
	}
	if err := t.markOpenThreads(ctx, repo); err != nil {
		return err
	}
	return t.markCards(ctx, unhurried, t.now, `(c.lane NOT IN ('done', 'cancelled') OR c.blocked <> '')`, repo)
}

// jobChanged marks the two subjects that show a job's state.
func (t *tx) jobChanged(ctx context.Context, changed board.Job, urgency urgency) error {
	if err := t.mark(ctx, due.Queue(changed.Card.Repo), first); err != nil {
		return err
	}
	if changed.Order.Kind.IsOneOff() {
		return t.mark(ctx, threadOf(changed), urgency)
	}
	return t.markCards(ctx, urgency, t.now, `c.number = $2`, changed.Card.Repo, changed.Card.Number)
}

// MarkDue marks subjects due now.
func (s *Store) MarkDue(ctx context.Context, subjects ...due.Subject) error {
	return s.markAll(ctx, subjects, prompt, s.now())
}

// MarkDueAt marks subjects that nobody is known to be waiting for.
func (s *Store) MarkDueAt(ctx context.Context, at time.Time, subjects ...due.Subject) error {
	return s.markAll(ctx, subjects, unhurried, at)
}

func (s *Store) markAll(ctx context.Context, subjects []due.Subject, urgency urgency, at time.Time) error {
	if len(subjects) == 0 {
		return nil
	}
	return s.write(ctx, func(t *tx) error {
		for _, subject := range subjects {
			if err := t.markAt(ctx, subject, urgency, at); err != nil {
				return err
			}
		}
		return nil
	})
}

// markDependents marks the cards that wait for an issue.
func (t *tx) markDependents(ctx context.Context, blocker board.Key) error {
	return t.markSelected(ctx, due.KindCard, prompt, t.now, `
		w.repo_id, w.number, r.installation_id FROM waits w JOIN repos r ON r.id = w.repo_id
		WHERE w.on_repo_id = $1 AND w.on_number = $2`, blocker.Repo, blocker.Number)
}

// CatchUp marks due all that polls GitHub, for a service that has been away.
func (s *Store) CatchUp(ctx context.Context) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.mark(ctx, due.App(), first); err != nil {
			return err
		}
		if err := t.markSelected(ctx, due.KindInstallation, first, t.now, `id, 0, id FROM installations WHERE standing <> 'removed'`); err != nil {
			return err
		}
		if err := t.markSelected(ctx, due.KindPulls, unhurried, t.now, `id, 0, id FROM installations WHERE standing = 'active'`); err != nil {
			return err
		}
		if err := t.mark(ctx, due.Subject{Kind: due.KindRetention}, unhurried); err != nil {
			return err
		}
		if err := t.markProjects(ctx, `TRUE`); err != nil {
			return err
		}
		return t.markSelected(ctx, due.KindRepository, prompt, t.now, `id, 0, installation_id FROM repos WHERE standing = 'active'`)
	})
}
