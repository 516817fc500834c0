package commands

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

type trialStore interface {
	// QueueTrial returns the open trial of the same card, rung and tier, if there is one.
	QueueTrial(ctx context.Context, card board.Card, order job.Order) (job.ID, error)
}

// NewTrial asks for one rung of the solve ladder.
type NewTrial struct {
	Card portfolio.Name `json:"card" doc:"The card, as owner/repo#12 or by its URL."`
	Rung job.Rung       `json:"rung" doc:"attempt, best-of-k, tree-search, fusion or max."`
	Tier job.Tier       `json:"tier,omitempty" doc:"The least tier of coder. The default is 1."`
}

// QueuedTrial names a trial, for get_trial.
type QueuedTrial struct {
	Trial job.ID `json:"trial" doc:"The number to give to get_trial."`
}

// TryRung has a runner try one rung on a card's text. The job is the repository's,
// so the card, its budgets and GitHub stay as they are.
func (s *Commands) TryRung(ctx context.Context, caller access.Caller, in NewTrial) (QueuedTrial, error) {
	named, err := s.end(ctx, caller, "card", in.Card)
	rung := job.Rung(strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(strings.TrimSpace(string(in.Rung)))))
	switch {
	case err != nil:
		return QueuedTrial{}, err
	case named.Key.IsPlanned():
		return QueuedTrial{}, query.ErrPlanned
	case !slices.Contains(job.Rungs(), rung):
		return QueuedTrial{}, query.Invalid.Errorf("unknown rung %.40q: use one of %v", in.Rung, job.Rungs())
	case in.Tier < 0:
		return QueuedTrial{}, query.Invalid.Errorf("tier must be 1 or more")
	}
	_, card, err := s.Store.Peek(ctx, named.Key)
	if err != nil || card == nil {
		return QueuedTrial{}, cmp.Or(err, query.ErrNoCard)
	}
	rules, problems := named.repo.Rules()
	switch {
	case card.Kind != board.Feature:
		return QueuedTrial{}, query.Conflict.Errorf("only a feature is built, and the kind of this card is %s", card.Kind)
	case problems != nil:
		return QueuedTrial{}, query.Conflict.Errorf("mend %s first: %s", policy.Path, problems[0])
	}
	if err := requireActive(named.repo); err != nil {
		return QueuedTrial{}, err
	}
	id, err := s.Store.QueueTrial(ctx, *card, card.Trial(rung, max(in.Tier, 1), rules))
	return QueuedTrial{Trial: id}, err
}
