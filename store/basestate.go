package store

import (
	"context"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

// BaseStates gives what is known of the bases of some repositories.
func (s *Store) BaseStates(ctx context.Context, repos []forge.RepoID) (map[forge.RepoID]board.BaseState, error) {
	type tried struct {
		repo  forge.RepoID
		trial board.BaseTrial
	}
	trials, err := all(ctx, s.reader, func(t *tried) []any { return []any{&t.repo, asJSON(&t.trial), timeColumn{&t.trial.At}} },
		`SELECT repo_id, doc, tried_at FROM base_trials WHERE repo_id IN `+among(repos))
	if err != nil {
		return nil, err
	}
	states := map[forge.RepoID]board.BaseState{}
	for _, row := range trials {
		states[row.repo] = board.BaseState{Trial: &row.trial}
	}
	if err := s.addSpells(ctx, repos, states); err != nil {
		return nil, err
	}
	return states, s.addRedBases(ctx, repos, states)
}

// addRedBases takes the word of the cards that wait for a red base. They keep looking at it, so their word is fresh.
func (s *Store) addRedBases(ctx context.Context, repos []forge.RepoID, states map[forge.RepoID]board.BaseState) error {
	waiting, err := all(ctx, s.reader, func(c *board.Card) []any { return []any{asJSON(c)} }, `
		SELECT c.doc FROM (
			SELECT repo_id, number, updated_at FROM summaries WHERE `+isHeldUp+` AND blocked = '' AND checks = $1 AND repo_id IN `+among(repos)+`
		) AS s JOIN cards c ON c.repo_id = s.repo_id AND c.number = s.number ORDER BY s.updated_at DESC`, forge.CheckFailed)
	for _, card := range waiting {
		state := states[card.Repo]
		red := card.Status.RedBase
		if red != nil && !slices.ContainsFunc(state.Red, func(known rule.RedBase) bool { return known.Branch == red.Branch }) {
			state.Red = append(state.Red, *red)
			states[card.Repo] = state
		}
	}
	return err
}

// noteBaseTrial keeps a result's preflight, unless a job that began later has reported one.
func (t *tx) noteBaseTrial(ctx context.Context, id job.Attempt, reported board.Job, result job.Result) error {
	order := reported.Order
	if result.Preflight.Verdict == "" || order.OtherBase {
		return nil
	}
	trial := board.BaseTrial{Branch: order.Base, Runner: reported.Runner, Commands: order.Commands.Fingerprint(), Gate: result.Preflight}
	return t.exec(ctx, `
		INSERT INTO base_trials (repo_id, tried_at, doc)
		SELECT repo_id, claimed_at, CAST($3 AS TEXT) FROM attempts WHERE job_id = $1 AND number = $2
		ON CONFLICT (repo_id) DO UPDATE SET tried_at = excluded.tried_at, doc = excluded.doc WHERE base_trials.tried_at <= excluded.tried_at`,
		id.Job, id.Number, asJSON(&trial))
}
