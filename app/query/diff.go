package query

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
)

type changeStore interface {
	// LastSeq is the number of the newest event. Every event before it has been committed.
	LastSeq(ctx context.Context) (Seq, error)
	Changes(ctx context.Context, filter ChangeFilter) ([]Change, error)
	// FirstSeq is the oldest event that retention has left.
	FirstSeq(ctx context.Context) (Seq, error)
	// Cursor is zero for a consumer that has saved none.
	Cursor(ctx context.Context, owner forge.Login, consumer string) (Seq, error)
	// EventsAdded is closed when an event is next committed.
	EventsAdded() <-chan struct{}
}

// Seq numbers the events in the order of their commits.
type Seq int64

// Cursor is a Seq as callers have it.
type Cursor string

// CursorNow stands for the newest event.
const CursorNow Cursor = "now"

func (s Seq) cursor() Cursor { return Cursor(strconv.FormatInt(int64(s), 10)) }

// Seq reads a cursor, given the newest event. The empty one is before all events.
func (c Cursor) Seq(last Seq) (Seq, error) {
	switch c := Cursor(strings.ToLower(strings.TrimSpace(string(c)))); c {
	case "":
		return 0, nil
	case CursorNow:
		return last, nil
	default:
		if seq, err := strconv.ParseInt(string(c), 10, 64); err == nil && seq >= 0 && Seq(seq) <= last {
			return Seq(seq), nil
		}
	}
	return 0, Invalid.Errorf("%.40q is no cursor of this service; give one from an earlier answer, or now", c)
}

// Change is an event of some card, or of a board or the service as a whole.
type Change struct {
	Seq    Seq            `json:"-"`
	Key    board.Key      `json:"-"`
	Cursor Cursor         `json:"cursor" doc:"Give this as since to go on after this event."`
	Repo   forge.RepoName `json:"repo,omitempty" doc:"The board, as owner/name."`
	Card   portfolio.Name `json:"card,omitempty" doc:"The card, as owner/repo#12."`
	Title  string         `json:"title,omitempty" doc:"The card's title."`
	// Kind tells a merge from another way of being done.
	Kind board.Kind `json:"kind,omitempty" doc:"The card's kind."`
	board.Event
}

// RemoteRepo stands in the Key of a Change on a remote's board. No repository has this id.
const RemoteRepo forge.RepoID = -2

// IsRemote reports whether it happened on a remote's board.
func (c Change) IsRemote() bool { return c.Key.Repo == RemoteRepo }

// ChangeFilter picks the events after one and up to another.
type ChangeFilter struct {
	Repos []forge.RepoID
	// RemoteScope picks among the events of remotes' boards.
	RemoteScope access.Scope
	After, UpTo Seq
	// Headlines keeps only the types of Headlines, and the moves that finish a card.
	Headlines bool
	Limit     int
}

// Headlines are the events that a diff tells of, with the names that it gives them.
var Headlines = map[board.EventType]board.EventType{
	board.EventCreated: "new", board.EventFailed: "coder-failed",
	board.EventBlocked: "blocked", board.EventWaiting: "blocked",
	board.EventUnblocked: "unblocked", board.EventReleased: "unblocked",
}

// DiffQuery asks what has changed.
type DiffQuery struct {
	Where
	Since    Cursor `json:"since,omitempty" query:"since" doc:"The cursor of an earlier answer, or now. Without it, the consumer's saved cursor, or the beginning if it has none. With no consumer either, a diff starts at the beginning, and a watch starts now."`
	Consumer string `json:"consumer,omitempty" query:"consumer" doc:"The name under which you save your cursor."`
	All      bool   `json:"all,omitempty" query:"all" doc:"Every event, with who did it, instead of only new, merged, done, cancelled, blocked, unblocked and coder-failed."`
	Limit    int    `json:"limit,omitempty" query:"limit" doc:"The most events to give: 100 unless said, up to 1000."`
}

// Diff is what has changed, oldest first.
type Diff struct {
	Events []Change `json:"events" doc:"The events, oldest first."`
	Cursor Cursor   `json:"cursor" doc:"Where to go on from."`
	More   bool     `json:"more" doc:"There are further events already."`
	// read is how far the store was searched. A caller is not told, since it
	// moves with other accounts' events.
	read Seq
}

const usualDiff = 100

