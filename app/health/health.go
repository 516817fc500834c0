// Package health tells those who run Drover how its runners and repositories
// stand, and reads from GitHub what the console shows and the store lacks. Each
// use case takes a caller, and shows nothing outside their scope.
package health

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/notify"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/setup"
)

// Store is the store as these use cases need it.
type Store interface {
	// Repos includes those that the App is no longer on.
	Repos(ctx context.Context) ([]board.Repo, error)
	Installations(ctx context.Context) ([]board.Installation, error)
	// Pauses says who has made each. It has zero for the whole service.
	Pauses(ctx context.Context) (map[forge.RepoID]forge.Login, error)
	BaseStates(ctx context.Context, repos []forge.RepoID) (map[forge.RepoID]board.BaseState, error)
	// Chores has the newest first.
	Chores(ctx context.Context, repo forge.RepoID, work job.Kind) ([]board.FiledChore, error)
	OnlineRunners(ctx context.Context) ([]dispatch.Presence, error)
	RunningJobs(ctx context.Context) ([]Work, error)
	FailingPreflights(ctx context.Context) ([]Preflight, error)

	Destinations(ctx context.Context) ([]notify.Destination, error)

	Tokens(ctx context.Context) ([]access.Token, error)
	AddToken(ctx context.Context, token access.Token) error
	RevokeToken(ctx context.Context, name string) error
}

// Host is GitHub as these use cases need it.
type Host interface {
	Site() setup.Site
	DefaultBranch(ctx context.Context, repo board.Repo) (string, error)
	Patches(ctx context.Context, repo board.Repo, pull, page int) (forge.Patches, error)
}

// Health is the use cases.
type Health struct {
	Store  Store
	GitHub Host
	Doctor *doctor.Doctor
	Now    func() time.Time

	visits visits
}

// repos lists the caller's, by name.
func (u *Health) repos(ctx context.Context, caller access.Caller) ([]board.Repo, error) {
	if err := caller.Require(access.RoleRead); err != nil {
		return nil, err
	}
	repos, err := u.Store.Repos(ctx)
	return slices.DeleteFunc(repos, func(r board.Repo) bool { return r.Standing == board.Removed || !caller.Scope.Covers(r.Name) }), err
}

func (u *Health) repo(ctx context.Context, caller access.Caller, name forge.RepoName) (board.Repo, error) {
	repos, err := u.repos(ctx, caller)
	if err != nil {
		return board.Repo{}, err
	}
	return named(repos, name)
}

func named(repos []board.Repo, name forge.RepoName) (board.Repo, error) {
	at := slices.IndexFunc(repos, func(r board.Repo) bool { return strings.EqualFold(string(r.Name), string(name)) })
	if at < 0 {
		return board.Repo{}, query.ErrNoBoard
	}
	return repos[at], nil
}

// Pauses says what is held.
type Pauses struct {
	Service bool
	by      map[forge.RepoID]forge.Login
}

// ByName reports whether a repository would stay paused if the service were resumed.
func (p Pauses) ByName(repo forge.RepoID) bool {
	_, paused := p.by[repo]
	return paused
}

// Who names whoever has paused a repository by its name.
func (p Pauses) Who(repo forge.RepoID) string { return rule.Pause{By: p.by[repo]}.Who() }

// WhoOfService names whoever has paused the service.
func (p Pauses) WhoOfService() string { return p.Who(everyRepo) }

// everyRepo stands for the service among the pauses.
const everyRepo forge.RepoID = 0

// Pauses tells the two causes of a paused board apart.
func (u *Health) Pauses(ctx context.Context, caller access.Caller) (Pauses, error) {
	if err := caller.Require(access.RoleRead); err != nil {
		return Pauses{}, err
	}
	by, err := u.Store.Pauses(ctx)
	_, service := by[everyRepo]
	return Pauses{Service: service, by: by}, err
}
