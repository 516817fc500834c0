package notify

import (
	"context"
	"math"
	"strings"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/query"
)

// Digest is what has happened since the last one, and what waits now.
type Digest struct {
	// Since and Until are in the destination's time zone.
	Since   time.Time `json:"since"`
	Until   time.Time `json:"until"`
	Merged  Listing   `json:"merged"`
	Waiting Listing   `json:"waiting"`
	CostUSD float64   `json:"cost_usd"`
	// Incomplete names the remotes that are down, or whose cost cannot be cut to the scope.
	Incomplete []string `json:"incomplete,omitempty"`
	ConsoleURL string   `json:"console_url,omitempty"`
}

// Listing counts cards, and names the first few.
type Listing struct {
	Count int      `json:"count"`
	Cards []Notice `json:"cards"`
}

// maxDigested is the most merged cards, and the most waiting ones, that a digest names. It counts the rest.
//
//drover:limit notifications
const maxDigested = 10

func (d Digest) isEmpty() bool { return d.Merged.Count == 0 && d.Waiting.Count == 0 && d.CostUSD == 0 }

// DigestMark is where the next digest begins, and when it is due.
type DigestMark struct {
	Since  time.Time `json:"since"`
	Cursor query.Seq `json:"cursor"`
	// SpentUSD is what had been spent by then on that day, since costs are kept by the day.
	SpentUSD float64   `json:"spent_usd,omitempty"`
	Next     time.Time `json:"next"`
}

func (m DigestMark) isDue(now time.Time) bool { return !m.Next.IsZero() && !now.Before(m.Next) }

// firstMark has the first digest begin now.
func (n *Notifier) firstMark(ctx context.Context, d Destination, last query.Seq) (DigestMark, error) {
	if d.Settings.Digest.IsZero() {
		return DigestMark{}, nil
	}
	now := n.Now()
	overview, err := n.Feed.Overview(ctx, d.reader(), now, 0)
	return DigestMark{Since: now, Cursor: last, SpentUSD: overview.TodayUSD, Next: d.Settings.Digest.after(now)}, err
}

// digest also gives the mark for the one after it. Days that were missed make one digest.
func (n *Notifier) digest(ctx context.Context, d Destination) (Digest, DigestMark, error) {
	mark := d.Progress.Digest
	now := n.Now()
	overview, err := n.Feed.Overview(ctx, d.reader(), mark.Since, maxDigested)
	if err != nil {
		return Digest{}, mark, err
	}
	schedule := d.Settings.Digest
	digest := Digest{
		Since: schedule.local(mark.Since).Truncate(time.Second), Until: schedule.local(now).Truncate(time.Second),
		Waiting:    Listing{Count: overview.Needing, Cards: []Notice{}},
		CostUSD:    math.Round(max(overview.CostUSD-mark.SpentUSD, 0)*100) / 100,
		Incomplete: overview.Incomplete, ConsoleURL: n.Links.Console,
	}
	for _, row := range overview.Needy {
		digest.Waiting.Cards = append(digest.Waiting.Cards, n.Links.notice(row.Mention(), board.Call{Text: waitOf(row)}))
	}
	next := DigestMark{Since: now, SpentUSD: overview.TodayUSD, Next: d.Settings.Digest.after(now)}
	digest.Merged, next.Cursor, err = n.mergedSince(ctx, d, mark.Cursor)
	return digest, next, err
}

// waitOf begins with whom the card waits for, since chat may cut the rest.
func waitOf(row query.Row) string {
	if row.Blocked == nil {
		return row.NextAction
	}
	return strings.TrimSpace(row.NextAction + " " + prose.Sentence(row.Blocked.Reason))
}

func (n *Notifier) mergedSince(ctx context.Context, d Destination, cursor query.Seq) (Listing, query.Seq, error) {
	merged := Listing{Cards: []Notice{}}
	isMerge := func(change query.Change) bool {
		event, _ := classify(change)
		return event == Merged
	}
	for more := true; more; {
		news, err := n.Feed.News(ctx, d.reader(), cursor, isMerge)
		if err != nil {
			return merged, cursor, err
		}
		merged.Count += len(news.Items)
		for _, item := range news.Items[:min(len(news.Items), maxDigested-len(merged.Cards))] {
			merged.Cards = append(merged.Cards, n.Links.notice(item.About, board.Call{}))
		}
		cursor = news.Read
		more = news.More
	}
	return merged, cursor, nil
}
