package store

import (
	"context"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policycheck"
)

// routePull has a pull request's policy checked when a hint may mean a new head.
func (t *tx) routePull(ctx context.Context, hint due.Hint) error {
	switch {
	case hint.Closed:
		return t.exec(ctx, `DELETE FROM policy_checks WHERE repo_id = $1 AND number = $2`, hint.Repo, hint.Number)
	case hint.Commit != "", hint.Polled:
		return t.markPolicyCheck(ctx, hint.Repo, hint.Number, hint.Commit)
	}
	return nil
}

// markOwnPull stands in for the webhook of a pull request that Drover opened,
// which is dropped as an echo.
func (t *tx) markOwnPull(ctx context.Context, was, card board.Card) error {
	if card.Pull == 0 || card.Lane == board.Done || card.Evidence.Head == "" || card.Pull == was.Pull && card.Evidence.Head == was.Evidence.Head {
		return nil
	}
	return t.markPolicyCheck(ctx, card.Repo, card.Pull, card.Evidence.Head)
}

// markPolicyCheck passes over the head that it was last given, unless that is unknown.
func (t *tx) markPolicyCheck(ctx context.Context, repo forge.RepoID, pull int, head job.SHA) error {
	news, err := t.changed(ctx, `
		INSERT INTO policy_checks (repo_id, number, head) VALUES ($1, $2, $3)
		ON CONFLICT (repo_id, number) DO UPDATE SET head = excluded.head
		WHERE excluded.head = '' OR excluded.head <> policy_checks.head`, repo, pull, storable(string(head)))
	if err != nil || !news {
		return err
	}
	return t.mark(ctx, due.PolicyCheck(repo, pull), unhurried)
}

// LoadPolicyCheck gives what a pass over a pull request's policy starts from.
func (s *Store) LoadPolicyCheck(ctx context.Context, id forge.RepoID, pull int) (repo board.Repo, progress policycheck.Progress, err error) {
	into := func(r *board.Repo) []any { return append(repoColumns(r), asJSON(&progress)) }
	repo, err = one(ctx, s.reader, into,
		`SELECT `+repoFields+`, k.doc FROM repos r LEFT JOIN policy_checks k ON k.repo_id = r.id AND k.number = $2 WHERE r.id = $1`, id, pull)
	return repo, progress, err
}

// SavePolicyCheck stores how far the check of a pull request's policy has come.
func (s *Store) SavePolicyCheck(ctx context.Context, lease due.Lease, progress policycheck.Progress) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		return t.exec(ctx, `UPDATE policy_checks SET doc = $3 WHERE repo_id = $1 AND number = $2`, lease.ID, lease.Number, asJSON(&progress))
	})
}
