package store

import (
	"context"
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

	if repo.watch.RedBase {
		if err := t.routeToBases(ctx, hint); err != nil {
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
		if repo.watch.MayMakeCard(hint) {
			return t.mark(ctx, due.Card(board.Key{Repo: hint.Repo, Number: hint.Number}), prompt)
		}
		return t.markCards(ctx, prompt, t.now, `c.number = $2`, hint.Repo, hint.Number)
	case due.AboutPull:
		if err := t.routePull(ctx, hint); err != nil {
			return err
		}
		if err := t.markThreadOfPull(ctx, hint); err != nil {
			return err
		}
		return t.routeToCardOfPull(ctx, hint, repo.watch)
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

// routeToCardOfPull marks the card whose pull request it is, or else the one that it may become.
func (t *tx) routeToCardOfPull(ctx context.Context, hint due.Hint, watch reconcile.Watch) error {
	// The branch's name does not settle it, because a fork's can have any.
	if ofBranch, found := board.IssueOfBranch(hint.Branch); found {
		if err := t.markCards(ctx, prompt, t.now, `c.number = $2`, hint.Repo, ofBranch); err != nil {
			return err
		}
	}
	if err := t.markCards(ctx, prompt, t.now, `c.pull = $2 AND c.pull <> 0`, hint.Repo, hint.Number); err != nil {
		return err
	}
	if hint.Closed || !watch.MayMakeCard(hint) {
		return nil
	}
	return t.markSelected(ctx, due.KindCard, prompt, t.now, `id, CAST($2 AS BIGINT), installation_id FROM repos
		WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM cards c WHERE c.repo_id = $1 AND c.pull = $2 AND c.pull <> 0)`, hint.Repo, hint.Number)
}
