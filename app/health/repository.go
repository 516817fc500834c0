package health

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
)

// Repository is how one repository is set up.
type Repository struct {
	board.Repo
	URL string
	// Settings are the policy in force: while there are Problems, the last valid one.
	Settings []policy.Setting
	Problems []string
	// Preflights has one for each runner that serves it, unless the policy asks for none.
	Preflights   []Preflight
	PreflightOff bool
}

// Preflight is how setup and gate fare on a repository's clean base, on one runner.
type Preflight struct {
	RunnerID job.RunnerID
	Runner   string
	Repo     forge.RepoName
	// Failure is nil unless the last one failed. It is then tried again at Again.
	Failure *job.Failure
	Again   time.Time
}

// Repository answers from the store alone.
func (u *Health) Repository(ctx context.Context, caller access.Caller, name forge.RepoName) (Repository, error) {
	repo, err := u.repo(ctx, caller, name)
	if err != nil {
		return Repository{}, err
	}
	rules, problems := repo.Rules()
	inForce := repo.Policy
	if len(problems) > 0 {
		inForce = repo.ValidPolicy
	}
	out := Repository{Repo: repo, URL: u.pageOf(repo.Name), Settings: policy.Settings(inForce.Files()...), Problems: problems, PreflightOff: !rules.Preflight}
	if !out.PreflightOff {
		out.Preflights, err = u.preflights(ctx, repo.Name)
	}
	return out, err
}

func (u *Health) pageOf(repo forge.RepoName) string { return u.GitHub.Site().Web + "/" + string(repo) }

func (u *Health) preflights(ctx context.Context, repo forge.RepoName) (preflights []Preflight, err error) {
	online, err := u.Store.OnlineRunners(ctx)
	if err != nil {
		return nil, err
	}
	failing, err := u.Store.FailingPreflights(ctx)
	for _, presence := range online {
		if !presence.Scope.Covers(repo) {
			continue
		}
		preflight := Preflight{RunnerID: presence.Runner.ID, Repo: repo}
		if at := slices.IndexFunc(failing, func(p Preflight) bool { return p.RunnerID == preflight.RunnerID && p.Repo == repo }); at >= 0 {
			preflight = failing[at]
		}
		preflight.Runner = presence.Runner.Name
		preflights = append(preflights, preflight)
	}
	return preflights, err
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

// Examine gives doctor's findings on a repository, which takes several calls to
// GitHub. Those on the service and the whole account are the operator's alone.
func (u *Health) Examine(ctx context.Context, caller access.Caller, name forge.RepoName) (doctor.Findings, error) {
	repo, err := u.repo(ctx, caller, name)
	if err != nil {
		return nil, err
	}
	findings := u.visits.share(repo.ID, u.Now(), func() doctor.Findings {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), visitLimit)
		defer cancel()
		return u.Doctor.Examine(ctx, repo.Name)
	})
	return slices.DeleteFunc(slices.Clone(findings), func(f doctor.Finding) bool {
		return !caller.Scope.Unlimited() && !strings.EqualFold(f.Subject, string(repo.Name)) && f.Check != doctor.Permissions
	}), nil
}

const (
	// visitLife keeps a reader who reloads from spending the App's rate limit.
	visitLife  = 30 * time.Second
	visitLimit = 20 * time.Second
)

// visits caches doctor's findings.
type visits struct {
	mu     sync.Mutex
	recent map[forge.RepoID]visit
}

type visit struct {
	at       time.Time
	findings func() doctor.Findings
}

func (v *visits) share(repo forge.RepoID, now time.Time, examine func() doctor.Findings) doctor.Findings {
	v.mu.Lock()
	if v.recent == nil {
		v.recent = map[forge.RepoID]visit{}
	}
	maps.DeleteFunc(v.recent, func(_ forge.RepoID, old visit) bool { return now.Sub(old.at) > visitLife })
	shared, found := v.recent[repo]
	if !found {
		shared = visit{at: now, findings: sync.OnceValue(examine)}
		v.recent[repo] = shared
	}
	v.mu.Unlock()
	return shared.findings()
}
