package github

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
)

// CreateMissingLabels leaves a label that exists, in any letter case, as it is.
// The first that is wanted is the one that people are waiting to use, so it goes
// ahead of the other labels of every repository.
func (a *App) CreateMissingLabels(ctx context.Context, repo board.Repo, wanted []board.LabelDefinition) error {
	ctx = deferrable(ctx)
	c := a.clientFor(repo.Installation)
	owner, name := place(repo)
	existing, err := pages(func(page rest.ListOptions) ([]*rest.Label, *rest.Response, error) {
		return c.Issues.ListLabels(ctx, owner, name, &page)
	})
	if err != nil {
		return err
	}
	missing := slices.DeleteFunc(slices.Clone(wanted), func(label board.LabelDefinition) bool {
		return slices.ContainsFunc(existing, func(has *rest.Label) bool { return strings.EqualFold(has.GetName(), label.Name) })
	})
	if len(missing) > 0 && missing[0] == wanted[0] {
		if err := a.createLabels(ctx, repo, missing[:1], urgentChoreBurst); err != nil {
			return err
		}
		missing = missing[1:]
	}
	return a.createLabels(ctx, repo, missing, choreBurst)
}

func (a *App) createLabels(ctx context.Context, repo board.Repo, missing []board.LabelDefinition, burst int) error {
	if allowed, err := a.allowChores(ctx, repo.Installation, len(missing), burst); !allowed {
		return cmp.Or(err, postponed(a.now().Add(5*time.Minute), "labels are created a few repositories at a time"))
	}
	c := a.clientFor(repo.Installation)
	owner, name := place(repo)
	for _, label := range missing {
		_, _, err := c.Issues.CreateLabel(ctx, owner, name, &rest.Label{Name: &label.Name, Color: &label.Color, Description: &label.Description})
		// A 422 is a label that was made meanwhile, as adding one to an issue does.
		if err != nil && !hasStatus(err, http.StatusUnprocessableEntity) {
			return err
		}
	}
	return nil
}
