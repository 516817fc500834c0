package store

import (
	"context"
	"fmt"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// Chores lists a repository's of one kind, newest first.
func (s *Store) Chores(ctx context.Context, repo forge.RepoID, work job.Kind) ([]board.FiledChore, error) {
	return chores(ctx, s.reader, repo, work)
}

func chores(ctx context.Context, q querier, repo forge.RepoID, work job.Kind) ([]board.FiledChore, error) {
	type agendaOfCard struct {
		Agenda *board.Agenda `json:"agenda"`
	}
	into := func(c *board.FiledChore) []any {
		return append(filingColumns(&c.Filing), &c.Lane, asJSON(&agendaOfCard{Agenda: &c.Agenda}))
	}
	return all(ctx, q, into, `
		SELECT f.*, coalesce(c.lane, ''), c.doc FROM (`+selectFilings+` WHERE repo_id = $1 AND chore = $2) AS f
		LEFT JOIN cards c ON c.repo_id = f.repo_id AND c.number = f.number ORDER BY 2`, repo, work)
}

// AddChore stores the intent to create a chore's issue, unless one of its kind is
// under way. It gives the name of whichever filing that is.
func (s *Store) AddChore(ctx context.Context, repo forge.RepoID, issue board.NewIssue) (name string, added bool, err error) {
	err = s.write(ctx, func(t *tx) (err error) {
		name, added, err = t.addChore(ctx, repo, issue)
		return err
	})
	return name, added, err
}

func (t *tx) addChore(ctx context.Context, repo forge.RepoID, issue board.NewIssue) (name string, added bool, err error) {
	if err := t.lockLinks(ctx); err != nil {
		return "", false, err
	}
	work := issue.Agenda.Work
	earlier, err := chores(ctx, t, repo, work)
	if err != nil {
		return "", false, err
	}
	for _, chore := range earlier {
		if chore.UnderWay(t.now) {
			return chore.Name, false, nil
		}
	}
	name = fmt.Sprintf("drover:%s:%d:%d", work, len(earlier)+1, millis(t.now))
	if err := t.addFiling(ctx, repo, name, issue, nil); err != nil {
		return "", false, err
	}
	return name, true, t.exec(ctx, `UPDATE filings SET chore = $3 WHERE repo_id = $1 AND key = $2`, repo, name, work)
}

func (t *tx) addChores(ctx context.Context, repo forge.RepoID, issues []board.NewIssue) error {
	for _, issue := range issues {
		if _, _, err := t.addChore(ctx, repo, issue); err != nil {
			return err
		}
	}
	return nil
}
