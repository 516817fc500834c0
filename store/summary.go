package store

import (
	"context"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

// summarise keeps all that queries read in step with a card.
func (t *tx) summarise(ctx context.Context, was, card board.Card) error {
	started, err := t.saveSummary(ctx, card)
	if err != nil {
		return err
	}
	if err := t.saveEdges(ctx, was, card); err != nil {
		return err
	}
	if err := t.recount(ctx, was, card); err != nil {
		return err
	}
	var done, cycle int64
	if card.Lane == board.Done && was.Lane != board.Done {
		started, err = t.earliestStart(ctx, card, started)
		if err != nil {
			return err
		}
		done = 1
		cycle = t.now.Sub(started).Milliseconds()
	}
	cost := card.Total.CostUSD - was.Total.CostUSD
	if done == 0 && cost == 0 {
		return nil
	}
	return t.exec(ctx, `
		INSERT INTO days (day, repo_id, done, cycle_ms, cost_usd) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (day, repo_id) DO UPDATE SET
			done = days.done + excluded.done, cycle_ms = days.cycle_ms + excluded.cycle_ms, cost_usd = days.cost_usd + excluded.cost_usd`,
		millis(portfolio.DayOf(t.now)), card.Repo, done, cycle, cost)
}

// earliestStart is when work on a card began that is done now. An epic's work is
// that of its sub-issues. A card that was never seen at work counts from its opening.
func (t *tx) earliestStart(ctx context.Context, card board.Card, own time.Time) (time.Time, error) {
	earliest := own
	for _, child := range card.Children {
		started, err := optional(ctx, t, func(at *time.Time) []any { return []any{timeColumn{at}} },
			`SELECT started_at FROM summaries WHERE repo_id = $1 AND number = $2 AND started_at > 0`, child.Repo, child.Number)
		if err != nil {
			return earliest, err
		}
		if started != nil && started.Before(earliest) {
			earliest = *started
		}
	}
	if millis(earliest) == millis(t.now) && !card.OpenedAt.IsZero() && card.OpenedAt.Before(earliest) {
		return card.OpenedAt, nil
	}
	return earliest, nil
}

// saveSummary returns when work on the card first started.
func (t *tx) saveSummary(ctx context.Context, card board.Card) (started time.Time, err error) {
	row, block := query.RowOf(card), query.Blocked{}
	if row.Blocked != nil {
		block = *row.Blocked
	}
	if card.Lane == board.InProgress || card.Lane == board.InReview || card.Lane == board.Done {
		started = t.now
	}
	title := storable(row.Title)
	return one(ctx, t, func(at *time.Time) []any { return []any{timeColumn{at}} }, `
		INSERT INTO summaries (repo_id, number, lane, kind, priority, blocked, needs_person, waiting, pull,
			started_at, updated_at, title, folded_title, reason, next_action, opened_at, coder, checks, preview, parts_done, parts, act_on)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22)
		ON CONFLICT (repo_id, number) DO UPDATE SET
			lane = excluded.lane, kind = excluded.kind, priority = excluded.priority, blocked = excluded.blocked,
			needs_person = excluded.needs_person, waiting = excluded.waiting, pull = excluded.pull,
			started_at = CASE summaries.started_at WHEN 0 THEN excluded.started_at ELSE summaries.started_at END,
			updated_at = excluded.updated_at, title = excluded.title, folded_title = excluded.folded_title,
			reason = excluded.reason, next_action = excluded.next_action,
			opened_at = excluded.opened_at, coder = excluded.coder, checks = excluded.checks,
			preview = excluded.preview, parts_done = excluded.parts_done, parts = excluded.parts, act_on = excluded.act_on
		RETURNING started_at`,
		card.Repo, card.Number, row.Lane, row.Kind, row.Priority, block.Class, row.NeedsPerson, row.Waiting, card.Pull,
		millis(started), millis(t.now), title, query.Fold(title), storable(block.Reason), storable(row.NextAction),
		millis(row.OpenedAt), storable(row.Coder), row.Checks, storable(row.Preview), row.Progress.Done, row.Progress.Total, row.ActOn)
}

func (t *tx) recount(ctx context.Context, was, card board.Card) error {
	change := countsOf(card)
	if change.Add(countsOf(was), -1); change == (portfolio.Counts{}) {
		return nil
	}
	lanes := change.Lanes
	return t.exec(ctx, `
		INSERT INTO tallies (repo_id, backlog, ready, in_progress, in_review, done, cancelled, blocked, needs_person, waiting)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (repo_id) DO UPDATE SET
			backlog = tallies.backlog + $2, ready = tallies.ready + $3, in_progress = tallies.in_progress + $4,
			in_review = tallies.in_review + $5, done = tallies.done + $6, cancelled = tallies.cancelled + $7,
			blocked = tallies.blocked + $8, needs_person = tallies.needs_person + $9, waiting = tallies.waiting + $10`,
		card.Repo, lanes.Backlog, lanes.Ready, lanes.InProgress, lanes.InReview, lanes.Done, lanes.Cancelled, change.Blocked, change.NeedsPerson, change.Waiting)
}

// countsOf is what one card adds to its board's counts.
func countsOf(card board.Card) portfolio.Counts {
	status, is := card.Shown(), map[bool]int{true: 1}
	return portfolio.Counts{
		Lanes: portfolio.Lanes{
			Backlog: is[card.Lane == board.Backlog], Ready: is[card.Lane == board.Ready], InProgress: is[card.Lane == board.InProgress],
			InReview: is[card.Lane == board.InReview], Done: is[card.Lane == board.Done], Cancelled: is[card.Lane == board.Cancelled],
		},
		Blocked: is[status.Block != nil], NeedsPerson: is[status.NeedsPerson()], Waiting: is[status.Waiting],
	}
}
