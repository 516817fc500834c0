package query

import (
	"context"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
)

// CardProof is a runner's proof, with the lines that the pull request has of it.
type CardProof struct {
	job.Proof
	Lines    []landing.ProofLine `json:"lines" doc:"The lines that the pull request shows."`
	Outdated bool                `json:"outdated,omitempty" doc:"The pull request has a newer commit."`
}

func proofOf(card board.Card) *CardProof {
	if card.Proof == nil {
		return nil
	}
	return &CardProof{Proof: card.Proof.Proof, Lines: landing.ProofLines(card.Proof.Proof), Outdated: card.Proof.Head != card.Evidence.Head}
}

type exhibitStore interface {
	// Exhibits gives the content of logs only.
	Exhibits(ctx context.Context, card board.Key) ([]job.Exhibit, error)
	// Exhibit returns ErrNoExhibit when the card has none with that digest.
	Exhibit(ctx context.Context, card board.Key, digest job.Digest) (job.Exhibit, error)
}

// ErrNoExhibit is also for one that retention has removed.
var ErrNoExhibit = NotFound.Errorf("the card has no such evidence, or it is no longer kept")

// CardExhibit is a screenshot or a log of the coder's.
type CardExhibit struct {
	job.Exhibit
	Kept bool   `json:"kept" doc:"It is false once retention has removed the content."`
	Log  string `json:"log,omitempty" doc:"A log's text. The console shows an image."`
}

func (q *Queries) exhibitsOf(ctx context.Context, card board.Card) ([]CardExhibit, error) {
	if card.Build == nil || len(card.Build.Exhibits) == 0 {
		return nil, nil
	}
	kept, err := q.Store.Exhibits(ctx, card.Key)
	var shown []CardExhibit
	for _, listed := range card.Build.Exhibits {
		exhibit := CardExhibit{Exhibit: listed}
		if at := slices.IndexFunc(kept, func(e job.Exhibit) bool { return e.Digest == listed.Digest }); at >= 0 {
			exhibit.Kept = true
			exhibit.Type = kept[at].Type
			exhibit.Log = string(kept[at].Content)
		}
		shown = append(shown, exhibit)
	}
	return shown, err
}

// Exhibit gives the content of one of a card's exhibits.
func (q *Queries) Exhibit(ctx context.Context, caller access.Caller, in CardQuery, digest job.Digest) (job.Exhibit, error) {
	_, card, err := q.find(ctx, caller, in.Card)
	if err != nil {
		return job.Exhibit{}, err
	}
	return q.Store.Exhibit(ctx, card.Key, digest)
}
