package query

import (
	"cmp"
	"context"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/portfolio"
)

type trialStore interface {
	// FindTrial returns ErrNoTrial when there is none.
	FindTrial(ctx context.Context, id job.ID) (forge.RepoName, board.Job, error)
}

// ErrNoTrial is also the answer for one outside the caller's scope.
var ErrNoTrial = NotFound.Errorf("no such trial")

// TrialQuery asks how a trial stands, and for the next part of its transcript.
type TrialQuery struct {
	Trial job.ID `json:"trial" query:"trial" required:"true" doc:"The number that try_rung gave."`
	From  int    `json:"from,omitempty" query:"from" minimum:"0" maximum:"5000" doc:"The next of an earlier answer."`
}

// Trial is one rung, run on a card's text for its result alone.
type Trial struct {
	Card    portfolio.Name `json:"card" doc:"The card, as owner/repo#12."`
	Rung    job.Rung       `json:"rung" doc:"The rung that is tried."`
	State   board.JobState `json:"state" doc:"queued, running or finished; or stopped, if its runner went away."`
	Waiting string         `json:"waiting,omitempty" doc:"Why it is still queued."`
	Runner  string         `json:"runner,omitempty" doc:"The runner that has claimed it."`
	Result  *job.Result    `json:"result" doc:"Null until it has finished."`
	Entries []job.Entry    `json:"entries" doc:"The next entries of its transcript."`
	Next    int            `json:"next" doc:"Give this as from for the next part."`
	More    bool           `json:"more" doc:"There are further entries already."`
}

// Trial reads one.
func (q *Queries) Trial(ctx context.Context, caller access.Caller, in TrialQuery) (Trial, error) {
	if err := caller.Require(access.RoleRead); err != nil {
		return Trial{}, err
	}
	repo, found, err := q.Store.FindTrial(ctx, in.Trial)
	if err != nil || !caller.Scope.Covers(repo) {
		return Trial{}, cmp.Or(err, ErrNoTrial)
	}
	from := min(max(in.From, 0), job.MaxEntries)
	entries, err := q.Store.Transcript(ctx, job.Attempt{Job: found.ID, Number: found.Attempts}, from)
	page := pageOf(entries)
	out := Trial{
		Card: portfolio.Ref{Repo: repo, Number: found.Order.Brief.Issue}.Name(), Rung: found.Order.Solve.Only, State: found.State,
		Runner: found.Runner, Result: found.Result, Entries: page, Next: from + len(page), More: len(page) < len(entries),
	}
	if found.State == board.Queued {
		out.Waiting = cmp.Or(found.WaitReason.NextAction, "Waiting for a free runner.")
	}
	return out, err
}
