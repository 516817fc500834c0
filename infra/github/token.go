package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/reconcile"
)

// tokenMargin is the life that a token must have left, enough for a slow clone.
const tokenMargin = 15 * time.Minute

// installation is all that is kept per installation, so that one account's
// limits and failures never touch another's.
type installation struct {
	app       *App
	id        forge.InstallationID
	transport http.RoundTripper

	minting sync.Mutex
	// tokens holds the read-only token of each list of repositories, and under the empty
	// list the service's own.
	tokens map[string]job.Credential
	// changedAt is the installation's last change that the tokens reflect.
	changedAt time.Time

	policies sync.Map // board.RepoID → policyAt
	// ruleless has the token with which each repository was found to have no rulesets.
	ruleless sync.Map // board.RepoID → string
}

// wholeGrant narrows a token to no list of repositories.
var wholeGrant []forge.RepoID

func (a *App) installation(id forge.InstallationID) *installation {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.installations[id] == nil {
		i := &installation{app: a, id: id, tokens: map[string]job.Credential{}}
		i.transport = &judge{next: &conditional{next: i}, limits: limits{app: a, id: id}, distrust: i.forgetTokens}
		a.installations[id] = i
	}
	return a.installations[id]
}

// RoundTrip sends a request with the installation's token.
func (i *installation) RoundTrip(request *http.Request) (*http.Response, error) {
	credential, err := i.token(request.Context(), wholeGrant)
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+credential.Token)
	return i.app.network.RoundTrip(request)
}

func (i *installation) token(ctx context.Context, repos []forge.RepoID) (job.Credential, error) {
	i.minting.Lock()
	defer i.minting.Unlock()
	key := fmt.Sprint(repos)
	if cached := i.tokens[key]; time.Until(cached.ExpiresAt) > tokenMargin+i.app.Skew() {
		return cached, nil
	}
	options := &rest.InstallationTokenOptions{}
	for _, repo := range repos {
		options.RepositoryIDs = append(options.RepositoryIDs, int64(repo))
	}
	if len(repos) > 0 {
		options.Permissions = &rest.InstallationPermissions{Contents: new("read")}
	}
	minted, _, err := i.app.appClient().Apps.CreateInstallationToken(ctx, int64(i.id), options)
	if hasStatus(err, http.StatusForbidden, http.StatusNotFound) {
		return job.Credential{}, fmt.Errorf("%w: the installation is suspended or deleted", reconcile.ErrOutOfReach)
	} else if err != nil {
		return job.Credential{}, fmt.Errorf("mint a token: %w", err)
	}
	if minted.GetToken() == "" {
		return job.Credential{}, errors.New("mint a token: GitHub sent none")
	}
	i.tokens[key] = job.Credential{Token: minted.GetToken(), ExpiresAt: minted.GetExpiresAt().Time}
	return i.tokens[key], nil
}

func (i *installation) forgetTokens() {
	i.minting.Lock()
	defer i.minting.Unlock()
	clear(i.tokens)
}

// noteChange drops the tokens from before a change of permissions or repositories.
func (i *installation) noteChange(at time.Time) {
	i.minting.Lock()
	defer i.minting.Unlock()
	if !at.Equal(i.changedAt) {
		i.changedAt = at
		clear(i.tokens)
	}
}

// ReadCredential gives a token that reads a repository and these others, and does nothing else.
func (a *App) ReadCredential(ctx context.Context, repo board.Repo, siblings []forge.RepoID) (job.Credential, error) {
	return a.installation(repo.Installation).token(ctx, append([]forge.RepoID{repo.ID}, siblings...))
}

// SendGit sends a request of git's smart HTTP protocol to a repository, with
// the service's own credential. The request's URL is relative to the remote's.
func (a *App) SendGit(repo board.Repo, request *http.Request) (*http.Response, error) {
	installation := a.installation(repo.Installation)
	credential, err := installation.token(request.Context(), wholeGrant)
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	if request.URL, err = request.URL.Parse(repo.CloneURL + "/" + request.URL.String()); err != nil {
		return nil, err
	}
	request.SetBasicAuth("x-access-token", credential.Token)
	response, err := a.network.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		installation.forgetTokens()
	}
	return response, err
}
