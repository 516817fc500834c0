package query

import (
	"context"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/retro"
)

type retroStore interface {
	Past(ctx context.Context, repo forge.RepoID, since time.Time) (retro.History, error)
}

// RetroQuery asks how the work on some boards has gone.
type RetroQuery struct {
	Where
	Days  int    `json:"days,omitempty" query:"days" doc:"How many days to look back: 30 unless said, up to 366."`
	Limit int    `json:"limit,omitempty" query:"limit" doc:"The most boards to give: 50 unless said, up to 1000."`
	After string `json:"after,omitempty" query:"after" doc:"The next of the page before."`
}

// Retro is how the work has gone.
type Retro struct {
	Days   int          `json:"days" doc:"How many days it looks back."`
	Boards []BoardRetro `json:"boards" doc:"This page's boards."`
	Next   string       `json:"next,omitempty" doc:"Give this as after for the next page of boards. The last page has none."`
}

// BoardRetro is one board's.
type BoardRetro struct {
	Repo forge.RepoName `json:"repo" doc:"The board, as owner/name."`
	retro.Report
}

// Abridge ends the page of boards halfway.
func (r Retro) Abridge() Retro {
	if half := len(r.Boards) / 2; half > 0 {
		r.Boards, r.Next = r.Boards[:half], Board{Repo: r.Boards[half-1].Repo}.position()
	}
	return r
}

// Retro reviews each board by itself, so that nothing is learned across a scope's edge.
func (q *Queries) Retro(ctx context.Context, caller access.Caller, in RetroQuery) (Retro, error) {
	v, err := q.localView(ctx, caller, in.Where)
	if err != nil {
		return Retro{}, err
	}
	days, err := bounded("days", in.Days, retro.MemoryDays, MaxDays)
	if err != nil {
		return Retro{}, err
	}
	page, err := BoardsQuery{Limit: in.Limit, After: in.After}.page(v.boards)
	if err != nil {
		return Retro{}, err
	}
	out := Retro{Days: days, Boards: []BoardRetro{}, Next: page.Next}
	for _, b := range page.Boards {
		past, err := q.Store.Past(ctx, b.ID, retro.Since(q.Now(), days))
		if err != nil {
			return Retro{}, err
		}
		out.Boards = append(out.Boards, BoardRetro{Repo: b.Repo, Report: retro.Review(past)})
	}
	return out, nil
}
