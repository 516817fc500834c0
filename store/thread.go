package store

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/oneoff"
)

// oneOffPriority is ahead of every card's, since someone is waiting for the reply.
const oneOffPriority = -1

// Thread gives the zero thread for an issue or a pull request that has had no one-off.
func (s *Store) Thread(ctx context.Context, key board.Key) (oneoff.Thread, error) {
	thread, err := one(ctx, s.reader, func(t *oneoff.Thread) []any { return []any{asJSON(t)} },
		`SELECT doc FROM threads WHERE repo_id = $1 AND number = $2`, key.Repo, key.Number)
	if errors.Is(err, ErrNotFound) {
		return oneoff.Thread{}, nil
	}
	return thread, err
}

// LoadThread gives what a pass over a thread starts from.
func (s *Store) LoadThread(ctx context.Context, key board.Key) (stored oneoff.Stored, err error) {
	if stored.Repo, err = one(ctx, s.reader, repoColumns, repoByID, key.Repo); err != nil {
		return stored, err
	}
	if stored.Thread, err = s.Thread(ctx, key); err != nil {
		return stored, err
	}
	stored.Card, err = optional(ctx, s.reader, cardColumns, `SELECT doc FROM cards WHERE repo_id = $1 AND $2 IN (number, pull)`, key.Repo, key.Number)
	if err != nil {
		return stored, err
	}
	stored.Jobs = map[job.ID]board.Job{}
	for _, oneOff := range stored.Thread.OneOffs {
		found, err := optional(ctx, s.reader, jobColumns, selectJobs+` WHERE j.id = $1`, oneOff.Job)
		if err != nil {
			return stored, err
		}
		if found != nil {
			stored.Jobs[found.ID] = *found
		}
	}
	stored.Requests, err = s.openRequests(ctx, due.Thread(key))
	return stored, err
}

// CommitThread stores a decision, and returns the thread with the ids of its new jobs.
func (s *Store) CommitThread(ctx context.Context, lease due.Lease, decision oneoff.Decision) (thread oneoff.Thread, err error) {
	key := lease.Key()
	err = s.writeUnder(ctx, lease, func(t *tx) (err error) {
		if thread, err = t.commitOneOffJobs(ctx, key, decision); err != nil {
			return err
		}
		err = t.exec(ctx, `
			INSERT INTO threads (repo_id, number, is_open, doc) VALUES ($1, $2, $3, $4)
			ON CONFLICT (repo_id, number) DO UPDATE SET is_open = excluded.is_open, doc = excluded.doc`,
			key.Repo, key.Number, thread.IsOpen(), asJSON(&thread))
		if err != nil {
			return err
		}
		if err := t.closeRequests(ctx, key, slices.Sorted(maps.Keys(decision.Handled)), decision.Handled); err != nil {
			return err
		}
		card, err := optional(ctx, t, itself[int], `SELECT number FROM cards WHERE repo_id = $1 AND $2 IN (number, pull)`, key.Repo, key.Number)
		if err != nil || card == nil {
			return err
		}
		return t.appendEvents(ctx, board.Key{Repo: key.Repo, Number: *card}, decision.Events)
	})
	return thread, err
}

// commitOneOffJobs gives the jobs no card's number, so that they run beside that card's own.
func (t *tx) commitOneOffJobs(ctx context.Context, key board.Key, decision oneoff.Decision) (oneoff.Thread, error) {
	thread := decision.Thread
	thread.OneOffs = slices.Clone(thread.OneOffs)
	for _, id := range decision.Stop {
		t.wakes[jobsRevoked] = true
		if err := t.exec(ctx, `UPDATE jobs SET state = 'stopped' WHERE id = $1 AND `+isOpen, id); err != nil {
			return thread, err
		}
	}
	for i, oneOff := range thread.OneOffs {
		queued, wanted := decision.Queue[oneOff.Marker]
		if !wanted {
			continue
		}
		t.wakes[jobsOffered] = true
		nobody := board.Card{Key: board.Key{Repo: key.Repo}, Priority: oneOffPriority, OpenedAt: oneOff.HeardAt}
		id, err := t.queueJob(ctx, nobody, queued)
		if err != nil {
			return thread, err
		}
		thread.OneOffs[i].Job = id
	}
	if len(decision.Stop)+len(decision.Queue) == 0 {
		return thread, nil
	}
	return thread, t.mark(ctx, due.Queue(key.Repo), first)
}

// markOpenThreads marks the threads on which someone is owed a reply: those of a repository, or for 0 all.
func (t *tx) markOpenThreads(ctx context.Context, repo forge.RepoID) error {
	return t.markSelected(ctx, due.KindThread, unhurried, t.now,
		`h.repo_id, h.number, r.installation_id FROM threads h JOIN repos r ON r.id = h.repo_id WHERE CAST($1 AS BIGINT) IN (0, r.id) AND h.is_open`, repo)
}

// markThreadOfPull is for news of a pull request. Any change may bear on a fix that is
// under way, and any command may be for the thread, unless the pull request is an issue's.
func (t *tx) markThreadOfPull(ctx context.Context, hint due.Hint) error {
	wanted := `EXISTS (SELECT 1 FROM threads WHERE repo_id = $1 AND number = $2 AND is_open)`
	if hint.Commanded {
		wanted += ` OR NOT EXISTS (SELECT 1 FROM cards c WHERE c.repo_id = $1 AND c.pull = $2 AND c.pull <> 0 AND c.number <> $2)`
	}
	return t.markSelected(ctx, due.KindThread, prompt, t.now,
		`id, CAST($2 AS BIGINT), installation_id FROM repos WHERE id = $1 AND (`+wanted+`)`, hint.Repo, hint.Number)
}

// threadOf is the subject that waits for a one-off job.
func threadOf(oneOff board.Job) due.Subject {
	return due.Thread(board.Key{Repo: oneOff.Card.Repo, Number: oneOff.Order.Brief.Issue})
}
