package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
)

// listRepos gives the repositories to examine, each with its account's defaults.
func (v *visit) listRepos(ctx context.Context, installation board.Installation, only forge.RepoName) ([]board.Repo, Findings) {
	it := about(Installation, string(installation.Account))
	repos, err := v.GitHub.Repositories(ctx, installation.ID)
	if err != nil {
		return nil, it.unread(err)
	}
	if at := slices.IndexFunc(repos, func(r board.Repo) bool { return r.Name.Short() == board.DefaultsRepo }); at >= 0 {
		defaults, err := v.GitHub.ReadPolicy(ctx, repos[at])
		if err != nil {
			return nil, about(Policy, string(repos[at].Name)).unread(err)
		}
		for n := range repos {
			repos[n].Policy.Defaults = defaults
		}
	}
	if only != "" {
		return v.pick(repos, installation, only)
	}
	if repos = slices.DeleteFunc(repos, func(r board.Repo) bool { return r.Standing != board.Active }); len(repos) == 0 {
		return nil, it.problem("the App reaches no repository that it can work in").fix("Add one under \"Repository access\".", v.settingsOf(installation))
	}
	return repos, nil
}

func (v *visit) pick(repos []board.Repo, installation board.Installation, name forge.RepoName) ([]board.Repo, Findings) {
	it := about(Repository, string(name))
	switch at := slices.IndexFunc(repos, func(r board.Repo) bool { return strings.EqualFold(string(r.Name), string(name)) }); {
	case at < 0:
		return nil, it.problem("the App is installed, but not on this repository").
			fix("Check the name, and add it under \"Repository access\".", v.settingsOf(installation))
	case repos[at].Standing == board.Archived:
		return nil, it.problem("the repository is archived").fix("Unarchive it.", v.Site.Web+"/"+string(repos[at].Name)+"/settings")
	default:
		return repos[at : at+1], it.ok("the App is installed on it")
	}
}

func (v *visit) checkPolicy(_ context.Context, repo board.Repo) (findings Findings) {
	it := about(Policy, string(repo.Name))
	for _, mistake := range repo.PolicyMistakes() {
		findings = append(findings, it.problem("%s", mistake.Text).
			fix("Correct it on the default branch; `drover lint` checks it offline.", v.Site.PolicyFile(mistake.Home))...)
	}
	switch {
	case len(findings) > 0:
		return findings
	case repo.Policy == board.PolicyFiles{}:
		return it.ok("there is no %s, so the defaults apply", policy.Path)
	}
	return it.ok("the policy is valid")
}

// checkRunners puts a build to the rules that a claim would.
func (v *visit) checkRunners(ctx context.Context, repo board.Repo) Findings {
	if v.Store == nil {
		return nil
	}
	it := about(Runners, string(repo.Name))
	preflights, err := v.Store.PreflightFailures(ctx, repo.ID)
	if err != nil {
		return storeIsDown(err)
	}
	rules, _ := repo.Rules()
	build := board.Job{Order: job.Order{Kind: job.Build, RunsOn: rules.RunsOn, Preflight: rules.Preflight}}
	load := board.Load{Repo: repo}
	now := time.Now()
	var able []string
	var coders []job.Coder
	for _, presence := range v.runners {
		if !presence.Scope.Covers(repo.Name) {
			continue
		}
		runner := board.Runner{Runner: presence.Runner, Preflight: preflights[presence.Runner.ID]}
		load.Runners = append(load.Runners, runner)
		if build.Suits(runner, now) {
			able = append(able, runner.Name)
			coders = append(coders, runner.Coders...)
		}
	}
	switch {
	case slices.ContainsFunc(coders, func(coder job.Coder) bool { return coder.Answered }):
		return it.ok("%s can take its work", strings.Join(able, ", "))
	case len(able) > 0:
		return it.ok("%s can take its work, though no coder there has answered a prompt yet; `drover runner --check` tries them", strings.Join(able, ", "))
	case len(load.Runners) > 0:
		wait := board.Admit(build, load, now)
		return it.problem("no runner can take its work").fix(strings.TrimSpace(wait.Reason+" "+wait.NextAction), "")
	case len(v.runners) > 0:
		return it.problem("no online runner has a token that reaches it").
			fix(fmt.Sprintf("Start a runner with a token from `drover token create NAME --scope %s`.", repo.Name), "")
	}
	return it.problem("no runner is online").fix("Start `drover runner` with a token from `drover token create NAME`, or give `drover serve` a --coder.", "")
}

// checkBase tells only of failures, because Drover has not seen every commit of the base.
func (v *visit) checkBase(ctx context.Context, repo board.Repo) (findings Findings) {
	if v.Store == nil {
		return nil
	}
	states, err := v.Store.BaseStates(ctx, []forge.RepoID{repo.ID})
	if err != nil {
		return storeIsDown(err)
	}
	rules, _ := repo.Rules()
	for _, failure := range states[repo.ID].Under(rules).Failures() {
		findings = append(findings, about(Base, string(repo.Name)).warning("%s", strings.TrimSuffix(failure, "."))...)
	}
	return findings.fix("Mend the base, unless that is done. Drover looks again when a card needs it.", "")
}
