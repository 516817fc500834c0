package store

import (
	"context"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

// silentRunner keeps a job that has just lapsed from being claimed before Admit
// has been asked about it.
var silentRunner = board.WaitReason{NextAction: "Waiting for a runner that has fallen silent."}

// lapsed is the state of a job that has lost its runner. A preflight is no use to any
// other, and a trial is not paid for twice unasked.
var lapsed = `CASE WHEN number > 0 OR ` + oneOf("kind", oneOffKinds()...) + ` THEN 'lapsed' ELSE 'stopped' END`

// LapseLeases turns a repository's overdue jobs Lapsed, with a grace period.
func (s *Store) LapseLeases(ctx context.Context, repo forge.RepoID, graceUntil time.Time) error {
	return s.write(ctx, func(t *tx) error {
		return t.exec(ctx, `
			UPDATE jobs SET state = `+lapsed+`, lease_until = $3, refusal = $4
			WHERE repo_id = $1 AND state = 'running' AND lease_until <= $2`, repo, millis(t.now), millis(graceUntil), asJSON(&silentRunner))
	})
}

// NextLapse is when the first lease of a repository's running jobs ends. It is zero if none runs.
func (s *Store) NextLapse(ctx context.Context, repo forge.RepoID) (time.Time, error) {
	return one(ctx, s.reader, func(at *time.Time) []any { return []any{timeColumn{at}} },
		`SELECT min(lease_until) FROM jobs WHERE repo_id = $1 AND state = 'running'`, repo)
}

// WaitingJobs gives a repository's, in the order in which they are served.
func (s *Store) WaitingJobs(ctx context.Context, repo forge.RepoID) ([]board.Job, error) {
	return all(ctx, s.reader, jobColumns,
		selectJobs+` WHERE j.repo_id = $1 AND j.`+isWaiting+` ORDER BY j.priority, j.opened_at, j.number`, repo)
}

// Load gives what a repository has under way.
func (s *Store) Load(ctx context.Context, repo forge.RepoID) (board.Load, error) {
	return loadOf(ctx, s.reader, repo, s.now(), "")
}

func loadOf(ctx context.Context, q querier, repo forge.RepoID, now time.Time, lock string) (load board.Load, err error) {
	if load.Repo, err = one(ctx, q, repoColumns, repoByID+lock, repo); err != nil {
		return load, err
	}
	rules, _ := load.Repo.Rules()
	load.Limits = rules.Limits
	load.Builds, err = all(ctx, q, func(build *board.Footprint) []any { return []any{asJSON(build)} },
		`SELECT footprint FROM jobs j WHERE repo_id = $1 AND state = 'running' AND `+isBuild, repo)
	if err != nil {
		return load, err
	}
	// A build counts as in review from its report, through the passes that open its pull request.
	return one(ctx, q, func(l *board.Load) []any {
		*l = load
		return []any{&l.InReview, &l.AsksToday, &l.RunsToday, &l.CostToday}
	}, `
		SELECT
			(SELECT count(*) FROM cards c WHERE repo_id = $1 AND `+countsInReview+` AND lane = 'in_review' AND NOT `+pullWasClosed+`)
			+ (SELECT count(*) FROM jobs j WHERE repo_id = $1 AND state = 'reported' AND `+isBuild+`)
			+ (SELECT count(*) FROM cards c WHERE repo_id = $1 AND `+countsInReview+` AND lane = 'in_progress' AND blocked = ''
				AND NOT EXISTS (SELECT 1 FROM jobs j WHERE j.repo_id = $1 AND j.number = c.number AND j.`+isOpen+`)),
			(SELECT count(*) FROM attempts a JOIN jobs j ON j.id = a.job_id WHERE a.repo_id = $1 AND a.claimed_at >= $2 AND `+isAsk+`),
			coalesce(sum(runs), 0), coalesce(sum(cost_usd), 0)
		FROM attempts WHERE repo_id = $1 AND claimed_at >= $2`, repo, millis(board.Midnight(now)))
}

// SaveWaitReasons stores each job's WaitReason and marks its card due.
func (s *Store) SaveWaitReasons(ctx context.Context, lease due.Lease, jobs []board.Job) error {
	if len(jobs) == 0 {
		return nil
	}
	return s.writeUnder(ctx, lease, func(t *tx) error {
		for _, waiting := range jobs {
			if err := t.saveWaitReason(ctx, waiting); err != nil {
				return err
			}
		}
		return nil
	})
}

// Postpone holds a waiting job back. The pass over its queue offers it again when the time has come.
func (s *Store) Postpone(ctx context.Context, waiting board.Job, why board.WaitReason) error {
	waiting.WaitReason = why
	return s.write(ctx, func(t *tx) error {
		if err := t.saveWaitReason(ctx, waiting); err != nil {
			return err
		}
		return t.mark(ctx, due.Queue(waiting.Card.Repo), first)
	})
}

func (t *tx) saveWaitReason(ctx context.Context, waiting board.Job) error {
	saved, err := t.changed(ctx, `UPDATE jobs SET refusal = $2 WHERE id = $1 AND attempts = $3 AND `+isWaiting,
		waiting.ID, asJSON(&waiting.WaitReason), waiting.Attempts)
	if err != nil || !saved {
		return err
	}
	t.wakes[jobsOffered] = t.wakes[jobsOffered] || !waiting.WaitReason.Holds()
	if waiting.Order.Kind.IsOneOff() {
		return t.mark(ctx, threadOf(waiting), unhurried)
	}
	// The card waits a moment: an admitted job is often claimed at once, and then
	// one edit of the status comment tells of both.
	return t.markCards(ctx, unhurried, t.now.Add(queueDelay), `c.number = $2`, waiting.Card.Repo, waiting.Card.Number)
}
