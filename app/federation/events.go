package federation

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

type eventStore interface {
	// CopyEvents appends a batch to this service's log and moves the position, or does neither.
	CopyEvents(ctx context.Context, lease due.Lease, name string, batch Batch) error
}

// Position is how far a remote's events have been copied. It is stored as JSON.
type Position struct {
	// Cursor is empty until the remote has first answered.
	Cursor query.Cursor `json:"cursor,omitempty"`
	// Digest is that of the event at Cursor, if one was seen. A remote that has
	// been restored from a backup has another event there, or none.
	Digest string `json:"digest,omitempty"`
	// Latest is the time of the latest event that was seen.
	Latest time.Time `json:"latest,omitzero"`
	// SkipUpTo is set while the history is read again from its start, since the
	// cursor no longer holds. The events up to this time have been copied before.
	SkipUpTo time.Time `json:"skip_up_to,omitzero"`
}

// Batch is some of a remote's events, under this service's names.
type Batch struct {
	Events   []query.Change
	Position Position
	// Gap is true if events may have been lost before these.
	Gap bool
}

const (
	eventsAtOnce = 500
	// maxBatches lets a long history hold up no dispatch.
	maxBatches = 10
	// longAbsence is time enough for a remote to forget events that have not been copied.
	longAbsence = time.Hour
)

func (v *visit) copyEvents(ctx context.Context) error {
	for range maxBatches {
		batch, more, err := v.nextBatch(ctx)
		if err != nil {
			return outage{err}
		}
		if batch.Position != v.peer.Position {
			if err := v.Store.CopyEvents(ctx, v.lease, v.peer.Name, batch); err != nil {
				return err
			}
		}
		v.peer.Position = batch.Position
		for _, event := range batch.Events {
			issue := forge.IssueRef{Repo: event.Repo, Number: event.Key.Number}
			if issue.Number > 0 && !slices.Contains(v.changed, issue) {
				v.changed = append(v.changed, issue)
			}
		}
		if !more {
			return nil
		}
	}
	v.comeBackBy(v.Now().Add(soon))
	return nil
}

func (v *visit) nextBatch(ctx context.Context) (batch Batch, more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	at := v.peer.Position
	if at.Cursor == "" {
		// What happened before the remote was added is no news.
		diff, err := v.host.Diff(ctx, query.DiffQuery{Since: query.CursorNow, Limit: 1})
		return Batch{Position: Position{Cursor: diff.Cursor, Latest: v.Now()}}, false, err
	}
	diff, err := v.host.Diff(ctx, query.DiffQuery{Since: at.rewound(), All: true, Limit: eventsAtOnce})
	if err != nil && !isRefusal(err) {
		return Batch{}, false, err
	}
	events, holds := at.after(diff.Events)
	if err != nil || !holds {
		wasAway := v.peer.Outage.IsDown() || v.Now().Sub(v.peer.SeenAt) > longAbsence+v.Interval
		restart := Position{Cursor: "0", Latest: at.Latest, SkipUpTo: at.Latest}
		return Batch{Position: restart, Gap: wasAway}, at != restart, nil
	}
	for _, event := range events[:min(len(events), eventsAtOnce)] {
		if own, isOwn := v.adopt(event); isOwn && event.At.After(at.SkipUpTo) {
			batch.Events = append(batch.Events, own)
		}
		at.advance(event)
	}
	if !diff.More {
		at.SkipUpTo = time.Time{}
	}
	batch.Position = at
	return batch, diff.More, nil
}

// rewound is the cursor from which the last event is read again, to check that it is still there.
func (p Position) rewound() query.Cursor {
	seq, err := strconv.ParseInt(string(p.Cursor), 10, 64)
	if err != nil || p.Digest == "" {
		return p.Cursor
	}
	return query.Cursor(strconv.FormatInt(seq-1, 10))
}

// after drops the event that was read again. The position does not hold if that is not the same.
func (p Position) after(events []query.Change) (_ []query.Change, holds bool) {
	if p.Digest == "" {
		return events, true
	}
	if len(events) == 0 || digest(events[0]) != p.Digest {
		return nil, false
	}
	return events[1:], true
}

func (p *Position) advance(event query.Change) {
	p.Cursor = event.Cursor
	p.Digest = digest(event)
	if event.At.After(p.Latest) {
		p.Latest = event.At
	}
}

// digest leaves out what can change about an event, such as its repository's name.
func digest(event query.Change) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %d %q %q", event.Cursor, event.At.UnixMilli(), event.Type, event.By)))
}

// maxWord is for an event's type and actor, and a card's kind.
const maxWord = 200

// adopt gives an event the names that it has here. It passes over those of the remote
// as a whole, and those that the remote has copied itself, so no event can go round a ring.
func (v *visit) adopt(event query.Change) (own query.Change, isOwn bool) {
	repo, err := portfolio.Ref{Repo: event.Repo, Number: 1}.Name().Parse()
	if err != nil || portfolio.RemoteOf(repo.Repo) != "" {
		return own, false
	}
	// A refused command or dispatch calls for a person here only if it came from here, and the outbox records those.
	if event.Type == board.EventRefused || event.Type == board.EventBlocked && event.Card == "" {
		return own, false
	}
	card, _ := event.Card.Parse() // An event of a board has none.
	return query.Change{
		Key:   board.Key{Repo: query.RemoteRepo, Number: card.Number},
		Repo:  portfolio.OnRemote(v.peer.Name, repo.Repo),
		Title: title(event.Title),
		Kind:  board.Kind(markdown.Cut(string(event.Kind), maxWord)),
		Event: board.Event{
			Type:   board.EventType(markdown.Cut(string(event.Type), maxWord)),
			At:     event.At,
			By:     forge.Login(markdown.Cut(string(event.By), maxWord)),
			Detail: line(event.Detail),
		},
	}, true
}

func title(text string) string { return markdown.Cut(text, query.MaxRemoteTitle) }

func line(text string) string { return markdown.Cut(text, query.MaxRemoteLine) }
