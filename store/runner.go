package store

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

const selectPresence = `
	SELECT r.doc, t.scope, r.online_until FROM runners r JOIN tokens t ON t.hash = r.token_hash
	WHERE t.revoked_at = 0 AND r.online_until > $1`

func presenceColumns(p *dispatch.Presence) []any {
	return []any{asJSON(&p.Runner), asJSON(&p.Scope), timeColumn{&p.Until}}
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
	err = t.exec(ctx, `
			INSERT INTO runners (token_hash, id, online_until, doc) VALUES ($1, $2, $3, $4)
			ON CONFLICT (token_hash, id) DO UPDATE SET online_until = excluded.online_until, doc = excluded.doc`,
		token.Hash, claim.Runner.ID, millis(until), asJSON(&claim.Runner))
	if err != nil {
		return err
	}
	if before == nil || !reflect.DeepEqual(before.Runner, claim.Runner) {
		if err := t.markQueues(ctx, `id IN (SELECT repo_id FROM jobs WHERE `+isWaiting+`)`); err != nil {
			return err
		}
	}
	return t.freeDropped(ctx, token, claim)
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

// A large fleet is remembered for a moment, since every card asks what it can do,
// and one runner's coming or going seldom changes that.
const (
	largeFleet  = 100
	fleetMemory = 10 * time.Second
)

type fleet struct {
	mu     sync.Mutex
	online []dispatch.Presence
	readAt time.Time
}

// RunnersFor lists the runners online whose token reaches a repository. Of a
// large fleet, the list may be some seconds old.
func (s *Store) RunnersFor(ctx context.Context, repo forge.RepoName) (runners []job.Runner, err error) {
	s.fleet.mu.Lock()
	defer s.fleet.mu.Unlock()
	if len(s.fleet.online) < largeFleet || s.now().Sub(s.fleet.readAt) > fleetMemory {
		s.fleet.online, err = s.OnlineRunners(ctx)
		s.fleet.readAt = s.now()
	}
	runners = slices.Grow(runners, len(s.fleet.online))
	for _, presence := range s.fleet.online {
		if presence.Scope.Covers(repo) {
			runners = append(runners, presence.Runner)
		}
	}
	return runners, err
}
