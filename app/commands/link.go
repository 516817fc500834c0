package commands

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

type linkStore interface {
	// AddLink does nothing for one that exists. It can return a CycleError or ErrTooManyLinks.
	AddLink(ctx context.Context, from board.Key, on LinkTarget, by forge.Login) error
	// RemoveLink also removes GitHub's own dependency, and withdraws a planned card
	// whose last link it is. It gives the origins that the dependency had.
	RemoveLink(ctx context.Context, from board.Key, on LinkTarget, by forge.Login) ([]board.Origin, error)
	// FindBlocker gives nil unless the card waits for an issue of that name.
	FindBlocker(ctx context.Context, from board.Key, on portfolio.Ref) (*LinkTarget, error)
	Remotes(ctx context.Context) ([]query.Remote, error)
}

// LinkTarget is the far end of a link.
type LinkTarget struct {
	Name portfolio.Name
	// Key has only a number when Remote, the repository on another Drover, is set.
	Key    board.Key
	Remote forge.RepoName
}

// CycleError is a link that would have cards wait for each other.
type CycleError struct{ Path []portfolio.Name }

func (e *CycleError) Error() string { return "cycle: " + portfolio.Join(e.Path, " → ") }

// ErrTooManyLinks is the answer to one more than board.MaxLinks.
var ErrTooManyLinks = query.Invalid.Errorf("a card can wait for up to %d others", board.MaxLinks)

// Pair is the two ends of a link.
type Pair struct {
	From portfolio.Name `json:"from" query:"from" required:"true" doc:"The card that waits, as owner/repo#12. With dispatch, only its board, as owner/repo."`
	To   portfolio.Name `json:"to" query:"to" required:"true" doc:"The card that it waits for, in any account; on a remote, as remote:owner/repo#12, or remote:owner/repo@KEY for what was dispatched there from here."`
}

// Link asks for one card to wait for another.
type Link struct {
	Pair
	Dispatch *Work `json:"dispatch,omitempty" doc:"The dependent's spec, if it has no issue yet. That is created and made ready when its last blocker is done. Links with the same spec or key plan one card."`
}

// Link has one card wait for another.
func (s *Commands) Link(ctx context.Context, caller access.Caller, in Link) (Pair, error) {
	if in.Dispatch != nil {
		return s.plan(ctx, caller, in)
	}
	from, err := s.dependent(ctx, caller, in.From)
	if err != nil {
		return Pair{}, err
	}
	to, err := s.blocker(ctx, caller, "to", in.To)
	if err != nil {
		return Pair{}, err
	}
	if err := s.Store.AddLink(ctx, from.Key, to, caller.Who); err != nil {
		return Pair{}, explainCycle(caller, err)
	}
	return Pair{From: from.Name, To: to.Name}, nil
}

func (s *Commands) plan(ctx context.Context, caller access.Caller, in Link) (Pair, error) {
	to, err := s.blocker(ctx, caller, "to", in.To)
	if err != nil {
		return Pair{}, err
	}
	repo, key, _ := strings.Cut(string(portfolio.RepoNamed(string(in.From))), "@")
	if strings.Contains(repo, "#") || strings.Count(repo, "/") != 1 {
		return Pair{}, query.Invalid.Errorf("with dispatch, from is the board that the issue will be created on, as owner/repo")
	}
	work := *in.Dispatch
	text, err := json.Marshal(work)
	if err != nil {
		return Pair{}, err
	}
	digest := sha256.Sum256(text)
	work.DefaultKey(key)
	work.DefaultKey(fmt.Sprintf("%x", digest[:6]))
	planned, err := s.Dispatch(ctx, caller, Dispatch{Repo: forge.RepoName(repo), Work: work, Ready: true, After: []portfolio.Name{to.Name}})
	return Pair{From: planned.Card, To: to.Name}, err
}

// Unlink lets a card stop waiting for another.
func (s *Commands) Unlink(ctx context.Context, caller access.Caller, in Pair) (Pair, error) {
	from, err := s.dependent(ctx, caller, in.From)
	if err != nil {
		return Pair{}, err
	}
	to, err := s.blocker(ctx, caller, "to", in.To)
	if refusal, refused := errors.AsType[*query.Error](err); refused && refusal.Fault == query.NotFound {
		to, err = s.lostBlocker(ctx, caller, from.Key, in.To, refusal)
	}
	if err != nil {
		return Pair{}, err
	}
	origins, err := s.Store.RemoveLink(ctx, from.Key, to, caller.Who)
	switch {
	case err != nil:
		return Pair{}, err
	case len(origins) == 0:
		return Pair{}, query.NotFound.Errorf("%s does not wait for %s", from.Name, to.Name)
	case slices.Contains(origins, board.FromText):
		return Pair{}, query.Conflict.Errorf("the text of %s still names %s as a dependency; edit the issue to remove it", from.Name, to.Name)
	}
	return Pair{From: from.Name, To: to.Name}, nil
}

// lostBlocker finds one whose board has gone, since its link is the one that most needs removing.
func (s *Commands) lostBlocker(ctx context.Context, caller access.Caller, from board.Key, name portfolio.Name, missing error) (LinkTarget, error) {
	ref, err := name.Parse()
	if err != nil || !caller.Scope.Covers(ref.Repo) {
		return LinkTarget{}, query.ErrNoBoard
	}
	blocker, err := s.Store.FindBlocker(ctx, from, ref)
	if blocker == nil || err != nil {
		return LinkTarget{}, cmp.Or(err, missing)
	}
	return *blocker, nil
}

// end is an issue or a planned card of this service.
type end struct {
	LinkTarget
	repo board.Repo
}

func (s *Commands) end(ctx context.Context, caller access.Caller, field string, name portfolio.Name) (end, error) {
	ref, err := parse(field, name)
	if err != nil {
		return end{}, err
	}
	repo, err := s.board(ctx, caller, access.RoleDispatch, ref.Repo)
	if err != nil {
		return end{}, err
	}
	key := board.Key{Repo: repo.ID, Number: ref.Number}
	if ref.Key != "" {
		switch filing, err := s.Store.FindFiling(ctx, repo.ID, ref.Key); {
		case err != nil:
			return end{}, err
		case filing == nil:
			return end{}, query.NotFound.Errorf("%s: nothing was planned under that key", field)
		case filing.State == board.Filed:
			key.Number, ref = filing.Number, portfolio.Ref{Number: filing.Number}
		default:
			key = filing.Place
		}
	}
	ref.Repo = repo.Name
	return end{LinkTarget: LinkTarget{Name: ref.Name(), Key: key}, repo: repo}, nil
}

func (s *Commands) blocker(ctx context.Context, caller access.Caller, field string, name portfolio.Name) (LinkTarget, error) {
	if ref, err := name.Parse(); err == nil && portfolio.RemoteOf(ref.Repo) != "" {
		return s.remoteCard(ctx, caller, field, ref)
	}
	local, err := s.end(ctx, caller, field, name)
	return local.LinkTarget, err
}

// dependent finds what is to wait. Only this service can hold back what it has yet to send to a remote.
func (s *Commands) dependent(ctx context.Context, caller access.Caller, name portfolio.Name) (LinkTarget, error) {
	from, err := s.blocker(ctx, caller, "from", name)
	if err == nil && from.Remote != "" && !from.Key.IsPlanned() {
		return LinkTarget{}, query.Invalid.Errorf("from: %s is a remote's card, so its links are made on that remote", from.Name)
	}
	return from, err
}