// Diff tells what has changed since a cursor. It does not move a saved one.
func (q *Queries) Diff(ctx context.Context, caller access.Caller, in DiffQuery) (Diff, error) {
	if err := caller.Require(access.RoleRead); err != nil {
		return Diff{}, err
	}
	// Read before the boards, so that none of these events is on a board that the view lacks.
	last, err := q.Store.LastSeq(ctx)
	if err != nil {
		return Diff{}, err
	}
	v, err := q.wideView(ctx, caller, in.Where, !strings.Contains(in.Account+string(portfolio.RepoNamed(in.Repo)), ":"))
	if err != nil {
		return Diff{}, err
	}
	limit, err := bounded("limit", in.Limit, usualDiff, MaxPage)
	if err != nil {
		return Diff{}, err
	}
	since, err := in.Since.Seq(last)
	if in.Since == "" && in.Consumer != "" {
		since, err = q.savedCursor(ctx, caller, in.Consumer)
	}
	if err == nil {
		err = q.requireKept(ctx, since)
	}
	if err != nil {
		return Diff{}, err
	}
	filter := ChangeFilter{Repos: v.repos, RemoteScope: v.remoteScope(), After: since, UpTo: last, Headlines: !in.All, Limit: limit + 1}
	if caller.Scope.Unlimited() && in.Where == (Where{}) {
		filter.Repos = append(filter.Repos, 0) // the service itself
	}
	changes, err := q.Store.Changes(ctx, filter)
	diff := Diff{Events: []Change{}, Cursor: since.cursor(), More: len(changes) > limit, read: max(last, since)}
	for _, change := range changes[:min(len(changes), limit)] {
		diff.Events, diff.Cursor = append(diff.Events, v.showChange(change, in.All)), change.Seq.cursor()
		if diff.More {
			diff.read = change.Seq
		}
	}
	return diff, err
}

// remoteScope is the caller's own, unless they ask about some boards. So it has
// the events of a remote's board that no survey has found yet.
func (v *view) remoteScope() access.Scope {
	if v.where == (Where{}) {
		return v.scope
	}
	var scope access.Scope
	for _, b := range v.boards {
		scope = append(scope, b.position())
	}
	return scope
}

// requireKept refuses to go on over a gap in silence.
func (q *Queries) requireKept(ctx context.Context, since Seq) error {
	first, err := q.Store.FirstSeq(ctx)
	if err == nil && since != 0 && since+1 < first {
		return Conflict.Errorf("the history after this cursor is no longer kept; read the boards again, and go on from now")
	}
	return err
}

func (q *Queries) savedCursor(ctx context.Context, caller access.Caller, consumer string) (Seq, error) {
	if err := CheckKey("consumer", consumer); err != nil {
		return 0, err
	}
	return q.Store.Cursor(ctx, caller.Who, consumer)
}

func (v *view) showChange(change Change, all bool) Change {
	change.Cursor = change.Seq.cursor()
	if change.IsRemote() {
		change.Detail = ConcealRemote(change.Detail, portfolio.RemoteOf(change.Repo), v.scope)
	} else {
		change.Detail = v.conceal(change.Detail)
	}
	if b := v.visible[change.Key.Repo]; b != nil {
		change.Repo = b.Repo
	}
	if change.Key.Number > 0 {
		change.Card = portfolio.Ref{Repo: change.Repo, Number: change.Key.Number}.Name()
	}
	switch {
	case all:
	case change.Type != board.EventMoved:
		change.Type = Headlines[change.Type]
	case change.Lane() == board.Done && change.Kind.MergesByPolicy() && !change.IsNeedless():
		change.Type, change.Detail = "merged", ""
	default:
		change.Type, change.Detail = board.EventType(change.Lane()), ""
	}
	return change
}

const (
	// heartbeat keeps proxies from closing a quiet watch, and bounds the harm of a lost wake-up.
	heartbeat = 5 * time.Second
	// maxWatch is how long the stream of a watch lasts, so that no caller outlives their scope for long. On Lambda it ends
	// at once.
	//
	//drover:limit api
	maxWatch = 5 * time.Minute
)

// Watch sends one diff after another, the first at once and some of them empty.
// It may end at any time; whoever goes on from the last cursor misses nothing.
func (q *Queries) Watch(ctx context.Context, caller access.Caller, in DiffQuery, send func(Diff) error) error {
	if in.Since == "" && in.Consumer == "" {
		in.Since = CursorNow
	}
	var told Cursor
	for end := q.Now().Add(maxWatch); q.Now().Before(end); {
		added := q.Store.EventsAdded()
		diff, err := q.Diff(ctx, caller, in)
		if err != nil {
			return err
		}
		if len(diff.Events) > 0 || told == "" {
			told = diff.Cursor
		}
		diff.Cursor, in.Since = told, diff.read.cursor()
		if err := send(diff); err != nil || q.Pace > 0 {
			return err
		}
		if diff.More {
			continue
		}
		select {
		case <-ctx.Done():
			return nil
		case <-q.Stopping:
			return nil
		case <-added:
		case <-time.After(heartbeat):
		}
	}
	return nil
}
