package store

import (
	"context"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// FailedPreflights gives a runner's, by repository.
func (s *Store) FailedPreflights(ctx context.Context, runner job.RunnerID) (map[forge.RepoID]dispatch.FailedPreflight, error) {
	rows, err := s.preflights(ctx, `p.runner_id = $1`, runner)
	failed := map[forge.RepoID]dispatch.FailedPreflight{}
	for _, row := range rows {
		failed[row.repo] = row.FailedPreflight
	}
	return failed, err
}

// PreflightFailures gives a repository's, by runner.
func (s *Store) PreflightFailures(ctx context.Context, repo forge.RepoID) (map[job.RunnerID]*job.Failure, error) {
	rows, err := s.preflights(ctx, `p.repo_id = $1`, repo)
	failures := map[job.RunnerID]*job.Failure{}
	for _, row := range rows {
		failures[row.runner] = &row.Failure
	}
	return failures, err
}

type preflightRow struct {
	runner job.RunnerID
	repo   forge.RepoID
	dispatch.FailedPreflight
}

func (s *Store) preflights(ctx context.Context, condition string, args ...any) ([]preflightRow, error) {
	return all(ctx, s.reader, func(p *preflightRow) []any {
		return []any{&p.runner, &p.repo, &p.Repo, timeColumn{&p.Again}, asJSON(&p.Failure)}
	},
		`SELECT p.runner_id, p.repo_id, r.name, p.again_at, p.doc FROM preflights p JOIN repos r ON r.id = p.repo_id WHERE `+condition, args...)
}

// ClaimPreflight makes a job of a runner's failed preflight, with the commands
// of a build that is waiting. With none waiting it forgets the failure, and the
// next build finds out afresh.
func (s *Store) ClaimPreflight(ctx context.Context, id forge.RepoID, bid dispatch.Bid, next time.Time) (claimed *dispatch.Attempt, err error) {
	err = s.write(ctx, func(t *tx) error {
		claimed = nil
		repo, err := one(ctx, t, repoColumns, repoByID, id)
		if err != nil {
			return err
		}
		build, err := t.newestBuild(ctx, id)
		if err != nil {
			return err
		}
		if build == nil {
			return t.exec(ctx, `DELETE FROM preflights WHERE runner_id = $1 AND repo_id = $2`, bid.Runner.ID, id)
		}
		if err := t.exec(ctx, `UPDATE preflights SET again_at = $3 WHERE runner_id = $1 AND repo_id = $2`, bid.Runner.ID, id, millis(next)); err != nil {
			return err
		}
		running, err := optional(ctx, t, itself[int], `SELECT 1 FROM jobs j WHERE repo_id = $1 AND number = 0 AND `+isPreflight+` AND state = 'running' AND runner_id = $2`, id, bid.Runner.ID)
		if err != nil || running != nil || repo.Paused || repo.Standing != board.Active {
			return err
		}
		preflight := board.Job{Card: board.Key{Repo: id}, Order: job.Order{Kind: job.Preflight, Base: build.Order.Base, Commands: build.Order.Commands}}
		if preflight.ID, err = t.queueJob(ctx, board.Card{Key: preflight.Card}, preflight); err != nil {
			return err
		}
		claimed, err = t.startAttempt(ctx, repo, preflight, bid)
		return err
	})
	return claimed, err
}

// notePreflight keeps what a result says of its runner's preflight.
func (t *tx) notePreflight(ctx context.Context, reported board.Job, result job.Result, again time.Time) error {
	switch {
	case result.Failure != nil && result.Failure.Class == job.PreflightFailed:
		// A push that came during the run has asked for another, and that stands.
		err := t.exec(ctx, `
			INSERT INTO preflights (runner_id, repo_id, again_at, doc, fingerprint)
			SELECT runner_id, repo_id, CAST($2 AS BIGINT), CAST($3 AS TEXT), CAST($4 AS TEXT) FROM jobs WHERE id = $1
			ON CONFLICT (runner_id, repo_id) DO UPDATE SET doc = excluded.doc, fingerprint = excluded.fingerprint`,
			reported.ID, millis(again), asJSON(result.Failure), reported.Order.PreflightFingerprint())
		if err != nil {
			return err
		}
		// The policy may have changed during the run.
		build, err := t.newestBuild(ctx, reported.Card.Repo)
		if err != nil || build == nil {
			return err
		}
		return t.dropOtherPreflights(ctx, reported.Card.Repo, build.Order)
	case result.Failure == nil && reported.Order.Kind == job.Preflight:
		return t.exec(ctx, `DELETE FROM preflights WHERE repo_id = $2 AND runner_id = (SELECT runner_id FROM jobs WHERE id = $1)`, reported.ID, reported.Card.Repo)
	}
	return nil
}

// newestBuild is the open one on the policy's base that has the latest policy, or nil.
func (t *tx) newestBuild(ctx context.Context, repo forge.RepoID) (*board.Job, error) {
	builds, err := all(ctx, t, jobColumns, selectJobs+` WHERE j.repo_id = $1 AND `+isBuild+` AND j.`+isOpen+` ORDER BY j.id DESC`, repo)
	for _, build := range builds {
		if !build.Order.OtherBase {
			return &build, err
		}
	}
	return nil, err
}

// dropOtherPreflights forgets the failures that say nothing of a build, because they had another base or other commands.
func (t *tx) dropOtherPreflights(ctx context.Context, repo forge.RepoID, build job.Order) error {
	return t.exec(ctx, `DELETE FROM preflights WHERE repo_id = $1 AND fingerprint <> $2`, repo, build.PreflightFingerprint())
}

// retryBase is for a person's retry. The next build tries the base afresh, and may ask a coder again.
func (t *tx) retryBase(ctx context.Context, repo forge.RepoID) error {
	if err := t.exec(ctx, `UPDATE discoveries SET retried = TRUE WHERE repo_id = $1`, repo); err != nil {
		return err
	}
	if err := t.exec(ctx, `DELETE FROM preflights WHERE repo_id = $1`, repo); err != nil {
		return err
	}
	return t.mark(ctx, due.Queue(repo), first)
}

// retryPreflights is for a base that has moved.
func (t *tx) retryPreflights(ctx context.Context, repo forge.RepoID) error {
	failing, err := t.changed(ctx, `UPDATE preflights SET again_at = $2 WHERE repo_id = $1`, repo, millis(t.now))
	t.wakes[jobsOffered] = t.wakes[jobsOffered] || failing
	return err
}
