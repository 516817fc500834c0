package health

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
)

// Repository is how one repository is set up.
type Repository struct {
	board.Repo
	URL string
	// Settings are the policy in force: while there are Mistakes, the last valid one.
	Settings []policy.Setting
	Mistakes []board.PolicyMistake
	Base     board.BaseState
	// Failing are the preflights that hold builds back from runners which are online.
	Failing      []Preflight
	PreflightOff bool
	// Served is true while a runner is online whose token reaches it.
	Served bool
	// Onboarding and Proposal are the latest chores of their kinds, or nil.
	Onboarding, Proposal *board.FiledChore
	Stamp                Stamp
}

// Preflight is how setup or the gate fails on a repository's clean base, on one runner.
type Preflight struct {
	RunnerID job.RunnerID
	Runner   string
	Repo     forge.RepoName
	Failure  *job.Failure
	// Again is when it is tried again.
	Again time.Time
}

// Repository answers from the store alone.
func (u *Health) Repository(ctx context.Context, caller access.Caller, name forge.RepoName) (Repository, error) {
	repo, err := u.repo(ctx, caller, name)
	if err != nil {
		return Repository{}, err
	}
	out, err := u.describe(ctx, repo)
	if err != nil {
		return Repository{}, err
	}
	out.Onboarding, err = u.latestChore(ctx, repo.ID, job.Onboard)
	if err != nil {
		return Repository{}, err
	}
	out.Proposal, err = u.latestChore(ctx, repo.ID, job.Teach)
	return out, err
}

// describe leaves the chores out.
func (u *Health) describe(ctx context.Context, repo board.Repo) (Repository, error) {
	rules, _ := repo.Rules()
	out := Repository{Repo: repo, URL: u.pageOf(repo.Name), Mistakes: repo.PolicyMistakes(), PreflightOff: !rules.Preflight}
	inForce := repo.Policy
	if len(out.Mistakes) > 0 {
		inForce = repo.ValidPolicy
	}
	out.Settings = policy.Settings(inForce.Files(repo.Name.Owner())...)

	bases, err := u.Store.BaseStates(ctx, []forge.RepoID{repo.ID})
	if err != nil {
		return Repository{}, err
	}
	out.Base = bases[repo.ID].Under(rules)
	online, err := u.Store.OnlineRunners(ctx)
	if err != nil {
		return Repository{}, err
	}
	online = slices.DeleteFunc(online, func(p dispatch.Presence) bool { return !p.Scope.Covers(repo.Name) })
	out.Served = len(online) > 0
	if rules.Preflight {
		out.Failing, err = u.failingOn(ctx, repo.Name, online)
		if err != nil {
			return Repository{}, err
		}
	}
	installations, err := u.Store.Installations(ctx)
	out.Stamp = stampOf(out, installations, online)
	return out, err
}

func (u *Health) pageOf(repo forge.RepoName) string { return u.GitHub.Site().Web + "/" + string(repo) }

func (u *Health) failingOn(ctx context.Context, repo forge.RepoName, runners []dispatch.Presence) (failing []Preflight, err error) {
	all, err := u.Store.FailingPreflights(ctx)
	for _, preflight := range all {
		at := slices.IndexFunc(runners, func(p dispatch.Presence) bool { return p.Runner.ID == preflight.RunnerID })
		if preflight.Repo == repo && at >= 0 {
			preflight.Runner = runners[at].Runner.Name
			failing = append(failing, preflight)
		}
	}
	return failing, err
}

func (u *Health) latestChore(ctx context.Context, repo forge.RepoID, work job.Kind) (*board.FiledChore, error) {
	chores, err := u.Store.Chores(ctx, repo, work)
	if err != nil || len(chores) == 0 {
		return nil, err
	}
	return &chores[0], nil
}

// RedBases says of which of some repositories the base is known to be red.
func (u *Health) RedBases(ctx context.Context, caller access.Caller, ids []forge.RepoID) (map[forge.RepoID]bool, error) {
	repos, err := u.repos(ctx, caller)
	if err != nil {
		return nil, err
	}
	bases, err := u.Store.BaseStates(ctx, ids)
	red := map[forge.RepoID]bool{}
	for _, repo := range repos {
		if base := bases[repo.ID]; len(base.Failures()) > 0 {
			rules, _ := repo.Rules()
			red[repo.ID] = len(base.Under(rules).Failures()) > 0
		}
	}
	return red, err
}

// PolicyEditor is the page on GitHub that edits a repository's policy, or creates
// it. It asks GitHub, whose editor wants the default branch by name.
func (u *Health) PolicyEditor(ctx context.Context, caller access.Caller, name forge.RepoName) (string, error) {
	repo, err := u.repo(ctx, caller, name)
	if err != nil {
		return "", err
	}
	branch, err := u.GitHub.DefaultBranch(ctx, repo)
	branch = (&url.URL{Path: "/" + branch}).EscapedPath()
	if repo.Policy.Own == "" {
		return u.pageOf(repo.Name) + "/new" + branch + "?filename=" + policy.Path, err
	}
	return u.pageOf(repo.Name) + "/edit" + branch + "/" + policy.Path, err
}
