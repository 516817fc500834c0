package commands

import (
	"context"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/portfolio"
)

type choreStore interface {
	// AddChore adds none while one of its kind is under way, and then gives that one's name.
	AddChore(ctx context.Context, repo forge.RepoID, issue board.NewIssue) (name string, added bool, err error)
	Chores(ctx context.Context, repo forge.RepoID, work job.Kind) ([]board.FiledChore, error)
	Study(ctx context.Context, repo forge.RepoID, since time.Time) (job.Study, error)
}

// ChoreRequest asks for a pull request that Drover writes itself.
type ChoreRequest struct {
	Repo forge.RepoName `json:"repo" doc:"The board, as owner/name."`
}

// ChoreState says what came of asking for a chore.
type ChoreState string

// The states.
const (
	ChoreStarted  ChoreState = "started"
	ChoreUnderWay ChoreState = "under_way"
	ChorePending  ChoreState = "pending"
	ChoreNeedless ChoreState = "needless"
)

// ChoreCard is the card that carries a chore.
type ChoreCard struct {
	State  ChoreState     `json:"state" enum:"started,under_way,pending,needless" doc:"under_way is an earlier card, which is still open. pending has no issue yet. needless has no card: there is no new lesson."`
	Card   portfolio.Name `json:"card,omitempty" doc:"Its checkup says what was found, once a runner has done the job."`
	URL    string         `json:"url,omitempty" doc:"The card's issue on GitHub."`
	Reason string         `json:"reason,omitempty" doc:"Why it is needless."`
}

func (c ChoreCard) String() string {
	switch c.State {
	case ChoreStarted:
		return "Started " + string(c.Card) + "."
	case ChoreUnderWay:
		return string(c.Card) + " is under way already."
	case ChorePending:
		return "Asked. The service has yet to open its issue; ask again to learn which."
	default:
		return "There is no new lesson for coders, so nothing is proposed. " + c.Reason
	}
}

// Onboard has a repository looked over, by one card at a time.
func (s *Commands) Onboard(ctx context.Context, caller access.Caller, in ChoreRequest) (ChoreCard, error) {
	repo, err := s.board(ctx, caller, access.RoleDispatch, in.Repo)
	if err != nil {
		return ChoreCard{}, err
	}
	return s.startChore(ctx, repo, board.OnboardingIssue(caller.Who))
}

func (s *Commands) startChore(ctx context.Context, repo board.Repo, issue board.NewIssue) (ChoreCard, error) {
	if err := requireActive(repo); err != nil {
		return ChoreCard{}, err
	}
	name, added, err := s.Store.AddChore(ctx, repo.ID, issue)
	if err != nil {
		return ChoreCard{}, err
	}
	filed, err := s.awaitFiling(ctx, repo, name)
	out := ChoreCard{State: ChoreUnderWay, Card: filed.Card, URL: filed.URL}
	if filed.State != board.Filed {
		out.State = ChorePending
	} else if added {
		out.State = ChoreStarted
	}
	return out, err
}
