package reconcile

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

// unreachableWatch is the time between looks at what can send no hints.
const unreachableWatch = 10 * time.Minute

type linkReader interface {
	// Links lists those from a card, removed ones too.
	Links(ctx context.Context, from board.Key) ([]board.Link, error)
	// Peek gives an issue's card and repository, each nil if it is not stored.
	Peek(ctx context.Context, key board.Key) (*board.Repo, *board.Card, error)
}

// LinkStore is the store as a pass over a card's links needs it.
type LinkStore interface {
	// SaveLink stores what was seen of a link, and marks its dependent due.
	SaveLink(ctx context.Context, lease due.Lease, link board.Link) error
	// DropLink deletes one that GitHub no longer has, unless it has been made afresh.
	DropLink(ctx context.Context, lease due.Lease, link board.Link) error
	// ShelveLinks takes those of an issue that is no card out of plans, or puts them back.
	ShelveLinks(ctx context.Context, lease due.Lease, shelved bool) error
	linkReader
}

// IssueState is an issue as its own installation shows it.
type IssueState struct {
	ID     forge.IssueID
	State  board.BlockerState
	Public bool
}

// LinkHost is GitHub as a pass over a card's links needs it. Finding a write
// already made is no error.
type LinkHost interface {
	IssueState(ctx context.Context, repo board.Repo, number int) (IssueState, error)
	BlockedBy(ctx context.Context, repo board.Repo, number int) ([]forge.IssueID, error)
	AddBlocker(ctx context.Context, repo board.Repo, number int, blocker forge.IssueID) error
	RemoveBlocker(ctx context.Context, repo board.Repo, number int, blocker forge.IssueID) error
}

// Links makes the passes over one dependent's links. It reads each blocker
// through the blocker's installation, so that a card's own pass never has to.
type Links struct {
	Store  LinkStore
	GitHub LinkHost
	Now    func() time.Time
	Log    *slog.Logger
}

// Pass looks at the blockers, and keeps GitHub's own dependencies in step.
func (l *Links) Pass(ctx context.Context, lease due.Lease) (again time.Time, err error) {
	links, err := l.Store.Links(ctx, lease.Key())
	if err != nil || len(links) == 0 {
		return again, err
	}
	home, card, err := l.Store.Peek(ctx, lease.Key())
	if err != nil {
		return again, err
	}
	if lease.Key().IsPlannedOnRemote() {
		home = &board.Repo{}
	}
	var errs []error
	for _, link := range links {
		seen, err := l.follow(ctx, lease, *home, link)
		errs = append(errs, err)
		if seen == board.BlockerUnreadable {
			again = l.Now().Add(unreachableWatch)
		}
	}
	if card == nil && !lease.Key().IsPlanned() {
		dependent, err := l.issueState(ctx, *home, lease.Number)
		if err == nil {
			err = l.Store.ShelveLinks(ctx, lease, dependent.State == board.BlockerDone || dependent.State == board.BlockerDropped)
		}
		errs = append(errs, err)
	}
	return again, errors.Join(errs...)
}

func (l *Links) follow(ctx context.Context, lease due.Lease, home board.Repo, was board.Link) (board.BlockerState, error) {
	if was.Remote != "" || was.On.IsPlanned() {
		if was.Removed {
			return "", l.Store.DropLink(ctx, lease, was)
		}
		return "", nil
	}
	repo, _, err := l.Store.Peek(ctx, was.On)
	if err != nil {
		return "", err
	}
	blocker, err := l.issueState(ctx, *repo, was.On.Number)
	if err != nil {
		return "", err
	}
	link := was
	link.Public = blocker.Public
	gone := was.Removed
	// What was done stays done when its repository goes out of reach.
	if blocker.State != board.BlockerUnreadable || was.Seen != board.BlockerDone {
		link.Seen = blocker.State
	}
	if blocker.ID != 0 && repo.Installation == home.Installation && home.Standing == board.Active && !link.From.IsPlanned() {
		gone, err = l.mirror(ctx, home, &link, blocker.ID)
		if err != nil {
			return "", err
		}
	}
	switch {
	case gone:
		return "", l.Store.DropLink(ctx, lease, was)
	case link != was:
		err = l.Store.SaveLink(ctx, lease, link)
	}
	return link.Seen, err
}

func (l *Links) issueState(ctx context.Context, repo board.Repo, number int) (IssueState, error) {
	if repo.Standing != board.Active && repo.Standing != board.Archived {
		return IssueState{State: board.BlockerUnreadable}, nil
	}
	state, err := l.GitHub.IssueState(ctx, repo, number)
	if _, refused := errors.AsType[*Refusal](err); refused || errors.Is(err, ErrOutOfReach) {
		return IssueState{State: board.BlockerUnreadable}, nil
	}
	return state, err
}

// mirror writes a link as GitHub's own dependency. From then on GitHub holds
// the truth of it, so one that a person removes there is gone here too.
func (l *Links) mirror(ctx context.Context, home board.Repo, link *board.Link, blocker forge.IssueID) (gone bool, err error) {
	switch {
	case link.Removed:
		return true, l.GitHub.RemoveBlocker(ctx, home, link.From.Number, blocker)
	case link.Native:
		var blockers []forge.IssueID
		blockers, err = l.GitHub.BlockedBy(ctx, home, link.From.Number)
		gone = err == nil && !slices.Contains(blockers, blocker)
	default:
		err = l.GitHub.AddBlocker(ctx, home, link.From.Number, blocker)
		link.Native = err == nil
	}
	if _, refused := errors.AsType[*Refusal](err); refused {
		l.Log.Info("GitHub does not take a link as its own dependency; it holds all the same", "repo", home.Name, "issue", link.From.Number, "error", err)
		return false, nil
	}
	return gone, err
}

func (p *cardPass) hasLinks(ctx context.Context) (bool, error) {
	links, err := p.Store.Links(ctx, p.card.Key)
	return len(links) > 0, err
}

// linked gives the blockers that a card has by links, and not already by GitHub.
func (p *cardPass) linked(ctx context.Context, known []board.Blocker) (blockers []board.Blocker, err error) {
	links, err := p.Store.Links(ctx, p.card.Key)
	if err != nil {
		return nil, err
	}
	for _, link := range links {
		if link.Removed || link.Remote == "" && slices.ContainsFunc(known, func(b board.Blocker) bool { return b.Key == link.On }) {
			continue
		}
		repo, _, err := p.Store.Peek(ctx, link.On)
		if err != nil {
			return nil, err
		}
		blockers = append(blockers, link.Blocker(repo))
	}
	return blockers, nil
}
