// Package query answers questions from the store alone, never from GitHub.
package query

import (
	"context"
	"errors"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

// ErrNoCard is the one answer for a card that does not exist and for one
// outside a token's scope, so that neither gives the other away.
var ErrNoCard = errors.New("no such card; an issue becomes one when it is labelled ready or backlog")

// Store is the store as queries need it.
type Store interface {
	// FindCard returns ErrNoCard when there is none.
	FindCard(ctx context.Context, repo board.RepoName, number int) (board.Repo, board.Card, error)
	History(ctx context.Context, key board.Key, limit int) ([]board.Event, error)
}

// Card is all that is told of one card.
type Card struct {
	Repo       board.RepoName `json:"repo"`
	Number     int            `json:"number"`
	Title      string         `json:"title"`
	Kind       board.Kind     `json:"kind"`
	Priority   int            `json:"priority"`
	Lane       board.Lane     `json:"lane"`
	Blocked    *Blocked       `json:"blocked"`
	NextAction string         `json:"next_action"`
	PR         *int           `json:"pr"`
	ApprovedBy board.Login    `json:"approved_by,omitempty"`
	Advice     []string       `json:"advice,omitempty"`
	Usage      job.Usage      `json:"usage"`
	History    []board.Event  `json:"history"`
}

// Blocked is the flag on a card that cannot go on by itself.
type Blocked struct {
	Class  board.BlockClass `json:"class"`
	Reason string           `json:"reason"`
	Output string           `json:"output,omitempty"`
}

const maxHistory = 100

// Cards reads cards.
type Cards struct{ Store Store }

// Card reads one card within a scope.
func (c *Cards) Card(ctx context.Context, scope access.Scope, name board.RepoName, number int) (Card, error) {
	if !scope.Covers(name) {
		return Card{}, ErrNoCard
	}
	repo, card, err := c.Store.FindCard(ctx, name, number)
	if err != nil {
		return Card{}, err
	}
	status := card.Shown()
	view := Card{
		Repo: repo.Name, Number: card.Number, Title: card.Title, Kind: card.Kind, Priority: card.Priority,
		Lane: card.Lane, NextAction: status.NextAction, Advice: status.Advice, Usage: card.Total,
	}
	if block := status.Block; block != nil {
		view.Blocked = &Blocked{Class: block.Class, Reason: block.Explanation(), Output: block.Output}
	}
	if card.Pull != 0 {
		view.PR = &card.Pull
	}
	if card.Approval != nil {
		view.ApprovedBy = card.Approval.By
	}
	view.History, err = c.Store.History(ctx, card.Key, maxHistory)
	return view, err
}
