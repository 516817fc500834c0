package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
)

// Rank is what places a card among those that call for attention.
type Rank struct {
	board.Key
	Priority                       int
	NeedsPerson, Blocked, critical bool
}

func (r Rank) compare(other Rank) int {
	return cmp.Or(r.urgency()-other.urgency(), r.Priority-other.Priority, r.Number-other.Number)
}

func (r Rank) urgency() int {
	return slices.Index([]bool{r.NeedsPerson, r.Blocked, r.critical, true}, true)
}

func (r Row) rank() Rank {
	return Rank{Key: r.key(), Priority: r.Priority, NeedsPerson: r.NeedsPerson, Blocked: r.Blocked != nil, critical: r.Critical}
}

func (r Row) isHeldUp() bool { return r.Blocked != nil || r.NeedsPerson || r.Waiting }

// shortlist is the first of some boards' held-up cards. Only their rows are read.
type shortlist struct {
	rows []Row
	// heldUp has all of each board's.
	heldUp map[forge.RepoID][]Rank
	most   int
}

func (q *Queries) shortlist(ctx context.Context, boards []Board, most int) (shortlist, error) {
	list := shortlist{heldUp: map[forge.RepoID][]Rank{}, most: most}
	var repos []forge.RepoID
	for _, b := range boards {
		if b.ID != 0 { // A remote's rows are in its snapshot, and its counts may be anything.
			repos = append(repos, b.ID)
			list.heldUp[b.ID] = make([]Rank, 0, b.Blocked+b.NeedsPerson+b.Waiting)
		}
	}
	ranks, err := q.Store.HeldUp(ctx, repos)
	if err != nil {
		return shortlist{}, err
	}
	for _, rank := range ranks {
		list.heldUp[rank.Repo] = append(list.heldUp[rank.Repo], rank)
	}
	var keys []board.Key
	for _, repo := range repos {
		own := list.heldUp[repo]
		slices.SortFunc(own, Rank.compare)
		for _, rank := range own[:min(len(own), most)] {
			keys = append(keys, rank.Key)
		}
	}
	list.rows, err = q.Store.RowsOf(ctx, keys)
	return list, err
}

// withNotable gives boards their cards that call for attention.
func (q *Queries) withNotable(ctx context.Context, v *view, boards []Board, list shortlist, path []portfolio.Name) ([]BoardRollup, error) {
	critical := map[portfolio.Name]bool{}
	for _, name := range path {
		critical[name] = true
	}
	onPath, err := q.Store.RowsOf(ctx, keysOf(path, boards))
	notable := make(map[forge.RepoName][]Row, len(boards))
	for _, b := range boards {
		notable[b.Repo] = make([]Row, 0, min(len(list.heldUp[b.ID]), list.most))
	}
	take := func(row Row) {
		row.Critical = critical[row.Card]
		if (row.Critical || row.isHeldUp()) && !slices.ContainsFunc(notable[row.Repo], func(r Row) bool { return r.Number == row.Number }) {
			notable[row.Repo] = append(notable[row.Repo], row)
		}
	}
	for _, rows := range [][]Row{list.rows, onPath} {
		for _, row := range rows {
			take(v.show(row))
		}
	}
	for _, remote := range v.remotes {
		for _, row := range remote.rows(v) {
			take(row)
		}
	}

	out := make([]BoardRollup, len(boards))
	for i, b := range boards {
		rows, unread := notable[b.Repo], len(list.heldUp[b.ID])
		for _, row := range rows {
			if row.isHeldUp() {
				unread--
			}
		}
		slices.SortFunc(rows, func(a, b Row) int { return a.rank().compare(b.rank()) })
		shown := min(len(rows), list.most)
		out[i] = BoardRollup{Board: b, Cards: rows[:shown], More: len(rows) - shown + max(unread, 0)}
	}
	return out, err
}

// keysOf passes over the cards that are on none of the boards, or on a remote's.
func keysOf(cards []portfolio.Name, boards []Board) (keys []board.Key) {
	ids := map[forge.RepoName]forge.RepoID{}
	for _, b := range boards {
		ids[b.Repo] = b.ID
	}
	for _, name := range cards {
		if ref, err := name.Parse(); err == nil && ids[ref.Repo] != 0 {
			keys = append(keys, board.Key{Repo: ids[ref.Repo], Number: ref.Number})
		}
	}
	return keys
}
