package query

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/rule"
)

// Row is what a list shows of a card.
type Row struct {
	Card        portfolio.Name `json:"card" doc:"The card, as owner/repo#12."`
	RepoID      forge.RepoID   `json:"-"`
	Repo        forge.RepoName `json:"repo" doc:"The board, as owner/name."`
	Number      int            `json:"number" doc:"The number of its issue. It is 0 for a dispatch that is no card yet, which has no kind or priority either."`
	Title       string         `json:"title" doc:"The title of its issue."`
	Kind        board.Kind     `json:"kind" doc:"feature, task, plan, epic, chore or adopted."`
	Priority    int            `json:"priority" doc:"From 0, which goes first, to 4."`
	Lane        board.Lane     `json:"lane" doc:"Where it stands on the board. A dispatch that is no card yet is planned, or else cancelled."`
	Blocked     *Blocked       `json:"blocked" doc:"Why it is blocked, or null."`
	NeedsPerson bool           `json:"needs_person,omitempty" doc:"It cannot go on without a person."`
	Waiting     bool           `json:"waiting,omitempty" doc:"It waits for other cards."`
	Critical    bool           `json:"critical,omitempty" doc:"It lies on the critical path. Only a rollup says so."`
	NextAction  string         `json:"next_action" doc:"What it waits for, as its status comment says."`
	PR          *int           `json:"pr" doc:"The number of its pull request, or null."`
	ActOn       int            `json:"act_on,omitempty" doc:"The number of the card of this repository on which a person is to act, if it is not this one: for a plan, the first epic that waits for approval."`
	Preview     string         `json:"preview,omitempty" doc:"The start of a task's deliverable, or of the coder's question."`
	Progress    board.Progress `json:"progress,omitzero" required:"false" doc:"How many of the features and tasks below an epic or a plan are done."`
	UpdatedAt   time.Time      `json:"updated_at" doc:"When it last changed."`

	// Only the console shows these.
	OpenedAt time.Time        `json:"-"`
	Coder    string           `json:"-"`
	Checks   forge.CheckState `json:"-"`
	// HoldsWork is known only on a card's own page, beside the link to the diff.
	HoldsWork bool `json:"-"`
}

// Summary is what decides the card's buttons.
func (r Row) Summary() board.Summary {
	summary := board.Summary{Kind: r.Kind, Lane: r.Lane, NeedsPerson: r.NeedsPerson, HoldsWork: r.HoldsWork, Progress: r.Progress}
	if r.Blocked != nil {
		summary.Block = r.Blocked.Class
	}
	return summary
}

// Blocked is the flag on a card that cannot go on by itself.
type Blocked struct {
	Class  rule.BlockClass `json:"class" doc:"The class of the block."`
	Reason string          `json:"reason" doc:"Why it is blocked, in words."`
	Output string          `json:"output,omitempty" doc:"The end of what a failing command printed. Lists leave it out."`
	Words  string          `json:"words,omitempty" doc:"The coder's question, or why it changed nothing, in Markdown. Lists leave it out. The command answer answers a question."`
}

// CardsQuery asks for a page of rows.
type CardsQuery struct {
	Where
	Lane        string `json:"lane,omitempty" query:"lane" doc:"Only these lanes, with commas between them: backlog, ready, in_progress, in_review, done, cancelled; or open for the first four."`
	Text        string `json:"text,omitempty" query:"text" doc:"Only cards whose title has all these words, in any letter case. A word may also name the card or its pull request: 57, #57, owner/repo#57 or a URL."`
	Blocked     bool   `json:"blocked,omitempty" query:"blocked" doc:"Only blocked cards."`
	NeedsPerson bool   `json:"needs_person,omitempty" query:"needs_person" doc:"Only cards that need a person."`
	Asking      bool   `json:"asking,omitempty" query:"asking" doc:"Only cards whose coder waits for an answer."`
	Recent      bool   `json:"recent,omitempty" query:"recent" doc:"Latest change first, instead of by board and number."`
	Limit       int    `json:"limit,omitempty" query:"limit" doc:"The most cards to give: 50 unless said, up to 1000."`
	After       string `json:"after,omitempty" query:"after" doc:"The next of the page before."`
}

