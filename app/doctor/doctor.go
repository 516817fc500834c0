// Package doctor finds out why Drover would not work, and says how to fix it.
package doctor

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/notify"
	"github.com/drover/drover/app/project"
	"github.com/drover/drover/app/setup"
)

// Store is the store as the doctor needs it.
type Store interface {
	Roster(ctx context.Context) (accounts.Roster, error)
	// Health fails for a store that has no room, or takes no writes.
	Health(ctx context.Context) error
	OnlineRunners(ctx context.Context) ([]dispatch.Presence, error)
	PreflightFailures(ctx context.Context, repo forge.RepoID) (map[job.RunnerID]*job.Failure, error)
	BaseStates(ctx context.Context, repos []forge.RepoID) (map[forge.RepoID]board.BaseState, error)
	Repos(ctx context.Context) ([]board.Repo, error)
	Projects(ctx context.Context, id forge.InstallationID) ([]project.State, error)
	Destinations(ctx context.Context) ([]notify.Destination, error)
	RefusedItems(ctx context.Context, id forge.InstallationID, choice project.Choice) ([]project.Item, error)
}

// Host is GitHub as the doctor needs it.
type Host interface {
	project.Finder
	// Describe returns ErrKeyRefused when GitHub does not accept the App's key.
	Describe(ctx context.Context) (setup.App, error)
	Webhook(ctx context.Context) (Webhook, error)
	Installations(ctx context.Context) ([]board.Installation, error)
	Repositories(ctx context.Context, id forge.InstallationID) ([]board.Repo, error)
	ReadPolicy(ctx context.Context, repo board.Repo) (string, error)
	// TryCard takes an empty base for the default branch.
	TryCard(ctx context.Context, repo board.Repo, base string) (Trial, error)
}

// Doctor examines one service's settings. It changes nothing.
type Doctor struct {
	// Store is nil when it cannot be opened; the rest is still examined.
	Store    Store
	GitHub   Host
	Site     setup.Site
	Accounts access.Scope
	// Webhooks is true when the service has a webhook secret.
	Webhooks bool
	// PublicURL is where GitHub should reach the service, if that is known.
	PublicURL string
}

// visit is one examination, with what every check may rely on.
type visit struct {
	*Doctor
	app     setup.App
	roster  accounts.Roster
	runners []dispatch.Presence
}

// The checks of each installation that is served, and of each of its repositories.
var (
	installationChecks = []func(*visit, context.Context, board.Installation) Findings{
		(*visit).checkPermissions,
		(*visit).checkEvents,
	}
	repoChecks = []func(*visit, context.Context, board.Repo) Findings{
		(*visit).checkPolicy,
		(*visit).checkRunners,
		(*visit).checkBase,
	}
)

// parallelRepos is gentle on GitHub, which asks for few requests at a time.
const parallelRepos = 4

// Examine runs every check. Given a repository, it passes over all others.
func (d *Doctor) Examine(ctx context.Context, only forge.RepoName) Findings {
	v := &visit{Doctor: new(*d)}
	findings := v.meetRunners(ctx)
	// Whoever asks about one repository need not be the operator.
	if only == "" {
		findings = append(findings, v.checkDestinations(ctx)...)
	}
	findings = append(findings, v.checkScopes(ctx)...)
	findings = append(findings, v.meetAccounts(ctx)...)
	key := v.meetApp(ctx)
	if findings = append(findings, key...); !key.Healthy() {
		return findings
	}
	findings = append(findings, v.checkDeliveries(ctx)...)

	installations, err := d.GitHub.Installations(ctx)
	if err != nil {
		return append(findings, about(Installation, "").unread(err)...)
	}
	wanted := v.wantedAccounts()
	if only != "" {
		wanted = access.Scope{string(only.Owner())}
		installations = slices.DeleteFunc(installations, func(i board.Installation) bool { return !i.Account.Is(only.Owner()) })
	}
	findings = append(findings, v.checkInstalled(wanted, installations)...)
	for _, installation := range installations {
		findings = append(findings, v.examineInstallation(ctx, installation, only)...)
	}
	return findings
}

func (v *visit) examineInstallation(ctx context.Context, installation board.Installation, only forge.RepoName) Findings {
	it := about(Installation, string(installation.Account))
	switch {
	case !v.roster.Serves(accounts.Of(installation)):
		return v.checkUnserved(installation, only != "")
	case installation.Standing == board.Suspended:
		return it.problem("the installation is suspended").fix("Whoever suspended it can unsuspend it.", v.settingsOf(installation))
	}
	var findings Findings
	for _, check := range installationChecks {
		findings = append(findings, check(v, ctx, installation)...)
	}
	repos, found := v.listRepos(ctx, installation, only)

	perRepo := make([]Findings, len(repos))
	var group errgroup.Group
	group.SetLimit(parallelRepos)
	for n := range repos {
		group.Go(func() error {
			var err error
			if repos[n].Policy.Own, err = v.GitHub.ReadPolicy(ctx, repos[n]); err != nil {
				repos[n].Policy.Own, perRepo[n] = board.UnreadablePolicy, about(Policy, string(repos[n].Name)).unread(err)
				return nil
			}
			for _, check := range repoChecks {
				perRepo[n] = append(perRepo[n], check(v, ctx, repos[n])...)
			}
			// It takes several calls, too many to make for every repository.
			if only != "" {
				perRepo[n] = append(perRepo[n], v.checkCard(ctx, repos[n])...)
			}
			return nil
		})
	}
	_ = group.Wait() // A check's failure is a finding.
	return slices.Concat(findings, found, v.checkProjects(ctx, installation, repos), slices.Concat(perRepo...))
}
