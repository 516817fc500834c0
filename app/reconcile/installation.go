package reconcile

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

// InstallationStore is the store as the passes over installations need it.
type InstallationStore interface {
	// Installations lists those that have not been removed.
	Installations(ctx context.Context) ([]board.Installation, error)
	// SaveInstallation records an installation, and that it reaches exactly these
	// repositories. Those of a suspended one are kept as they are. A repository's
	// Since is stored only when it is new to the installation. What has changed
	// is marked due.
	SaveInstallation(ctx context.Context, lease due.Lease, installation board.Installation, repos []board.Repo) error
	MarkDue(ctx context.Context, subjects ...due.Subject) error
}

// InstallationHost is GitHub as the passes over installations need it.
type InstallationHost interface {
	PolicyHost
	Clock
	Installations(ctx context.Context) ([]board.Installation, error)
	// Installation gives a deleted one as Removed.
	Installation(ctx context.Context, id forge.InstallationID) (board.Installation, error)
	Repositories(ctx context.Context, id forge.InstallationID) ([]board.Repo, error)
}

// Installations makes the passes that find out where the App is installed.
type Installations struct {
	Store  InstallationStore
	GitHub InstallationHost
	// Accounts are those whose installations count.
	Accounts access.Scope
	// Interval is the time between passes over one subject.
	Interval time.Duration
	Now      func() time.Time
	Log      *slog.Logger
}

// AppPass finds installations that no webhook told of.
func (i *Installations) AppPass(ctx context.Context, _ due.Lease) (time.Time, error) {
	installed, err := i.GitHub.Installations(ctx)
	if err != nil {
		return time.Time{}, err
	}
	known, err := i.Store.Installations(ctx)
	if err != nil {
		return time.Time{}, err
	}
	var unknown []due.Subject
	for _, installation := range installed {
		if _, found := find(known, installation.ID); !found && i.Accounts.CoversAccount(installation.Account) {
			unknown = append(unknown, due.Installation(installation.ID))
		}
	}
	return i.Now().Add(i.Interval), i.Store.MarkDue(ctx, unknown...)
}

// Pass reads one installation and its list of repositories.
func (i *Installations) Pass(ctx context.Context, lease due.Lease) (time.Time, error) {
	known, err := i.Store.Installations(ctx)
	if err != nil {
		return time.Time{}, err
	}
	before, wasKnown := find(known, forge.InstallationID(lease.ID))
	began := i.Now()
	installation, err := i.GitHub.Installation(ctx, forge.InstallationID(lease.ID))
	if err != nil {
		return time.Time{}, err
	}
	if installation.Standing != board.Removed && !i.Accounts.CoversAccount(installation.Account) {
		i.Log.Warn("ignoring an installation outside the allowed accounts", "account", installation.Account)
		if !wasKnown {
			return time.Time{}, nil
		}
		if installation.Standing == board.Active {
			return i.Now().Add(i.Interval), i.setAside(ctx, lease, before, installation)
		}
	}
	if installation.Standing == board.Removed {
		if !wasKnown {
			return time.Time{}, nil
		}
		before.Standing = board.Removed
		return time.Time{}, i.Store.SaveInstallation(ctx, lease, before, nil)
	}

	var repos []board.Repo
	installation.ReadAt = before.ReadAt
	if installation.Standing == board.Active {
		// A new repository arrived after the last reading, and changed the installation.
		// A reading that is dated after this one was timed by a wrong clock.
		readAt := began.Add(i.GitHub.Skew())
		since := installation.UpdatedAt
		if last := before.ReadAt.Truncate(time.Second); last.After(since) && !last.After(readAt) {
			since = last
		}
		repos, err = i.readRepositories(ctx, installation.ID, since)
		if err != nil {
			return time.Time{}, err
		}
		installation.ReadAt = readAt
		if i.GitHub.Skew() != 0 {
			installation.ReadAt = readAt.Add(-board.ClockDoubt)
		}
	}
	return i.Now().Add(i.Interval), i.Store.SaveInstallation(ctx, lease, installation, repos)
}

// setAside has the cards of an account that is no longer served wait for it. Its
// repositories are listed once more, because the account may have been renamed.
func (i *Installations) setAside(ctx context.Context, lease due.Lease, before, installation board.Installation) error {
	if before.Standing == board.Unserved {
		return nil
	}
	repos, err := i.readRepositories(ctx, installation.ID, installation.UpdatedAt)
	if err != nil {
		return err
	}
	for n := range repos {
		if repos[n].Standing == board.Active {
			repos[n].Standing = board.Unserved
		}
	}
	installation.Standing = board.Unserved
	installation.ReadAt = before.ReadAt
	return i.Store.SaveInstallation(ctx, lease, installation, repos)
}

// readRepositories reads the account's defaults with its repositories, so that
// none is ever known without them.
func (i *Installations) readRepositories(ctx context.Context, id forge.InstallationID, since time.Time) ([]board.Repo, error) {
	repos, err := i.GitHub.Repositories(ctx, id)
	if err != nil {
		return nil, err
	}
	var defaults string
	if at := slices.IndexFunc(repos, func(r board.Repo) bool { return r.Name.Short() == board.DefaultsRepo }); at >= 0 {
		defaults, err = i.GitHub.ReadPolicy(ctx, repos[at])
		if err != nil {
			return nil, err
		}
	}
	for n := range repos {
		repos[n].Since = since
		repos[n].Policy.Defaults = defaults
	}
	return repos, nil
}

func find(installations []board.Installation, id forge.InstallationID) (board.Installation, bool) {
	for _, installation := range installations {
		if installation.ID == id {
			return installation, true
		}
	}
	return board.Installation{}, false
}
