package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
)

// among writes ids as a list for IN. They are numbers, so they need no
// placeholders, of which there could be too many.
func among(repos []forge.RepoID) string {
	list := []byte("(-1")
	for _, id := range repos {
		list = strconv.AppendInt(append(list, ','), int64(id), 10)
	}
	return string(append(list, ')'))
}

// Boards lists the repositories that the App is on, with their counts.
func (s *Store) Boards(ctx context.Context) ([]query.Board, error) {
	into := func(b *query.Board) []any {
		lanes := &b.Lanes
		return []any{
			&b.ID, &b.Repo, &b.State, &b.Paused,
			&lanes.Backlog, &lanes.Ready, &lanes.InProgress, &lanes.InReview, &lanes.Done, &lanes.Cancelled, &b.Blocked, &b.NeedsPerson, &b.Waiting,
		}
	}
	return all(ctx, s.reader, into, `
		SELECT r.id, r.name, r.standing, EXISTS (SELECT 1 FROM pauses p WHERE p.repo_id IN (0, r.id)),
			coalesce(backlog, 0), coalesce(ready, 0), coalesce(in_progress, 0), coalesce(in_review, 0), coalesce(done, 0),
			coalesce(cancelled, 0), coalesce(blocked, 0), coalesce(needs_person, 0), coalesce(waiting, 0)
		FROM repos r LEFT JOIN tallies t ON t.repo_id = r.id WHERE r.standing <> 'removed'`)
}

// FormerBoards names the repositories that the App has been taken off.
func (s *Store) FormerBoards(ctx context.Context) (map[forge.RepoID]forge.RepoName, error) {
	repos, err := all(ctx, s.reader, func(r *board.Repo) []any { return []any{&r.ID, &r.Name} }, `SELECT id, name FROM repos WHERE standing = 'removed'`)
	names := map[forge.RepoID]forge.RepoName{}
	for _, repo := range repos {
		names[repo.ID] = repo.Name
	}
	return names, err
}

const selectRows = `SELECT s.repo_id, s.number, title, kind, priority, lane, blocked, reason, needs_person, waiting, next_action, nullif(pull, 0), updated_at,
	opened_at, coder, checks, preview, parts_done, parts, act_on FROM `

func (s *Store) rows(ctx context.Context, room int, statement string, args ...any) ([]query.Row, error) {
	type stored struct {
		query.Row
		block query.Blocked
	}
	into := func(r *stored) []any {
		return []any{
			&r.RepoID, &r.Number, &r.Title, &r.Kind, &r.Priority, &r.Lane, &r.block.Class, &r.block.Reason,
			&r.NeedsPerson, &r.Waiting, &r.NextAction, &r.PR, timeColumn{&r.UpdatedAt}, timeColumn{&r.OpenedAt}, &r.Coder, &r.Checks,
			&r.Preview, &r.Progress.Done, &r.Progress.Total, &r.ActOn,
		}
	}
	rows := slices.Grow([]query.Row(nil), room)
	for row, err := range each(ctx, s.reader, into, statement, args...) {
		if err != nil {
			return nil, err
		}
		if row.block.Class != "" {
			row.Blocked = new(row.block)
		}
		rows = append(rows, row.Row)
	}
	return rows, nil
}

var likeLiteral = strings.NewReplacer(`!`, `!!`, `%`, `!%`, `_`, `!_`)

// Rows gives a page of the cards that pass a filter.
func (s *Store) Rows(ctx context.Context, filter query.RowFilter) ([]query.Row, error) {
	order := `repo_id, number`
	if filter.Recent {
		order = `updated_at DESC, repo_id DESC, number DESC`
	}
	conditions, args := rowConditions(filter)
	return s.rows(ctx, 0, fmt.Sprintf(selectRows+`summaries s WHERE %s ORDER BY %s LIMIT %d`, conditions, order, filter.Limit), args...)
}

