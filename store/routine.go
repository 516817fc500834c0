package store

import (
	"context"
	"strings"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/app/routine"
)

// runOf comes before a routine's id in the chore column of its filings.
const runOf = "routine:"

// Routines gives a repository with its timers and its routines' last runs.
func (s *Store) Routines(ctx context.Context, repo forge.RepoID) (state routine.State, err error) {
	state.Repo, err = one(ctx, s.reader, repoColumns, repoByID, repo)
	if err != nil {
		return state, err
	}
	state.Timers, err = all(ctx, s.reader, func(t *routine.Timer) []any { return []any{asJSON(t), timeColumn{&t.Next}} },
		`SELECT doc, next_at FROM routines WHERE repo_id = $1 ORDER BY id`, repo)
	if err != nil {
		return state, err
	}
	state.Runs, err = lastRuns(ctx, s.reader, repo)
	return state, err
}

func lastRuns(ctx context.Context, q querier, repo forge.RepoID) (map[routine.ID]board.FiledChore, error) {
	type run struct {
		board.FiledChore
		chore string
	}
	runs, err := all(ctx, q, func(r *run) []any { return append(filingColumns(&r.Filing), &r.Lane, &r.chore) }, `
		SELECT f.*, coalesce(c.lane, ''), (SELECT chore FROM filings WHERE repo_id = $1 AND key = f.key)
		FROM (`+selectFilings+` WHERE id IN (
			SELECT max(id) FROM filings WHERE repo_id = $1 AND chore LIKE '`+runOf+`%' AND state <> 'withdrawn' GROUP BY chore)) AS f
		LEFT JOIN cards c ON c.repo_id = f.repo_id AND c.number = f.number`, repo)
	last := map[routine.ID]board.FiledChore{}
	for _, run := range runs {
		last[routine.ID(strings.TrimPrefix(run.chore, runOf))] = run.FiledChore
	}
	return last, err
}

// CommitRoutines stores the timers together with the filings, so that each time is used once.
func (s *Store) CommitRoutines(ctx context.Context, lease due.Lease, decision routine.Decision) error {
	repo := lease.Repo()
	return s.writeUnder(ctx, lease, func(t *tx) error {
		if err := t.exec(ctx, `DELETE FROM routines WHERE repo_id = $1`, repo); err != nil {
			return err
		}
		for _, timer := range decision.Timers {
			err := t.exec(ctx, `INSERT INTO routines (repo_id, id, next_at, doc) VALUES ($1, $2, $3, $4)`, repo, timer.ID, millis(timer.Next), asJSON(&timer))
			if err != nil {
				return err
			}
		}
		for id, former := range decision.Renamed {
			if err := t.exec(ctx, `UPDATE filings SET chore = $2 WHERE repo_id = $1 AND chore = $3`, repo, runOf+string(id), runOf+string(former)); err != nil {
				return err
			}
		}
		for _, filing := range decision.Filings {
			if _, err := t.addRun(ctx, repo, filing); err != nil {
				return err
			}
		}
		return nil
	})
}

// AddRun stores the intent to file a routine's issue, unless another run has come since
// the one that it follows. It gives the name of whichever filing that is.
func (s *Store) AddRun(ctx context.Context, repo forge.RepoID, filing routine.Filing) (name string, err error) {
	err = s.write(ctx, func(t *tx) (err error) {
		name, err = t.addRun(ctx, repo, filing)
		return err
	})
	return name, err
}

func (t *tx) addRun(ctx context.Context, repo forge.RepoID, filing routine.Filing) (name string, err error) {
	if err := t.lockLinks(ctx); err != nil {
		return "", err
	}
	same, err := optional(ctx, t, filingColumns, filingByName, repo, filing.Name)
	if err != nil || same != nil {
		return filing.Name, err
	}
	runs, err := lastRuns(ctx, t, repo)
	if err != nil {
		return "", err
	}
	id := routine.IDOf(filing.Issue.Trigger.Routine)
	if last := runs[id]; last.State == board.FilingPending || last.Number != filing.Issue.Trigger.After {
		return last.Name, nil
	}
	if err := t.addFiling(ctx, repo, filing.Name, filing.Issue, nil); err != nil {
		return "", err
	}
	return filing.Name, t.exec(ctx, `UPDATE filings SET chore = $3 WHERE repo_id = $1 AND key = $2`, repo, filing.Name, runOf+string(id))
}

// ReviseFiling replaces the issue of a filing that has yet to create it. Its marker stays.
func (s *Store) ReviseFiling(ctx context.Context, lease due.Lease, issue board.NewIssue) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		return t.exec(ctx, `UPDATE filings SET title = $2, doc = $3 WHERE id = $1`, -lease.Number, storable(issue.Title), asJSON(&issue))
	})
}

// WithdrawFiling stores that the policy no longer wants the issue.
func (s *Store) WithdrawFiling(ctx context.Context, lease due.Lease, why string) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		if err := t.setFiling(ctx, lease.Key(), board.FilingWithdrawn, why); err != nil {
			return err
		}
		return t.recordFiling(ctx, lease.Key(), board.Event{Type: board.EventWithdrawn, Detail: why})
	})
}

// markTriggers follows a change of policy. A repository that has never asked for routines or a mended base gets no pass for them.
func (t *tx) markTriggers(ctx context.Context, repo forge.RepoID, watch reconcile.Watch) error {
	if watch.Routines {
		if err := t.mark(ctx, due.Routines(repo), prompt); err != nil {
			return err
		}
	}
	if watch.RedBase {
		if err := t.mark(ctx, due.Bases(repo), prompt); err != nil {
			return err
		}
	}
	return t.markKnownTriggers(ctx, repo)
}

// markKnownTriggers marks the routines and the bases that are stored, of one repository or with zero of all.
func (t *tx) markKnownTriggers(ctx context.Context, repo forge.RepoID) error {
	const having = `id, 0, installation_id FROM repos WHERE CAST($1 AS BIGINT) IN (0, id) AND id IN `
	if err := t.markSelected(ctx, due.KindRoutines, prompt, t.now, having+`(SELECT repo_id FROM routines)`, repo); err != nil {
		return err
	}
	return t.markSelected(ctx, due.KindBases, prompt, t.now, having+`(SELECT repo_id FROM bases)`, repo)
}
