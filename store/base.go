package store

import (
	"context"
	"maps"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/routine"
	"github.com/drover/drover/app/rule"
)

// Bases gives those of a repository whose checks are watched, by their branches.
func (s *Store) Bases(ctx context.Context, repo forge.RepoID) (map[string]routine.Base, error) {
	return watchedBases(ctx, s.reader, repo)
}

func watchedBases(ctx context.Context, q querier, repo forge.RepoID) (map[string]routine.Base, error) {
	rows, err := all(ctx, q, func(b *routine.Base) []any { return []any{asJSON(b)} }, `SELECT doc FROM bases WHERE repo_id = $1`, repo)
	bases := map[string]routine.Base{}
	for _, base := range rows {
		bases[base.Branch] = base
	}
	return bases, err
}

// RedBases gives those into which nothing is to be merged, by their branches.
func (s *Store) RedBases(ctx context.Context, repo forge.RepoID) (map[string]board.RedBase, error) {
	bases, err := s.Bases(ctx, repo)
	return redOf(bases), err
}

func redOf(bases map[string]routine.Base) map[string]board.RedBase {
	red := map[string]board.RedBase{}
	for branch, base := range bases {
		if base.Red != (board.RedBase{}) {
			red[branch] = base.Red
		}
	}
	return red
}

// FiledCard gives a filing with the lane and the block of its card. It is zero when there is no filing of that name.
func (s *Store) FiledCard(ctx context.Context, repo forge.RepoID, name string) (board.FiledChore, error) {
	filed, err := optional(ctx, s.reader, func(c *board.FiledChore) []any { return append(filingColumns(&c.Filing), &c.Lane, &c.Block) }, `
		SELECT f.*, coalesce(c.lane, ''), coalesce(c.blocked, '') FROM (`+filingByName+`) AS f
		LEFT JOIN cards c ON c.repo_id = f.repo_id AND c.number = f.number`, repo, name)
	if filed == nil {
		return board.FiledChore{}, err
	}
	return *filed, err
}

// CommitBases replaces a repository's bases, adds the filings, and marks the cards to which that is news.
func (s *Store) CommitBases(ctx context.Context, lease due.Lease, bases map[string]routine.Base, filings []routine.Filing) error {
	repo := lease.Repo()
	return s.writeUnder(ctx, lease, func(t *tx) error {
		before, err := watchedBases(ctx, t, repo)
		if err != nil {
			return err
		}
		if err := t.exec(ctx, `DELETE FROM bases WHERE repo_id = $1`, repo); err != nil {
			return err
		}
		for _, base := range bases {
			if err := t.exec(ctx, `INSERT INTO bases (repo_id, branch, head, doc) VALUES ($1, $2, $3, $4)`, repo, base.Branch, base.Head, asJSON(&base)); err != nil {
				return err
			}
		}
		for _, filing := range filings {
			if err := t.addFiling(ctx, repo, filing.Name, filing.Issue, nil); err != nil {
				return err
			}
		}
		if maps.Equal(redOf(before), redOf(bases)) {
			return nil
		}
		return t.markWaitingForBases(ctx, repo, before)
	})
}

// markWaitingForBases marks the cards with pull requests, and those that were filed to mend a base.
func (t *tx) markWaitingForBases(ctx context.Context, repo forge.RepoID, before map[string]routine.Base) error {
	for _, base := range before {
		if base.Spell == nil {
			continue
		}
		err := t.markSelected(ctx, due.KindCard, prompt, t.now, `
			f.repo_id, f.number, r.installation_id FROM filings f JOIN repos r ON r.id = f.repo_id WHERE f.repo_id = $1 AND f.key = $2 AND f.number > 0`,
			repo, base.Spell.Filing)
		if err != nil {
			return err
		}
	}
	return t.markCards(ctx, prompt, t.now, `c.lane = 'in_review'`, repo)
}

// routeToBases marks a repository's bases for a push to one of them, or a check on the head of one.
func (t *tx) routeToBases(ctx context.Context, hint due.Hint) error {
	marked := func(at time.Time, condition, value string) error {
		return t.markSelected(ctx, due.KindBases, prompt, at,
			`id, 0, installation_id FROM repos WHERE id = $1 AND EXISTS (SELECT 1 FROM bases WHERE repo_id = $1 AND `+condition+`)`, hint.Repo, storable(value))
	}
	switch hint.About {
	case due.AboutRepository:
		return t.mark(ctx, due.Bases(hint.Repo), prompt)
	case due.AboutRef:
		return marked(t.now, `branch = $2`, hint.Branch)
	case due.AboutCommit:
		return marked(t.now.Add(checkDelay), `head = $2`, string(hint.Commit))
	default:
		return nil
	}
}

// addSpells adds the bases that have stayed red to what pages show of them.
func (s *Store) addSpells(ctx context.Context, repos []forge.RepoID, states map[forge.RepoID]board.BaseState) error {
	type watched struct {
		repo forge.RepoID
		routine.Base
	}
	bases, err := all(ctx, s.reader, func(w *watched) []any { return []any{&w.repo, asJSON(&w.Base)} },
		`SELECT repo_id, doc FROM bases WHERE repo_id IN `+among(repos)+` ORDER BY branch`)
	for _, base := range bases {
		if base.Spell != nil {
			state := states[base.repo]
			state.Red = append(state.Red, rule.RedBase{Branch: base.Branch, Commit: base.Spell.FailedOn, Checks: base.Spell.Failures.Names()})
			states[base.repo] = state
		}
	}
	return err
}
