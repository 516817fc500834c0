package reconcile

import (
	"context"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/accounts"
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
	Roster(ctx context.Context) (accounts.Roster, error)
	NoteAccounts(ctx context.Context, note func(*accounts.Roster)) error
	MarkDue(ctx context.Context, subjects ...due.Subject) error
	MarkDueAt(ctx context.Context, at time.Time, subjects ...due.Subject) error
}

// InstallationHost is GitHub as the passes over installations need it.
type InstallationHost interface {
	PolicyHost
	Clock
	Links(ctx context.Context) (accounts.Links, error)
	Installations(ctx context.Context) ([]board.Installation, error)
	// Installation gives a deleted one as Removed.
	Installation(ctx context.Context, id forge.InstallationID) (board.Installation, error)
	Repositories(ctx context.Context, id forge.InstallationID) ([]board.Repo, error)
}

// Installations makes the passes that find out where the App is installed.
type Installations struct {
	Store  InstallationStore
	GitHub InstallationHost
	// Accounts are those of the service's settings, which the operator's decisions overrule.
	Accounts access.Scope
	// Interval is the time between passes over one subject.
	Interval time.Duration
	Now      func() time.Time
	Log      *slog.Logger
}

// surveyDelay lets a burst of strangers' installations cost one list.
const surveyDelay = 5 * time.Second

// AppPass finds installations that no webhook told of, those that wait for the
// operator, and those that the operator has decided on.
func (i *Installations) AppPass(ctx context.Context, _ due.Lease) (time.Time, error) {
	installed, err := i.GitHub.Installations(ctx)
	if err != nil {
		return time.Time{}, err
	}
	list, err := i.survey(ctx, installed)
	if err != nil {
		return time.Time{}, err
	}
	known, err := i.Store.Installations(ctx)
	if err != nil {
		return time.Time{}, err
	}
	var outdated []due.Subject
	for _, installation := range installed {
		before, found := find(known, installation.ID)
		served := list.Serves(accounts.Of(installation))
		if served && (!found || before.Standing == board.Unserved) || !served && before.Standing == board.Active {
			outdated = append(outdated, due.Installation(installation.ID))
		}
	}
	return i.Now().Add(i.Interval), i.Store.MarkDue(ctx, outdated...)
}

// survey brings the roster up to date. It writes only when there is news.
func (i *Installations) survey(ctx context.Context, installed []board.Installation) (accounts.List, error) {
	links, err := i.GitHub.Links(ctx)
	if err != nil {
		return accounts.List{}, err
	}
	before, err := i.Store.Roster(ctx)
	if err != nil {
		return accounts.List{}, err
	}
	after := before
	after.Holders = maps.Clone(before.Holders)
	after.Survey(i.Accounts, links, installed)
	if reflect.DeepEqual(before, after) {
		return after.List, nil
	}
	return after.List, i.Store.NoteAccounts(ctx, func(roster *accounts.Roster) { roster.Survey(i.Accounts, links, installed) })
}

// serves also ties the name to the account, the first time that it is served.
func (i *Installations) serves(ctx context.Context, account accounts.Identity) (bool, error) {
	roster, err := i.Store.Roster(ctx)
	if err != nil {
		return false, err
	}
	list := roster.Under(i.Accounts)
	if !list.Serves(account) || list.IsTied(account) {
		return list.Serves(account), nil
	}
	return true, i.Store.NoteAccounts(ctx, func(roster *accounts.Roster) {
		roster.Settings = i.Accounts
		roster.Hold(account)
	})
}

// surveySoon is for news of who waits.
func (i *Installations) surveySoon(ctx context.Context) error {
	return i.Store.MarkDueAt(ctx, i.Now().Add(surveyDelay), due.App())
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
	if installation.Standing == board.Removed {
		if err := i.surveySoon(ctx); err != nil || !wasKnown {
			return time.Time{}, err
		}
		before.Standing = board.Removed
		return time.Time{}, i.Store.SaveInstallation(ctx, lease, before, nil)
	}
	account := accounts.Of(installation)
	served, err := i.serves(ctx, account)
	switch {
	case err != nil:
		return time.Time{}, err
	case !served && !wasKnown:
		return time.Time{}, i.surveySoon(ctx)
	case !served && installation.Standing == board.Active:
		err = i.setAside(ctx, lease, before, installation)
	default:
		err = i.takeUp(ctx, lease, before, installation, began)
	}
	if err != nil {
		return time.Time{}, err
	}
	// AppPass may have missed a decision that was made meanwhile, since nothing was saved yet.
	if servedNow, err := i.serves(ctx, account); servedNow != served || err != nil {
		return i.Now(), err
	}
	return i.Now().Add(i.Interval), nil
}

// takeUp saves an installation with the repositories that it reaches. Began is when the pass did.
func (i *Installations) takeUp(ctx context.Context, lease due.Lease, before, installation board.Installation, began time.Time) error {
	if installation.Standing != board.Active {
		installation.ReadAt = before.ReadAt
		return i.Store.SaveInstallation(ctx, lease, installation, nil)
	}
	// A new repository arrived after the last reading, and changed the installation.
	// A reading that is dated after this one was timed by a wrong clock.
	readAt := began.Add(i.GitHub.Skew())
	since := installation.UpdatedAt
	if last := before.ReadAt.Truncate(time.Second); last.After(since) && !last.After(readAt) {
		since = last
	}
	repos, err := i.readRepositories(ctx, installation.ID, since)
	if err != nil {
		return err
	}
	installation.ReadAt = readAt
	if i.GitHub.Skew() != 0 {
		installation.ReadAt = readAt.Add(-board.ClockDoubt)
	}
	return i.Store.SaveInstallation(ctx, lease, installation, repos)
}

// setAside has the cards of an account that is no longer served wait for it. Its
// repositories are listed once more, because the account may have been renamed.
func (i *Installations) setAside(ctx context.Context, lease due.Lease, before, installation board.Installation) error {
	if before.Standing == board.Unserved && before.Account == installation.Account {
		return nil
	}
	i.Log.Warn("the account is not served, so its cards wait", "account", installation.Account)
	if err := i.surveySoon(ctx); err != nil {
		return err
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
