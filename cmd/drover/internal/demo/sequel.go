package demo

import (
	"context"
	"fmt"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/cmd/internal/service"
	"github.com/drover/drover/infra/drover"
)

// plan has an issue wait, unwritten, for a card of another account.
func (w *world) plan(ctx context.Context, sequel issue, blocker *thread) (*thread, error) {
	t := &thread{issue: sequel, repo: w.repos[len(w.repos)-1], after: blocker.name()}
	w.tell(t, maintainer, "plans %q through the API, for when %s is done", t.title, t.after)
	return t, w.awaitFiling(ctx, t)
}

// awaitFiling dispatches a planned issue, and again to learn its number: under
// one key, that creates it once.
func (w *world) awaitFiling(ctx context.Context, t *thread) error {
	api := drover.Client{URL: service.LocalURL(w.listener), Token: w.apiToken}
	out, err := drover.Call(ctx, api, catalog.Dispatch, commands.Dispatch{
		Repo: forge.RepoName(t.repo), Ready: true, After: []portfolio.Name{t.after},
		Work: commands.Work{Title: t.title, Spec: t.body, Keyed: commands.Keyed{Key: "sequel"}},
	})
	if err != nil {
		return fmt.Errorf("plan %q: %w", t.title, err)
	}
	if t.number = out.Number; t.number != 0 {
		w.tell(t, "Drover", "files the planned issue and makes it ready, since %s is merged in the other account", t.after)
	}
	return nil
}
