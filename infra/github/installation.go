package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// installationJSON keeps the permissions as a map, since go-github drops those
// that it has no field for.
type installationJSON struct {
	ID      forge.InstallationID `json:"id"`
	Account struct {
		ID    forge.AccountID `json:"id"`
		Login forge.Login     `json:"login"`
		Type  string          `json:"type"`
	} `json:"account"`
	Permissions map[string]board.Access `json:"permissions"`
	Events      []string                `json:"events"`
	CreatedAt   time.Time               `json:"created_at"`
	UpdatedAt   time.Time               `json:"updated_at"`
	SuspendedAt *time.Time              `json:"suspended_at"`
}

func (i installationJSON) fact() board.Installation {
	installation := board.Installation{
		ID: i.ID, Account: i.Account.Login, AccountID: i.Account.ID, Organization: i.Account.Type == "Organization",
		Standing: board.Active, Permissions: i.Permissions, Events: i.Events, CreatedAt: i.CreatedAt, UpdatedAt: i.UpdatedAt,
	}
	if i.SuspendedAt != nil {
		installation.Standing = board.Suspended
	}
	return installation
}

// Installations lists everywhere that the App is installed.
func (a *App) Installations(ctx context.Context) ([]board.Installation, error) {
	// Read here, before there is any work, so that intake knows the App's own echo.
	if _, err := a.readBot(ctx); err != nil {
		return nil, err
	}
	listed, err := pages(func(page rest.ListOptions) ([]installationJSON, *rest.Response, error) {
		return get[[]installationJSON](ctx, a.appClient(), fmt.Sprintf("app/installations?per_page=%d&page=%d", page.PerPage, max(page.Page, 1)))
	})
	var installations []board.Installation
	for _, installation := range listed {
		installations = append(installations, installation.fact())
	}
	return installations, err
}

// Links gives the pages by which the App reaches another account.
func (a *App) Links(ctx context.Context) (accounts.Links, error) {
	app, err := a.readSelf(ctx)
	return accounts.Links{Install: app.InstallURL(), Visibility: a.Site().AdvancedSettings(app)}, err
}

// Installation reads one installation, and gives a deleted one as Removed.
func (a *App) Installation(ctx context.Context, id forge.InstallationID) (board.Installation, error) {
	installation, _, err := get[installationJSON](ctx, a.appClient(), fmt.Sprintf("app/installations/%d", id))
	if hasStatus(err, http.StatusNotFound) {
		return board.Installation{ID: id, Standing: board.Removed}, nil
	} else if err != nil {
		return board.Installation{}, err
	}
	a.installation(id).noteChange(installation.UpdatedAt)
	return installation.fact(), nil
}

// Repositories lists those that an installation reaches.
func (a *App) Repositories(ctx context.Context, id forge.InstallationID) ([]board.Repo, error) {
	total := 0
	listed, err := pages(func(page rest.ListOptions) ([]*rest.Repository, *rest.Response, error) {
		list, response, err := a.clientFor(id).Apps.ListRepos(polling(ctx), &page)
		if err != nil {
			return nil, nil, err
		}
		// The pages have shifted, and a repository that is skipped would lose its cards.
		if list.GetTotalCount() < total {
			return nil, nil, errors.New("the list of repositories changed while it was read")
		}
		total = list.GetTotalCount()
		return list.Repositories, response, nil
	})
	var repos []board.Repo
	for _, r := range listed {
		repo := board.Repo{ID: forge.RepoID(r.GetID()), Installation: id, Name: forge.RepoName(r.GetFullName()), CloneURL: r.GetCloneURL(), Standing: board.Active}
		if r.GetArchived() {
			repo.Standing = board.Archived
		}
		repos = append(repos, repo)
	}
	return repos, err
}
