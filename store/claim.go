package store

import (
	"context"
	"errors"
	"iter"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/job"
)

// Candidates yields the waiting jobs that Admit has not refused: highest
// priority first; then from the repository that has had least of the runners;
// then oldest.
func (s *Store) Candidates(ctx context.Context) iter.Seq2[dispatch.Candidate, error] {
	into := func(c *dispatch.Candidate) []any { return append(jobColumns(&c.Job), repoColumns(&c.Repo)...) }
	return each(ctx, s.reader, into, `
		SELECT `+jobFields+`, `+repoFields+` FROM `+jobTables+` JOIN repos r ON r.id = j.repo_id
		LEFT JOIN (SELECT repo_id, count(*) AS jobs FROM jobs WHERE state = 'running' GROUP BY repo_id) busy ON busy.repo_id = j.repo_id
		WHERE j.`+isWaiting+` AND j.refusal = `+admitted+`
		ORDER BY j.priority, coalesce(busy.jobs, 0), r.served_at, j.opened_at, j.number`)
}

// PreflightsToRetry lists the runners that have a failed preflight whose time has come.
func (s *Store) PreflightsToRetry(ctx context.Context) ([]job.RunnerID, error) {
	return all(ctx, s.reader, itself[job.RunnerID], `SELECT DISTINCT runner_id FROM preflights WHERE again_at <= $1`, millis(s.now()))
}

// Claim gives a job to a runner if admit, asked under the repository's lock,
// has no refusal. It returns nil when the job was refused or is no longer waiting.
func (s *Store) Claim(ctx context.Context, bid dispatch.Bid, admit func(board.Job, board.Load) board.WaitReason) (claimed *dispatch.Attempt, err error) {
	err = s.write(ctx, func(t *tx) error {
		claimed = nil
		if _, err := liveToken(ctx, t, bid.Token); err != nil {
			return err
		}
		// Asked again under the lock. Of runners that race for a job, only the winner needs the load.
		if _, err := one(ctx, t, itself[int], `SELECT 1 FROM jobs WHERE id = $1 AND `+isWaiting, bid.Job.ID); errors.Is(err, ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		load, err := loadOf(ctx, t, bid.Job.Card.Repo, t.now, t.forUpdate)
		if err != nil {
			return err
		}
		waiting, err := t.lockJob(ctx, bid.Job.ID)
		if err != nil || !waiting.Waiting() || waiting.WaitReason.Holds() {
			return err
		}
		if waiting.WaitReason = admit(waiting, load); waiting.WaitReason.Holds() {
			if err := t.saveWaitReason(ctx, waiting); err != nil {
				return err
			}
			return t.mark(ctx, due.Queue(load.Repo.ID), first)
		}

		t.wakes[jobsRevoked] = waiting.Attempts > 0
		claimed, err = t.startAttempt(ctx, load.Repo, waiting, bid)
		return err
	})
	return claimed, err
}

func (t *tx) startAttempt(ctx context.Context, repo board.Repo, claimed board.Job, bid dispatch.Bid) (*dispatch.Attempt, error) {
	claimed.State, claimed.Runner, claimed.LeaseUntil = board.Running, bid.Runner.Name, bid.Until
	claimed.Attempts++
	err := t.exec(ctx, `UPDATE jobs SET state = 'running', attempts = $2, runner_id = $3, lease_until = $4, footprint = $5 WHERE id = $1`,
		claimed.ID, claimed.Attempts, bid.Runner.ID, millis(bid.Until), asJSON(new(claimed.Footprint())))
	if err != nil {
		return nil, err
	}
	err = t.exec(ctx, `
		INSERT INTO attempts (job_id, number, repo_id, token_hash, runner_name, claimed_at, runs, siblings)
		VALUES ($1, $2, $3, $4, $5, $6, CASE WHEN $7 THEN 1 ELSE 0 END, $8)`,
		claimed.ID, claimed.Attempts, repo.ID, bid.Token, storable(bid.Runner.Name), millis(t.now), claimed.Order.Kind.SpendsDailyRun(), asJSON(&bid.Siblings))
	if err != nil {
		return nil, err
	}
	if err := t.exec(ctx, `UPDATE repos SET served_at = $2 WHERE id = $1`, repo.ID, millis(t.now)); err != nil {
		return nil, err
	}
	return &dispatch.Attempt{Number: claimed.Attempts, Token: bid.Token, Repo: repo, Job: claimed, Siblings: bid.Siblings}, t.jobChanged(ctx, claimed, prompt)
}
