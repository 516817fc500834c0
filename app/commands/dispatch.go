package commands

import (
	"context"
	"errors"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

type dispatchStore interface {
	// AddFiling stores the intent to create an issue once its blockers are done, with
	// its links, or neither. A second under the same name only adds its links, and
	// brings one back that has failed or was withdrawn. It can return ErrNameTaken or a Cycle.
	AddFiling(ctx context.Context, repo forge.RepoID, name string, issue board.NewIssue, after []LinkTarget) error
	// FindFiling gives nil when there is none.
	FindFiling(ctx context.Context, repo forge.RepoID, name string) (*board.Filing, error)
}

// ErrNameTaken is a filing under the name of one that asks for something else.
var ErrNameTaken = query.Conflict.Errorf("this idempotency key was used for other work on this board")

// Dispatch asks for a new card.
type Dispatch struct {
	Repo forge.RepoName `json:"repo" doc:"The board, as owner/name; on a remote, as remote:owner/name."`
	Work
	Ready bool             `json:"ready,omitempty" doc:"Approve it, so that work starts. Otherwise it goes to the backlog."`
	After []portfolio.Name `json:"after,omitempty" doc:"Plan it: the issue is created only when all these cards are done."`
}

// Dispatched says how far a new card has come.
type Dispatched struct {
	Card    portfolio.Name    `json:"card" doc:"owner/repo#12 once the issue exists. Until then owner/repo@KEY, which links take too."`
	State   board.FilingState `json:"state" enum:"planned,pending,created,failed,withdrawn" doc:"Send the same again to learn the number of one that is pending."`
	Repo    forge.RepoName    `json:"repo" doc:"The board, as owner/name."`
	Number  int               `json:"number,omitempty" doc:"The issue's number, once it exists."`
	URL     string            `json:"url,omitempty" doc:"The issue on GitHub, once it exists."`
	Key     string            `json:"idempotency_key" doc:"The key under which it is stored."`
	Waiting string            `json:"waiting,omitempty" doc:"What a pending dispatch to a remote waits for."`
}

// Dispatch has an issue created, exactly once for its key.
func (s *Commands) Dispatch(ctx context.Context, caller access.Caller, in Dispatch) (Dispatched, error) {
	if name := portfolio.RepoNamed(string(in.Repo)); portfolio.RemoteOf(name) != "" {
		return s.dispatchToRemote(ctx, caller, name, in)
	}
	repo, err := s.board(ctx, caller, access.RoleDispatch, in.Repo)
	if err != nil {
		return Dispatched{}, err
	}
	rules, _ := repo.Rules()
	issue, badWork := in.issue(rules, caller.Who, in.Ready)
	key, badKey := in.key()
	after, badAfter := s.blockers(ctx, caller, in.After)
	for _, err := range []error{requireActive(repo), badWork, badKey, badAfter} {
		if err != nil {
			return Dispatched{}, err
		}
	}
	if caller.Relay.DryRun {
		return Dispatched{Card: portfolio.Ref{Repo: repo.Name, Key: key}.Name(), State: board.FilingPlanned, Repo: repo.Name, Key: key}, nil
	}
	if caller.IsRelayed() {
		if err := s.failureSince(ctx, repo, key, s.Now().Add(-caller.Relay.Age())); err != nil {
			return Dispatched{}, err
		}
	}
	if err := s.Store.AddFiling(ctx, repo.ID, key, issue, after); err != nil {
		return Dispatched{}, explainCycle(caller, err)
	}
	return s.awaitFiling(ctx, repo, key)
}

// failureSince is GitHub's refusal of a filing that was tried after it was asked for. Another Drover
// repeats a dispatch until it learns the outcome, and would otherwise only start it again each time.
func (s *Commands) failureSince(ctx context.Context, repo board.Repo, key string, askedAt time.Time) error {
	filing, err := s.Store.FindFiling(ctx, repo.ID, key)
	if err != nil || filing == nil || filing.State != board.FilingFailed || filing.SentAt.Before(askedAt) {
		return err
	}
	return query.Conflict.Errorf("%s", filing.Problem)
}

func (s *Commands) awaitFiling(ctx context.Context, repo board.Repo, key string) (Dispatched, error) {
	var filing *board.Filing
	err := s.await(ctx, func() (settled bool, err error) {
		if filing, err = s.Store.FindFiling(ctx, repo.ID, key); err != nil || filing.State != board.Filed {
			return err != nil || filing.State != board.FilingPending, err
		}
		// So that the caller can read the card, or command it, at once.
		_, card, err := s.Store.Peek(ctx, board.Key{Repo: repo.ID, Number: filing.Number})
		return card != nil, err
	})
	if err != nil {
		return Dispatched{}, err
	} else if filing.State == board.FilingFailed {
		return Dispatched{}, query.Conflict.Errorf("%s", filing.Problem)
	}
	out := Dispatched{Card: portfolio.Ref{Repo: repo.Name, Key: key}.Name(), State: filing.State, Repo: repo.Name, Number: filing.Number, Key: key}
	if filing.State == board.Filed {
		out.Card, out.URL = portfolio.Ref{Repo: repo.Name, Number: filing.Number}.Name(), query.IssueURL(repo, filing.Number)
	}
	return out, nil
}

func (s *Commands) blockers(ctx context.Context, caller access.Caller, names []portfolio.Name) (blockers []LinkTarget, err error) {
	if len(names) > board.MaxLinks {
		return nil, ErrTooManyLinks
	}
	for _, name := range names {
		blocker, err := s.blocker(ctx, caller, "after", name)
		if err != nil {
			return nil, err
		}
		blockers = append(blockers, blocker)
	}
	return blockers, nil
}

// explainCycle names a cycle's cards, but for those that the caller may not see.
func explainCycle(caller access.Caller, err error) error {
	cycle, isCycle := errors.AsType[*CycleError](err)
	if !isCycle {
		return err
	}
	const hidden = "…"
	var path []portfolio.Name
	for _, name := range cycle.Path {
		if caller.Scope.Covers(name.Repo()) {
			path = append(path, name)
		} else if len(path) == 0 || path[len(path)-1] != hidden {
			path = append(path, hidden)
		}
	}
	return &query.Error{Fault: query.Conflict, Message: "the cards would wait for each other in a cycle: " + portfolio.Join(path, " → "), Path: path}
}
