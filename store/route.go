package store

import (
	"context"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/reconcile"
)

// checkDelay lets a burst of check events cost one read.
const checkDelay = time.Second

// routing is what a hint's repository is looked up for.
type routing struct {
	installation forge.InstallationID
	standing     board.Standing
	policyRead   bool
	watch        reconcile.Watch
	// blocks is true when a card waits for one of its issues.
	blocks bool
	// linked is true when one of its issues is at either end of a link.
	linked bool
}

// route turns hints into due subjects.
func (t *tx) route(ctx context.Context, hints []due.Hint) error {
	repos := map[forge.RepoID]*routing{}
	for _, hint := range hints {
		repo, looked := repos[hint.Repo]
		if !looked {
			var err error
			repo, err = optional(ctx, t,
				func(r *routing) []any {
					return []any{&r.installation, &r.standing, &r.policyRead, asJSON(&r.watch), &r.blocks, &r.linked}
				},
				`SELECT installation_id, standing, policy_read, watch, EXISTS (SELECT 1 FROM waits WHERE on_repo_id = $1),
					EXISTS (SELECT 1 FROM edges WHERE origin = 'link' AND (repo_id = $1 OR on_repo_id = $1))
				FROM repos WHERE id = $1`, hint.Repo)
			if err != nil {
				return err
			}
			repos[hint.Repo] = repo
		}
		if err := t.routeOne(ctx, hint, repo); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) routeOne(ctx context.Context, hint due.Hint, repo *routing) error {
	if hint.About == due.AboutItem {
		return t.routeItem(ctx, hint.Installation, hint.Edit)
	}
	// News from where the store expects none means that its picture is out of
	// date. The passes that mend it go on to find the cards.
	if hint.About == due.AboutInstallation || repo == nil || repo.installation != hint.Installation || repo.standing != board.Active {
		return t.mark(ctx, due.Installation(hint.Installation), first)
	}
	if hint.About == due.AboutRepository && !hint.SamePolicy || !repo.policyRead {
		if err := t.mark(ctx, due.Repository(hint.Repo), first); err != nil {
			return err
		}
	}

	if hint.About == due.AboutRepository || hint.About == due.AboutRef && hint.Branch == repo.watch.Base {
		if err := t.retryPreflights(ctx, hint.Repo); err != nil {
			return err
		}
	}
	if hint.Number != 0 && repo.blocks {
		if err := t.markDependents(ctx, board.Key{Repo: hint.Repo, Number: hint.Number}); err != nil {
			return err
		}
	}

	if hint.Number != 0 && repo.linked {
		if err := t.markLinked(ctx, board.Key{Repo: hint.Repo, Number: hint.Number}); err != nil {
			return err
		}
	}

	if hint.OneOff {
		if err := t.mark(ctx, due.Thread(board.Key{Repo: hint.Repo, Number: hint.Number}), prompt); err != nil {
			return err
		}
	}
	return t.routeToCards(ctx, hint, repo)
}

func (t *tx) routeToCards(ctx context.Context, hint due.Hint, repo *routing) error {
	ofBranch, _ := board.IssueOfBranch(hint.Branch)
	switch hint.About {
	case due.AboutIssue:
		if hint.Commanded || slices.ContainsFunc(repo.watch.Labels, hint.Labels.Has) {
			return t.mark(ctx, due.Card(board.Key{Repo: hint.Repo, Number: hint.Number}), prompt)
		}
		return t.markCards(ctx, prompt, t.now, `c.number = $2`, hint.Repo, hint.Number)
	case due.AboutPull:
		if err := t.routePull(ctx, hint); err != nil {
			return err
		}
		if ofBranch != 0 {
			return t.markCards(ctx, prompt, t.now, `c.number = $2`, hint.Repo, ofBranch)
		}
		return t.markCards(ctx, prompt, t.now, `c.pull = $2 AND c.pull <> 0`, hint.Repo, hint.Number)
	case due.AboutRepository:
		return t.baseMoved(ctx, hint.Repo)
	case due.AboutRef:
		if hint.Branch == repo.watch.Base {
			return t.baseMoved(ctx, hint.Repo)
		}
		return t.markCards(ctx, prompt, t.now, `c.number = $2 AND c.lane <> 'done'`, hint.Repo, ofBranch)
	case due.AboutCommit:
		return t.markCards(ctx, prompt, t.now.Add(checkDelay), `c.head = $2 AND c.head <> '' AND c.lane <> 'done'`, hint.Repo, storable(string(hint.Commit)))
	default:
		return nil
	}
}
