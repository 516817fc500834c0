package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	rest "github.com/google/go-github/v62/github"
	"golang.org/x/oauth2"

	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/session"
)

// signIn calls GitHub in a person's name, and so spends their rate limit, not the App's.
type signIn struct{ app *App }

// SignIn is nil for an App whose client id and secret are not known.
func (a *App) SignIn() session.Host {
	if a.clientID == "" || a.clientSecret == "" {
		return nil
	}
	return signIn{a}
}

func (s signIn) flow(attempt session.Attempt) *oauth2.Config {
	base := s.app.urls.Web + "/login/oauth/"
	return &oauth2.Config{
		ClientID: s.app.clientID, ClientSecret: s.app.clientSecret, RedirectURL: attempt.Callback(),
		Endpoint: oauth2.Endpoint{AuthURL: base + "authorize", TokenURL: base + "access_token", AuthStyle: oauth2.AuthStyleInParams},
	}
}

func (s signIn) AuthorizeURL(attempt session.Attempt) string {
	return s.flow(attempt).AuthCodeURL(attempt.State, oauth2.S256ChallengeOption(attempt.Verifier))
}

func (s signIn) Exchange(ctx context.Context, attempt session.Attempt, code string) (string, error) {
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: s.app.network, Timeout: requestTimeout})
	token, err := s.flow(attempt).Exchange(ctx, code, oauth2.VerifierOption(attempt.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.ErrorCode != "" {
		return "", fmt.Errorf("%w: %s", session.ErrRefused, refusal.ErrorCode)
	} else if err != nil {
		return "", err
	}
	return token.AccessToken, nil
}

func (s signIn) Identify(ctx context.Context, token string, served accounts.List) (forge.Login, session.Reach, error) {
	person := s.app.newClient(&oauth2.Transport{Base: s.app.network, Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})}, requestTimeout)
	user, response, err := person.Users.Get(ctx, "")
	if response != nil && response.StatusCode == http.StatusUnauthorized {
		err = session.ErrRefused
	}
	if err != nil {
		return "", session.Reach{}, err
	}
	reach, err := reachOf(ctx, person, served)
	return forge.Login(user.GetLogin()), reach, err
}

func reachOf(ctx context.Context, person client, served accounts.List) (reach session.Reach, err error) {
	installations, err := pages(func(page rest.ListOptions) ([]*rest.Installation, *rest.Response, error) {
		return person.Apps.ListUserInstallations(ctx, &page)
	})
	for _, installation := range installations {
		account := accounts.Identity{Login: forge.Login(installation.GetAccount().GetLogin()), ID: forge.AccountID(installation.GetAccount().GetID())}
		if installation.SuspendedAt != nil || !served.Serves(account) {
			continue
		}
		repos, err := pages(func(page rest.ListOptions) ([]*rest.Repository, *rest.Response, error) {
			list, response, err := person.Apps.ListUserRepos(ctx, installation.GetID(), &page)
			if err != nil {
				return nil, nil, err
			}
			return list.Repositories, response, nil
		})
		if err != nil {
			return session.Reach{}, err
		}
		for _, repo := range repos {
			name := strings.ToLower(repo.GetFullName())
			reach.Read = append(reach.Read, name)
			if repo.Permissions["push"] {
				reach.Write = append(reach.Write, name)
			}
		}
	}
	return reach, err
}
