package commands

import (
	"context"
	"fmt"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/routine"
)

type routineStore interface {
	Routines(ctx context.Context, repo forge.RepoID) (routine.State, error)
	// AddRun adds none if another run has come since the one that it follows, and then gives that one's name.
	AddRun(ctx context.Context, repo forge.RepoID, filing routine.Filing) (name string, err error)
}

// RoutineRequest asks for a routine to run now.
type RoutineRequest struct {
	Repo forge.RepoName `json:"repo" doc:"The board, as owner/name."`
	Name string         `json:"name" doc:"The routine's name in the policy."`
	Keyed
}

// RoutineRun is the card of a routine's run.
type RoutineRun struct {
	State ChoreState     `json:"state" enum:"started,under_way,pending" doc:"under_way is an earlier run, which is still open. pending has no issue yet."`
	Card  portfolio.Name `json:"card,omitempty" doc:"Its card, once the issue exists."`
	URL   string         `json:"url,omitempty" doc:"The issue on GitHub."`
}

func (r RoutineRun) String() string {
	switch r.State {
	case ChoreStarted:
		return fmt.Sprintf("Started %s.", r.Card)
	case ChoreUnderWay:
		return fmt.Sprintf("Its last run, %s, is still open, so no other was started.", r.Card)
	default:
		return "Asked. The service is about to open its issue."
	}
}

// RunRoutine files a routine's issue now, unless its last is open. Its schedule stays as it is.
func (s *Commands) RunRoutine(ctx context.Context, caller access.Caller, in RoutineRequest) (RoutineRun, error) {
	repo, err := s.board(ctx, caller, access.RoleDispatch, in.Repo)
	if err != nil {
		return RoutineRun{}, err
	}
	key, err := in.key()
	if err != nil {
		return RoutineRun{}, err
	}
	if why := routine.Held(repo); why != "" {
		return RoutineRun{}, query.Conflict.Errorf("no routine runs in %s while %s", repo.Name, why)
	}
	rules, _ := repo.Rules()
	wanted, isListed := rules.Routine(oneLine(in.Name))
	if !isListed {
		return RoutineRun{}, unknownRoutine(in.Name, rules)
	}
	state, err := s.Store.Routines(ctx, repo.ID)
	if err != nil {
		return RoutineRun{}, err
	}
	last := state.Runs[routine.IDOf(wanted.Name)]
	filing := routine.RunNow(wanted, rules, last, caller.Who, key)
	name := last.Name
	if !last.UnderWay(s.Now()) {
		name, err = s.Store.AddRun(ctx, repo.ID, filing)
		if err != nil {
			return RoutineRun{}, err
		}
	}
	return s.awaitRun(ctx, repo, name, name == filing.Name)
}

func (s *Commands) awaitRun(ctx context.Context, repo board.Repo, name string, isOwn bool) (RoutineRun, error) {
	filed, err := s.awaitFiling(ctx, repo, name)
	switch {
	case err != nil:
		return RoutineRun{}, err
	case filed.State == board.FilingWithdrawn:
		filing, err := s.Store.FindFiling(ctx, repo.ID, name)
		if err != nil {
			return RoutineRun{}, err
		}
		return RoutineRun{}, query.Conflict.Errorf("%s", filing.Problem)
	case filed.State != board.Filed:
		return RoutineRun{State: ChorePending}, nil
	case isOwn:
		return RoutineRun{State: ChoreStarted, Card: filed.Card, URL: filed.URL}, nil
	}
	return RoutineRun{State: ChoreUnderWay, Card: filed.Card, URL: filed.URL}, nil
}

func unknownRoutine(name string, rules policy.Policy) error {
	var names []string
	for _, listed := range rules.Routines {
		names = append(names, listed.Name)
	}
	if names == nil {
		return query.NotFound.Errorf("the policy has no routines; list them in %s on the default branch", policy.Path)
	}
	return query.NotFound.Errorf("the policy has no routine %.60q; it has %s", name, prose.Quoted(names))
}