// CardPage is some rows.
type CardPage struct {
	Cards []Row  `json:"cards" doc:"This page's cards."`
	Next  string `json:"next,omitempty" doc:"Give this as after for the next page. The last page has none."`
}

// RowFilter is a CardsQuery as the store takes it.
type RowFilter struct {
	Repos []forge.RepoID
	// Lanes is empty for all.
	Lanes []board.Lane
	// Terms must all match.
	Terms                                []Term
	Blocked, NeedsPerson, Asking, Recent bool
	// Need is empty for any card.
	Need NeedGroup
	// After is nil for the first page.
	After *Position
	Limit int
}

func (f RowFilter) fromTheStart() RowFilter {
	f.After = nil
	return f
}

// Position is a row's place in either order.
type Position struct {
	board.Key
	UpdatedMillis int64
}

const positionFormat = "%d.%d.%d"

// Cards reads boards.
func (q *Queries) Cards(ctx context.Context, caller access.Caller, in CardsQuery) (CardPage, error) {
	if repo := portfolio.RepoNamed(in.Repo); portfolio.RemoteOf(repo) != "" {
		return q.remoteCards(ctx, caller, repo, in)
	}
	v, filter, err := q.filteredView(ctx, caller, in)
	if err != nil {
		return CardPage{}, err
	}
	return q.cardPage(ctx, v, filter)
}

func (q *Queries) filteredView(ctx context.Context, caller access.Caller, in CardsQuery) (*view, RowFilter, error) {
	v, err := q.localView(ctx, caller, in.Where)
	if err != nil {
		return nil, RowFilter{}, err
	}
	filter, err := in.filter(v)
	return v, filter, err
}

func (q *Queries) cardPage(ctx context.Context, v *view, filter RowFilter) (CardPage, error) {
	limit := filter.Limit
	filter.Limit++
	rows, err := q.Store.Rows(ctx, filter)
	page := CardPage{Cards: []Row{}}
	for _, row := range rows[:min(len(rows), limit)] {
		page.Cards = append(page.Cards, v.show(row))
	}
	if len(rows) > limit {
		page.Next = rows[limit-1].position()
	}
	return page, err
}

func (r Row) key() board.Key { return board.Key{Repo: r.RepoID, Number: r.Number} }

func (r Row) position() string {
	return fmt.Sprintf(positionFormat, r.RepoID, r.Number, r.UpdatedAt.UnixMilli())
}

func (in CardsQuery) filter(v *view) (filter RowFilter, err error) {
	filter = RowFilter{Repos: v.repos, Blocked: in.Blocked, NeedsPerson: in.NeedsPerson, Asking: in.Asking, Recent: in.Recent}
	filter.Terms, err = v.terms(in.Text)
	if err != nil {
		return filter, err
	}
	if filter.Lanes, err = parseLanes(in.Lane); err != nil {
		return filter, err
	}
	if in.After != "" {
		at := &Position{}
		if _, err := fmt.Sscanf(in.After, positionFormat, &at.Repo, &at.Number, &at.UpdatedMillis); err != nil {
			return filter, Invalid.Errorf("after must be the next of an earlier page")
		}
		filter.After = at
	}
	filter.Limit, err = bounded("limit", in.Limit, usualPage, MaxPage)
	return filter, err
}

func parseLanes(typed string) (lanes []board.Lane, err error) {
	for name := range strings.SplitSeq(strings.ToLower(typed), ",") {
		switch lane := board.Lane(strings.Join(strings.Fields(strings.ReplaceAll(name, "-", " ")), "_")); {
		case lane == "":
		case lane == "open":
			lanes = append(lanes, board.Backlog, board.Ready, board.InProgress, board.InReview)
		case lane.Title() == "":
			return nil, Invalid.Errorf("unknown lane %.40q: use backlog, ready, in_progress, in_review, done, cancelled or open", name)
		default:
			lanes = append(lanes, lane)
		}
	}
	slices.Sort(lanes)
	return slices.Compact(lanes), nil
}
