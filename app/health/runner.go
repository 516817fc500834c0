package health

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
)

// Runner is a runner that is online.
type Runner struct {
	job.Runner
	// Busy counts all its jobs. Work lists those that the caller may see.
	Busy int
	Work []Work
	// Token is nil for a caller who may not see all that a scope could name.
	Token *Token
	// Serves is false if its token reaches no repository.
	Serves bool
}

// Token is a runner's token, as it is in use.
type Token struct {
	access.Token
	// Unmatched are the entries of its scope that reach no repository.
	Unmatched []string
	// Runners names those online that use it.
	Runners []string
}

// Work is a job that a runner holds.
type Work struct {
	Runner job.RunnerID
	Repo   forge.RepoName
	// Number is zero for a job of the repository itself.
	Number int
	Title  string
	Kind   job.Kind
	Since  time.Time
}

// Runners lists those that serve any of the caller's repositories, by name.
func (u *Health) Runners(ctx context.Context, caller access.Caller) ([]Runner, error) {
	repos, err := u.repos(ctx, caller)
	if err != nil {
		return nil, err
	}
	online, err := u.online(ctx, caller, repos)
	if err != nil {
		return nil, err
	}
	running, err := u.Store.RunningJobs(ctx)
	names := board.Installed(repos)
	runners := make([]Runner, len(online))
	for i, presence := range online {
		work := slices.DeleteFunc(slices.Clone(running), func(w Work) bool { return w.Runner != presence.Runner.ID })
		runners[i] = Runner{Runner: presence.Runner, Busy: len(work), Serves: reachesAny(presence, repos)}
		if caller.Scope.Unlimited() {
			runners[i].Token = &Token{Token: access.Token{Name: presence.Token, Scope: presence.Scope}, Unmatched: presence.Scope.Unmatched(names)}
		}
		runners[i].Work = slices.DeleteFunc(work, func(w Work) bool { return !caller.Scope.Covers(w.Repo) })
	}
	return runners, err
}

func (u *Health) online(ctx context.Context, caller access.Caller, repos []board.Repo) ([]dispatch.Presence, error) {
	online, err := u.Store.OnlineRunners(ctx)
	slices.SortStableFunc(online, func(a, b dispatch.Presence) int { return strings.Compare(a.Runner.Name, b.Runner.Name) })
	return slices.DeleteFunc(online, func(p dispatch.Presence) bool {
		return !caller.Scope.Unlimited() && !reachesAny(p, repos)
	}), err
}

func reachesAny(runner dispatch.Presence, repos []board.Repo) bool {
	return slices.ContainsFunc(repos, func(r board.Repo) bool { return runner.Scope.Covers(r.Name) })
}

// RunnerTokens lists those that are live, oldest first.
func (u *Health) RunnerTokens(ctx context.Context, caller access.Caller) (live []Token, err error) {
	if err := caller.RequireEverywhere(access.RoleAdmin); err != nil {
		return nil, err
	}
	repos, err := u.repos(ctx, caller)
	if err != nil {
		return nil, err
	}
	online, err := u.online(ctx, caller, repos)
	if err != nil {
		return nil, err
	}
	users := map[string][]string{}
	for _, presence := range online {
		users[presence.Token] = append(users[presence.Token], presence.Runner.Name)
	}
	names := board.Installed(repos)
	tokens, err := u.Store.Tokens(ctx)
	for _, token := range tokens {
		if token.Role == access.RoleRunner && token.RevokedAt.IsZero() {
			live = append(live, Token{Token: token, Unmatched: token.Scope.Unmatched(names), Runners: users[token.Name]})
		}
	}
	return live, err
}

// CreateRunnerToken returns the secret, which is never shown again. No entries mean every account.
// The secret is made from random, so a second call with the same one finds its token and adds none.
func (u *Health) CreateRunnerToken(ctx context.Context, caller access.Caller, name string, entries []string, random string) (string, error) {
	if err := caller.RequireEverywhere(access.RoleAdmin); err != nil {
		return "", err
	}
	if len(entries) == 0 {
		entries = access.Everywhere()
	}
	scope, err := access.ParseScope(entries)
	if err != nil {
		return "", query.Invalid.Errorf("%v", err)
	} else if len(scope) == 0 {
		return "", query.Invalid.Errorf("the scope names no account or repository")
	}
	token, secret, err := access.NewTokenFrom(random, strings.TrimSpace(name), access.RoleRunner, scope, u.Now())
	if err != nil {
		return "", query.Invalid.Errorf("%v", err)
	}
	known, err := u.Store.Tokens(ctx)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(known, func(t access.Token) bool { return t.Hash == token.Hash }) {
		return secret, nil
	}
	if slices.ContainsFunc(known, func(t access.Token) bool { return t.Name == token.Name && t.RevokedAt.IsZero() }) {
		return "", query.Conflict.Errorf("a token named %q exists; revoke it, or choose another name", token.Name)
	}
	return secret, u.Store.AddToken(ctx, token)
}

// RevokeRunnerToken revokes one. Its runner's jobs pass to others.
func (u *Health) RevokeRunnerToken(ctx context.Context, caller access.Caller, name string) error {
	tokens, err := u.RunnerTokens(ctx, caller)
	if err != nil {
		return err
	}
	switch at := slices.IndexFunc(tokens, func(t Token) bool { return t.Name == name }); {
	case at < 0:
		return query.NotFound.Errorf("no runner token is named %.64q", name)
	case tokens[at].IsLocal():
		return query.Conflict.Errorf("this is the token of the service's own runner, and revoking it would stop the service")
	}
	return u.Store.RevokeToken(ctx, name)
}
