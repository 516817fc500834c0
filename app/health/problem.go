package health

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/setup"
)

// Problem is something in the setup that holds work up. Its texts are plain, apart from `code spans`.
type Problem struct {
	Title, Reason string
	Remedy        Remedy
	// Repo is empty for a problem that is not one repository's.
	Repo forge.RepoName
	// URL is for VisitGitHub.
	URL string
}

// Remedy is what resolves a problem.
type Remedy string

// The remedies.
const (
	VisitGitHub       Remedy = "github"
	EditPolicy        Remedy = "policy"
	MendPreflight     Remedy = "preflight"
	SeeToRunners      Remedy = "runners"
	SeeToDestinations Remedy = "destinations"
	Resume            Remedy = "resume"
)

// scene is all that problems are found in, cut to one caller's scope.
type scene struct {
	caller        access.Caller
	site          setup.Site
	repos         []board.Repo
	installations []board.Installation
	runners       []dispatch.Presence
	preflights    []Preflight
	pauses        Pauses
}

// Problems answers from the store alone, those that hold up most first.
func (u *Health) Problems(ctx context.Context, caller access.Caller) ([]Problem, error) {
	repos, err := u.repos(ctx, caller)
	if err != nil {
		return nil, err
	}
	s := scene{caller: caller, site: u.GitHub.Site(), repos: repos}
	var errs [4]error
	s.installations, errs[0] = u.Store.Installations(ctx)
	s.runners, errs[1] = u.online(ctx, caller, repos)
	s.preflights, errs[2] = u.Store.FailingPreflights(ctx)
	s.pauses, errs[3] = u.Pauses(ctx, caller)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	undelivered, err := u.destinationProblems(ctx, caller)
	return slices.Concat(s.serviceProblems(), s.installationProblems(), s.runnerProblems(), s.policyProblems(), s.repoProblems(), undelivered), err
}

func (s scene) serviceProblems() (problems []Problem) {
	if s.pauses.Service {
		problems = append(problems, Problem{Title: "The service is paused", Reason: pausedBy(s.pauses.WhoOfService(), "the operator"), Remedy: Resume})
	}
	if len(s.repos) == 0 && s.caller.Scope.Unlimited() {
		problems = append(problems, Problem{
			Title: "The App is on no repository", Reason: "Install it on an allowed account. `drover doctor` gives the exact page.",
			Remedy: VisitGitHub, URL: s.site.Web + "/settings/apps",
		})
	}
	if len(s.runners) == 0 {
		problems = append(problems, Problem{
			Title: "No runner is online", Reason: "Cards wait until the operator starts `drover runner`, or gives `drover serve` a `--coder`.", Remedy: SeeToRunners,
		})
	}
	return problems
}

func (s scene) installationProblems() (problems []Problem) {
	for _, installation := range s.installations {
		if !slices.ContainsFunc(s.repos, func(r board.Repo) bool { return r.Installation == installation.ID }) {
			continue
		}
		report := func(title, reason string) {
			problems = append(problems, Problem{
				Title: fmt.Sprintf(title, installation.Account), Reason: reason, Remedy: VisitGitHub,
				URL: fmt.Sprintf("%s/installations/%d", s.site.Settings(installation.Account, installation.Organization), installation.ID),
			})
		}
		if installation.Standing == board.Suspended {
			report("The App is suspended on %s", "Drover can do nothing there until whoever suspended it unsuspends it.")
		}
		for _, needed := range setup.Permissions(installation.Organization) {
			if !needed.Optional && !needed.GrantedBy(installation.Permissions) {
				report("The App lacks a permission on %s", fmt.Sprintf(
					"Without `%s: %s`, Drover cannot %s. The App's owner adds it, and an owner of the account accepts.", needed.Name, needed.Access, needed.Purpose))
			}
		}
	}
	return problems
}

func (s scene) runnerProblems() (problems []Problem) {
	for _, presence := range s.runners {
		runner := presence.Runner
		if runner.Paused != "" {
			problems = append(problems, Problem{Title: "Runner " + runner.Name + " takes no jobs", Reason: "It says that " + runner.Paused + ".", Remedy: SeeToRunners})
		}
		if len(s.repos) > 0 && !reachesAny(presence, s.repos) {
			problems = append(problems, Problem{
				Title: "Runner " + runner.Name + " serves no repository", Remedy: SeeToRunners,
				Reason: fmt.Sprintf("Its token `%s` is for %s, where Drover has none. If that is mistyped, give it a new token.", presence.Token, prose.Quoted(presence.Scope)),
			})
		}
		for _, coder := range runner.Coders {
			if coder.Rest == nil || coder.Rest.Cause == job.RateLimited {
				continue
			}
			reason := "It is not logged in. Log it in on that machine, and work resumes by itself."
			if coder.Rest.Cause == job.ModelRefused {
				reason = "Its provider refused the model. Choose another in the runner's settings."
			}
			problems = append(problems, Problem{Title: fmt.Sprintf("Coder %s on %s cannot work", coder.Name, runner.Name), Reason: reason, Remedy: SeeToRunners})
		}
	}
	return problems
}

func pausedBy(who, resumer string) string {
	return fmt.Sprintf("It was paused by %s. No job starts and nothing is merged until %s resumes it.", who, resumer)
}

// policyProblems has one for each invalid file, although an account's defaults hold up all of its repositories.
func (s scene) policyProblems() (problems []Problem) {
	seen := map[forge.RepoName]bool{}
	for _, repo := range s.repos {
		// Only what has not been found valid is parsed, since there may be thousands.
		if repo.Standing != board.Active || repo.Policy == repo.ValidPolicy {
			continue
		}
		for _, mistake := range repo.PolicyMistakes() {
			if seen[mistake.Home] {
				continue
			}
			seen[mistake.Home] = true
			problem := Problem{Title: fmt.Sprintf("The policy of %s is invalid", repo.Name), Reason: mistake.Text, Remedy: EditPolicy, Repo: repo.Name}
			if mistake.Home.Short() == board.DefaultsRepo {
				problem.Title = fmt.Sprintf("The default policy of %s is invalid", mistake.Home.Owner())
				problem.Remedy = VisitGitHub
				problem.URL = s.site.PolicyFile(mistake.Home)
			}
			problems = append(problems, problem)
		}
	}
	return problems
}

func (s scene) repoProblems() (problems []Problem) {
	for _, repo := range s.repos {
		if repo.Standing != board.Active {
			continue
		}
		report := func(title, reason string, remedy Remedy) {
			problems = append(problems, Problem{Title: fmt.Sprintf(title, repo.Name), Reason: reason, Remedy: remedy, Repo: repo.Name})
		}
		if s.pauses.ByName(repo.ID) {
			report("%s is paused", pausedBy(s.pauses.Who(repo.ID), "a maintainer"), Resume)
		}
		if len(s.runners) > 0 && !slices.ContainsFunc(s.runners, func(p dispatch.Presence) bool { return p.Scope.Covers(repo.Name) }) {
			report("No runner serves %s", "None that is online has a token that reaches it.", SeeToRunners)
		}
		if at := slices.IndexFunc(s.preflights, func(p Preflight) bool { return p.Repo == repo.Name && s.isOnline(p.RunnerID) }); at >= 0 {
			report("The preflight of %s fails", s.preflights[at].Failure.Reason, MendPreflight)
		}
	}
	return problems
}

func (s scene) isOnline(runner job.RunnerID) bool {
	return slices.ContainsFunc(s.runners, func(p dispatch.Presence) bool { return p.Runner.ID == runner })
}
