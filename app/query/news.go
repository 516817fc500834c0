package query

import (
	"context"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// Mention is enough of a card to name it and link to it. Without a number it is a board, or the service.
type Mention struct {
	Repo   forge.RepoName
	Number int
	Title  string
	// Pull is zero for a card that has no pull request, or none that is known here.
	Pull int
}

// Mention names the row's card.
func (r Row) Mention() Mention {
	mention := Mention{Repo: r.Repo, Number: r.Number, Title: r.Title}
	if r.PR != nil {
		mention.Pull = *r.PR
	}
	return mention
}

// News is a page of the log, for a reader within the service.
type News struct {
	Items []NewsItem
	// Read is where to go on from. Unlike a diff's cursor it passes the events
	// that are not the reader's, so that retention does not overtake a quiet reader.
	Read Seq
	More bool
	// Gap is true if retention has removed events that were yet to be read.
	Gap bool
}

// NewsItem is an event, and what it is about.
type NewsItem struct {
	Change
	About Mention
}

// News gives the wanted events of the next page after a cursor.
func (q *Queries) News(ctx context.Context, caller access.Caller, after Seq, wanted func(Change) bool) (News, error) {
	first, err := q.Store.FirstSeq(ctx)
	if err != nil {
		return News{}, err
	}
	diff, err := q.Diff(ctx, caller, DiffQuery{Since: max(after, first-1).cursor(), All: true, Limit: MaxPage})
	if err != nil {
		return News{}, err
	}
	changes := slices.DeleteFunc(diff.Events, func(change Change) bool { return !wanted(change) })
	pulls, err := q.pullsOf(ctx, changes)
	news := News{Read: diff.read, More: diff.More, Gap: after < first-1}
	for _, change := range changes {
		about := Mention{Repo: change.Repo, Number: change.Key.Number, Title: change.Title, Pull: pulls[change.Key]}
		news.Items = append(news.Items, NewsItem{Change: change, About: about})
	}
	return news, err
}

func (q *Queries) pullsOf(ctx context.Context, changes []Change) (map[board.Key]int, error) {
	var keys []board.Key
	for _, change := range changes {
		keys = append(keys, change.Key)
	}
	rows, err := q.Store.RowsOf(ctx, keys)
	pulls := map[board.Key]int{}
	for _, row := range rows {
		pulls[row.key()] = row.Mention().Pull
	}
	return pulls, err
}
