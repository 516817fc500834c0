package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

const selectPresence = `
	SELECT r.doc, t.name, t.scope, r.online_until FROM runners r JOIN tokens t ON t.hash = r.token_hash
	WHERE t.revoked_at = 0 AND r.online_until > $1`

func presenceColumns(p *dispatch.Presence) []any {
	return []any{asJSON(&p.Runner), &p.Token, asJSON(&p.Scope), timeColumn{&p.Until}}
}

// OnlineRunners lists the runners that have called in lately.
func (s *Store) OnlineRunners(ctx context.Context) ([]dispatch.Presence, error) {
	return all(ctx, s.reader, presenceColumns, selectPresence+` ORDER BY r.id`, millis(s.now()))
}

type checkIn struct {
	token access.Token
	claim job.Claim
	until time.Time
}

// CheckIn records that a runner is online, and frees the leases that it does not hold.
func (s *Store) CheckIn(ctx context.Context, token access.Token, claim job.Claim, until time.Time) error {
	return s.checkIns.commit(ctx, s, func(t *tx, ctx context.Context, calls []checkIn) error {
		for _, call := range calls {
			if err := t.checkIn(ctx, call.token, call.claim, call.until); err != nil {
				return err
			}
		}
		return nil
	}, checkIn{token, claim, until})
}

func (t *tx) checkIn(ctx context.Context, token access.Token, claim job.Claim, until time.Time) error {
	before, err := optional(ctx, t, presenceColumns, selectPresence+` AND r.token_hash = $2 AND r.id = $3`, millis(t.now), token.Hash, claim.Runner.ID)
	if err != nil {
		return err
	}
	if before != nil && reflect.DeepEqual(before.Runner, claim.Runner) {
		err = t.exec(ctx, `UPDATE runners SET online_until = $3 WHERE token_hash = $1 AND id = $2`, token.Hash, claim.Runner.ID, millis(until))
	} else {
		err = t.describeRunner(ctx, token, claim.Runner, until)
	}
	if err != nil {
		return err
	}
	return t.freeDropped(ctx, token, claim)
}

// describeRunner stores one that has come online or has changed, which may end a job's wait.
func (t *tx) describeRunner(ctx context.Context, token access.Token, runner job.Runner, until time.Time) error {
	profile, err := profileOf(token, runner)
	if err != nil {
		return err
	}
	err = t.exec(ctx, `
		INSERT INTO runners (token_hash, id, online_until, doc, profile) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (token_hash, id) DO UPDATE SET online_until = excluded.online_until, doc = excluded.doc, profile = excluded.profile`,
		token.Hash, runner.ID, millis(until), asJSON(&runner), profile)
	if err != nil {
		return err
	}
	return t.markQueues(ctx, `id IN (SELECT repo_id FROM jobs WHERE `+isWaiting+`)`)
}

// freeDropped offers again, without a grace period, the jobs that a runner was
// given and does not have: it restarted, or never got the answer.
func (t *tx) freeDropped(ctx context.Context, token access.Token, claim job.Claim) error {
	given, err := all(ctx, t, jobColumns, selectJobs+`
		WHERE j.state IN ('running', 'lapsed') AND j.lease_until > $3 AND j.runner_id = $1 AND latest.token_hash = $2`,
		claim.Runner.ID, token.Hash, millis(t.now))
	if err != nil {
		return err
	}
	for _, dropped := range slices.DeleteFunc(given, func(j board.Job) bool {
		return slices.Contains(claim.Holding, job.Attempt{Job: j.ID, Number: j.Attempts})
	}) {
		if err := t.offerAgain(ctx, dropped); err != nil {
			return err
		}
	}
	return nil
}

// offerAgain takes a job from a runner that is known not to come back to it.
func (t *tx) offerAgain(ctx context.Context, held board.Job) error {
	t.wakes[jobsOffered] = true
	err := t.exec(ctx, `
		UPDATE jobs SET state = `+lapsed+`, lease_until = $3, refusal = `+admitted+`
		WHERE id = $1 AND attempts = $2 AND state IN ('running', 'lapsed')`, held.ID, held.Attempts, millis(t.now))
	if err != nil {
		return err
	}
	if err := t.refundRun(ctx, job.Attempt{Job: held.ID, Number: held.Attempts}); err != nil {
		return err
	}
	return t.jobChanged(ctx, held, prompt)
}

// profileOf is the same for runners that suit the same jobs. One that is paused or
// resting has a profile of its own, because a waiting card names it.
func profileOf(token access.Token, runner job.Runner) (string, error) {
	if runner.Paused == "" && !slices.ContainsFunc(runner.Coders, func(coder job.Coder) bool { return coder.Rest != nil }) {
		runner.ID = ""
		runner.Name = ""
		runner.Slots = 0
	}
	text, err := json.Marshal([]any{token.Hash, runner.ForDispatch()})
	return fmt.Sprintf("%x", sha256.Sum256(text)), err
}

// DistinctRunners lists one of each profile that is online, and all whose preflight of a
// repository has failed. It steps through the index from one profile to the next,
// so its cost does not grow with a fleet of like runners.
func (s *Store) DistinctRunners(ctx context.Context, repo forge.RepoID) ([]dispatch.Presence, error) {
	return all(ctx, s.reader, presenceColumns, `
		WITH RECURSIVE profiles (profile) AS (
			SELECT min(profile) FROM runners
			UNION ALL
			SELECT (SELECT min(profile) FROM runners WHERE profile > profiles.profile) FROM profiles WHERE profile IS NOT NULL
		), chosen (profile, id) AS (
			SELECT p.profile, (
				SELECT id FROM runners r WHERE r.profile = p.profile AND online_until > $1
					AND NOT EXISTS (SELECT 1 FROM preflights WHERE runner_id = r.id AND repo_id = $2)
				ORDER BY id LIMIT 1
			) FROM profiles p
			UNION ALL
			SELECT p.profile, f.runner_id FROM profiles p, preflights f WHERE f.repo_id = $2
		)
		SELECT r.doc, t.name, t.scope, r.online_until
		FROM chosen CROSS JOIN runners r JOIN tokens t ON t.hash = r.token_hash
		WHERE r.profile = chosen.profile AND r.id = chosen.id AND t.revoked_at = 0 AND r.online_until > $1
		ORDER BY r.id`, millis(s.now()), repo)
}

// RunnersFor lists the runners online whose token reaches a repository. One stands for all that are alike.
func (s *Store) RunnersFor(ctx context.Context, repo forge.RepoName) (runners []job.Runner, err error) {
	const noRepo = 0
	distinct, err := s.DistinctRunners(ctx, noRepo)
	for _, presence := range distinct {
		if presence.Scope.Covers(repo) {
			runners = append(runners, presence.Runner)
		}
	}
	return runners, err
}
