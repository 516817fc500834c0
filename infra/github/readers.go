package github

import (
	"context"
	"net/http"
	"net/url"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/forge"
)

// LookUp finds a repository as an installation sees it. A former name finds none.
func (a *App) LookUp(ctx context.Context, id forge.InstallationID, name forge.RepoName) (forge.Repository, error) {
	found, _, err := a.clientFor(id).Repositories.Get(repeated(ctx), string(name.Owner()), name.Short())
	if hasStatus(err, http.StatusMovedPermanently, http.StatusForbidden, http.StatusNotFound, http.StatusUnavailableForLegalReasons) {
		return forge.Repository{}, nil
	}
	return forge.Repository{
		ID: forge.RepoID(found.GetID()), Name: forge.RepoName(found.GetFullName()),
		CloneURL: found.GetCloneURL(), Visibility: forge.Visibility(found.GetVisibility()),
	}, err
}

// Readers lists all who have a role in a repository: their own, a team's or the organisation's.
func (a *App) Readers(ctx context.Context, id forge.InstallationID, name forge.RepoName) ([]forge.Login, error) {
	// Without this permission a list could lack the organisation's members, and look complete.
	installation, err := a.Installation(ctx, id)
	if err != nil {
		return nil, err
	}
	if installation.Organization && installation.Permissions["members"] == "" {
		return nil, forge.ErrReadersHidden
	}
	people, err := pages(func(page rest.ListOptions) ([]*rest.User, *rest.Response, error) {
		options := &rest.ListCollaboratorsOptions{ListOptions: page}
		return a.clientFor(id).Repositories.ListCollaborators(repeated(ctx), string(name.Owner()), name.Short(), options)
	})
	if hasStatus(err, http.StatusForbidden, http.StatusNotFound) {
		return nil, forge.ErrReadersHidden
	}
	var readers []forge.Login
	for _, person := range people {
		readers = append(readers, forge.Login(person.GetLogin()))
	}
	return readers, err
}

// CanRead reports whether a person reads a repository, with a role or by its visibility.
func (a *App) CanRead(ctx context.Context, id forge.InstallationID, name forge.RepoName, who forge.Login) (bool, error) {
	level, _, err := a.clientFor(id).Repositories.GetPermissionLevel(repeated(ctx), string(name.Owner()), name.Short(), url.PathEscape(string(who)))
	if hasStatus(err, http.StatusNotFound) {
		return false, nil
	}
	if hasStatus(err, http.StatusForbidden) {
		return false, forge.ErrReadersHidden
	}
	return level.GetPermission() != "" && level.GetPermission() != "none", err
}
