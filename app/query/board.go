package query

import (
	"context"
	"slices"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
)

// Board is a repository, with the counts of its cards.
type Board struct {
	// ID is zero for a remote's.
	ID     forge.RepoID   `json:"-"`
	Repo   forge.RepoName `json:"repo" doc:"The board, as owner/name."`
	State  board.Standing `json:"state" enum:"active,archived,suspended,unserved,unknown" doc:"A board is unserved while its account is not served. A board is unknown while its remote is down; its counts are then the last that were seen."`
	Paused bool           `json:"paused,omitempty" doc:"It is paused."`
	portfolio.Counts
}

// unknown is the state of a board whose remote does not answer.
const unknown board.Standing = "unknown"

// BoardsQuery asks for a page of boards.
type BoardsQuery struct {
	Where
	Local bool   `json:"local,omitempty" query:"local" doc:"Leave the remotes out."`
	Limit int    `json:"limit,omitempty" query:"limit" doc:"The most boards to give: 50 unless said, up to 1000."`
	After string `json:"after,omitempty" query:"after" doc:"The next of the page before."`
}

// BoardPage is some boards, by name.
type BoardPage struct {
	Boards []Board `json:"boards" doc:"This page's boards."`
	Next   string  `json:"next,omitempty" doc:"Give this as after for the next page. The last page has none."`
}

// Limits of a page.
const (
	usualPage = 50
	// MaxPage is the most rows of one page of a list.
	//
	//drover:limit api
	MaxPage = 1000
)

// Boards lists boards.
func (q *Queries) Boards(ctx context.Context, caller access.Caller, in BoardsQuery) (BoardPage, error) {
	v, err := q.wideView(ctx, caller, in.Where, in.Local)
	if err != nil {
		return BoardPage{}, err
	}
	return in.page(v.boards)
}

func (in BoardsQuery) page(boards []Board) (BoardPage, error) {
	limit, err := bounded("limit", in.Limit, usualPage, MaxPage)
	if err != nil {
		return BoardPage{}, err
	}
	page := BoardPage{Boards: slices.DeleteFunc(slices.Clone(boards), func(b Board) bool { return b.position() <= in.After })}
	slices.SortFunc(page.Boards, Board.compare)
	if len(page.Boards) > limit {
		page.Boards, page.Next = page.Boards[:limit], page.Boards[limit-1].position()
	}
	return page, nil
}

func (b Board) compare(other Board) int { return strings.Compare(b.position(), other.position()) }

func (b Board) position() string { return strings.ToLower(string(b.Repo)) }
