package github

import (
	"context"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/doctor"
)

// TryCard makes the reads that a card in review does, on a repository's latest
// issue and latest pull request. It writes nothing.
func (a *App) TryCard(ctx context.Context, repo board.Repo, base string) (doctor.Trial, error) {
	type latest struct{ Nodes []struct{ Number int } }
	var query struct {
		Repository struct {
			Issues latest `graphql:"issues(last: 1)"`
			Pulls  latest `graphql:"pullRequests(last: 1)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	if err := a.clientFor(repo.Installation).graph.Query(ctx, &query, variablesOf(repo)); err != nil {
		return doctor.Trial{}, err
	}
	card := board.Card{Key: board.Key{Repo: repo.ID, Number: 1}}
	for _, issue := range query.Repository.Issues.Nodes {
		card.Number = issue.Number
	}
	for _, pull := range query.Repository.Pulls.Nodes {
		card.Pull = pull.Number
	}

	ctx, gaps := acceptGaps(ctx)
	trial, err := a.try(ctx, repo, card, base)
	for _, gap := range gaps.found {
		trial.Hidden = append(trial.Hidden, dotted(gap.path))
	}
	slices.Sort(trial.Hidden)
	trial.Hidden = slices.Compact(trial.Hidden)
	return trial, err
}

func (a *App) try(ctx context.Context, repo board.Repo, card board.Card, base string) (trial doctor.Trial, err error) {
	reading, err := a.ReadCard(ctx, repo, card, base)
	if err != nil || reading.Base.Head == "" {
		return trial, err
	}
	rulesets, err := a.BranchRules(ctx, repo, reading.Base.Name)
	if err != nil {
		return trial, err
	}
	trial.Base = reading.Base.Name
	trial.Rules = rulesets.And(reading.Protection)
	if _, err := a.Precedent(ctx, repo, reading.Base); err != nil || card.Pull == 0 {
		return trial, err
	}
	// The card's query has asked for this pull request, but keeps only one from the card's branch.
	bot, err := a.readBot(ctx)
	if err != nil {
		return trial, err
	}
	ctx, _ = acceptGaps(ctx, checkFields...)
	c := a.clientFor(repo.Installation)
	node, err := c.readPull(ctx, repo, card.Pull)
	if err != nil {
		return trial, err
	}
	trial.Pull, err = a.sieveFor(repo, card).completePull(ctx, node, bot)
	return trial, err
}