func rowConditions(filter query.RowFilter) (_ string, args []any) {
	bind := func(text string) string {
		args = append(args, storable(text))
		return "$" + strconv.Itoa(len(args))
	}
	conditions := []string{`repo_id IN ` + among(filter.Repos)}
	if len(filter.Lanes) > 0 {
		var lanes []string
		for _, lane := range filter.Lanes {
			lanes = append(lanes, bind(string(lane)))
		}
		conditions = append(conditions, `lane IN (`+strings.Join(lanes, ",")+`)`)
	}
	for _, term := range filter.Terms {
		conditions = append(conditions, termCondition(term, bind))
	}
	if filter.Need != "" {
		conditions = append(conditions, isHeldUp, `needs_person`, needOfRow+` = `+bind(string(filter.Need)))
	}
	if filter.Blocked {
		conditions = append(conditions, isHeldUp, `blocked <> ''`)
	}
	if filter.Asking {
		conditions = append(conditions, isHeldUp, isAsking)
	}
	if filter.NeedsPerson {
		conditions = append(conditions, isHeldUp, `needs_person`)
	}
	if at := filter.After; at != nil && filter.Recent {
		conditions = append(conditions, fmt.Sprintf(`(updated_at, repo_id, number) < (%d, %d, %d)`, at.UpdatedMillis, at.Repo, at.Number))
	} else if at != nil {
		conditions = append(conditions, fmt.Sprintf(`(repo_id, number) > (%d, %d)`, at.Repo, at.Number))
	}
	return strings.Join(conditions, ` AND `), args
}

func termCondition(term query.Term, bind func(text string) string) string {
	var ways []string
	if term.Word != "" {
		ways = append(ways, `folded_title LIKE `+bind("%"+likeLiteral.Replace(term.Word)+"%")+` ESCAPE '!'`)
	}
	if term.Number != 0 {
		numbered := strconv.Itoa(term.Number) + ` IN (number, pull)`
		if len(term.Repos) > 0 {
			numbered += ` AND repo_id IN ` + among(term.Repos)
		}
		ways = append(ways, numbered)
	}
	return `(` + strings.Join(ways, ` OR `) + `)`
}

var (
	isAsking = oneOf("blocked", rule.BlockQuestion)
	// needOfRow is the query.NeedGroup of a card that needs a person.
	needOfRow = fmt.Sprintf(`CASE WHEN %s THEN '%s' WHEN blocked <> '' THEN '%s' ELSE '%s' END`,
		isAsking, query.NeedsAnswer, query.NeedsUnblocking, query.NeedsReview)
)

// isHeldUp is the condition of an index, word for word.
const isHeldUp = `(blocked <> '' OR needs_person OR waiting)`

// HeldUp lists the cards that are blocked, wait for others or need a person.
func (s *Store) HeldUp(ctx context.Context, repos []forge.RepoID) ([]query.Rank, error) {
	into := func(r *query.Rank) []any { return []any{&r.Repo, &r.Number, &r.Priority, &r.NeedsPerson, &r.Blocked} }
	return all(ctx, s.reader, into, `SELECT repo_id, number, priority, needs_person, blocked <> '' FROM summaries WHERE `+isHeldUp+` AND repo_id IN `+among(repos))
}

// RowsOf passes over the keys that are no cards. Many rows are not of one instant.
func (s *Store) RowsOf(ctx context.Context, keys []board.Key) ([]query.Row, error) {
	// In parts, so that the database finds one while another is being read.
	parts := slices.Collect(slices.Chunk(keys, 500))
	found := make([][]query.Row, len(parts))
	var reads errgroup.Group
	reads.SetLimit(3)
	for i, part := range parts {
		reads.Go(func() (err error) { found[i], err = s.fewRowsOf(ctx, part); return err })
	}
	err := reads.Wait()
	return slices.Concat(found...), err
}

func (s *Store) fewRowsOf(ctx context.Context, keys []board.Key) ([]query.Row, error) {
	var values []string
	for _, key := range keys {
		values = append(values, fmt.Sprintf("(%d, %d)", key.Repo, key.Number))
	}
	return s.rows(ctx, len(keys), `WITH wanted (repo_id, number) AS (VALUES `+strings.Join(values, ",")+`) `+
		selectRows+`wanted w JOIN summaries s ON s.repo_id = w.repo_id AND s.number = w.number`)
}

// Days sums the repositories' flow for each day that had any.
func (s *Store) Days(ctx context.Context, repos []forge.RepoID, since time.Time) ([]portfolio.Day, error) {
	type sum struct {
		day time.Time
		portfolio.Flow
		cycleMillis sql.NullFloat64
	}
	// The plus has SQLite read the days in order, instead of looking each repository up.
	sums, err := all(ctx, s.reader, func(d *sum) []any { return []any{timeColumn{&d.day}, &d.Done, &d.cycleMillis, &d.CostUSD} }, `
		SELECT day, sum(done), sum(cycle_ms) / nullif(sum(done), 0), sum(cost_usd) FROM days
		WHERE day >= $1 AND +repo_id IN `+among(repos)+` GROUP BY day`, millis(since))
	var days []portfolio.Day
	for _, sum := range sums {
		sum.CycleSeconds = sum.cycleMillis.Float64 / 1000
		days = append(days, portfolio.Day{Date: sum.day.Format(time.DateOnly), Flow: sum.Flow})
	}
	return days, err
}
