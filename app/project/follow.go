package project

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

// Store is the store as a pass over an installation's Projects needs it.
type Store interface {
	Installations(ctx context.Context) ([]board.Installation, error)
	// Projects lists those that the policies of an installation choose.
	Projects(ctx context.Context, id forge.InstallationID) ([]State, error)
	// SaveProject marks every item due when the ids in the layout have changed.
	SaveProject(ctx context.Context, lease due.Lease, state State) error
	// DueItems and UnauditedItems leave out the cards with a request open, whose
	// drag may yet be obeyed. The second gives those longest unseen.
	DueItems(ctx context.Context, id forge.InstallationID, choice Choice, limit int) ([]Item, error)
	UnauditedItems(ctx context.Context, id forge.InstallationID, choice Choice, limit int) ([]Item, error)
	// NextItemDue is when DueItems first gives any, or zero.
	NextItemDue(ctx context.Context, id forge.InstallationID, choice Choice) (time.Time, error)
	// SaveItems leaves due those that were marked since they were read.
	SaveItems(ctx context.Context, lease due.Lease, items []Item) error
	AddRequest(ctx context.Context, card board.Key, request board.Request) error
	MarkDue(ctx context.Context, subjects ...due.Subject) error
}

// Host is GitHub as a pass over an installation's Projects needs it. Each
// method that takes a list makes one call.
type Host interface {
	Finder
	CreateProject(ctx context.Context, in board.Installation) (*Project, error)
	// SaveFields creates the fields without an id, and sets the options of the others.
	SaveFields(ctx context.Context, in board.Installation, project forge.NodeID, fields []Field) error
	// CreateBoard creates a view whose columns are the lanes, and gives its number.
	CreateBoard(ctx context.Context, in board.Installation, project Project, layout Layout) (int, error)

	ReadEntries(ctx context.Context, in board.Installation, state State, items []Item) ([]Entry, error)
	// AddItems gives the item of each issue, and adds none twice.
	AddItems(ctx context.Context, in board.Installation, state State, issues []forge.NodeID) ([]forge.NodeID, error)
	ChangeItems(ctx context.Context, in board.Installation, state State, changes []Change) error
}

// Follower makes the passes over Projects. One subject has all of an
// installation's, so its lease makes one replica their only writer, and the
// changes that gather during one pass share the calls of the next.
type Follower struct {
	Store  Store
	GitHub Host
	// Interval is the time between audits, which find the drags that no webhook told of.
	Interval time.Duration
	Now      func() time.Time
	Log      *slog.Logger
}

// Pass brings an installation's Projects some way up to date.
func (f *Follower) Pass(ctx context.Context, lease due.Lease) (again time.Time, err error) {
	installations, err := f.Store.Installations(ctx)
	at := slices.IndexFunc(installations, func(i board.Installation) bool { return i.ID == forge.InstallationID(lease.ID) })
	if err != nil || at < 0 || installations[at].Standing != board.Active {
		return time.Time{}, err
	}
	in := installations[at]
	states, err := f.Store.Projects(ctx, in.ID)
	switch {
	case err != nil:
		return time.Time{}, err
	case !in.Organization:
		return time.Time{}, f.tellOnce(ctx, lease, in, states)
	case !Granted(in):
		return time.Time{}, nil // The doctor says so, and a new grant marks the subject.
	}
	for _, state := range states {
		p := pass{Follower: f, lease: lease, in: in, state: state}
		next, failure := p.run(ctx)
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("a Project of %s: %w", in.Account, failure))
		}
		again = earliest(again, next)
	}
	return again, err
}

// tellOnce leaves a note on a personal account's first card.
func (f *Follower) tellOnce(ctx context.Context, lease due.Lease, in board.Installation, states []State) error {
	if slices.ContainsFunc(states, func(s State) bool { return s.Told }) {
		return nil
	}
	for _, state := range states {
		items, err := f.Store.DueItems(ctx, in.ID, state.Choice, 1)
		if err != nil {
			return err
		}
		if len(items) == 0 {
			continue
		}
		if err := f.Store.AddRequest(ctx, items[0].Card.Key, board.Request{Key: "no-project", Note: Unreachable}); err != nil {
			return err
		}
		f.Log.Info(Unreachable, "account", in.Account)
		state.Told = true
		return f.Store.SaveProject(ctx, lease, state)
	}
	return nil
}

// pass is the work on one Project.
type pass struct {
	*Follower
	lease due.Lease
	in    board.Installation
	state State
	// fresh is true when the layout was read in this pass.
	fresh bool
}

func (p *pass) run(ctx context.Context) (again time.Time, err error) {
	if p.fresh = !p.Now().Before(p.state.ReadAgainAt); p.fresh {
		if err := p.refresh(ctx); err != nil {
			return time.Time{}, err
		}
	}
	if p.state.WriteError != "" {
		return p.state.ReadAgainAt, nil
	}
	if err := p.catchUp(ctx); errors.Is(err, errOutdated) {
		p.state.ReadAgainAt = time.Time{}
		return p.Now(), p.save(ctx)
	} else if err != nil {
		return time.Time{}, err
	}
	next, err := p.Store.NextItemDue(ctx, p.in.ID, p.state.Choice)
	return earliest(next, p.state.AuditedAt.Add(p.Interval)), err
}

// catchUp compares the items that are due, and now and then a few more. GitHub
// cannot list a Project's changes, so an audit takes a fixed number in turn.
func (p *pass) catchUp(ctx context.Context) error {
	items, err := p.Store.DueItems(ctx, p.in.ID, p.state.Choice, readAtOnce)
	if err == nil {
		err = p.compare(ctx, items)
	}
	if err != nil || p.Now().Before(p.state.AuditedAt.Add(p.Interval)) {
		return err
	}
	if items, err = p.Store.UnauditedItems(ctx, p.in.ID, p.state.Choice, readAtOnce); err != nil {
		return err
	}
	if err := p.compare(ctx, items); err != nil {
		return err
	}
	p.state.AuditedAt = p.Now()
	return p.save(ctx)
}

func (p *pass) save(ctx context.Context) error { return p.Store.SaveProject(ctx, p.lease, p.state) }

// earliest takes the zero time for never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
