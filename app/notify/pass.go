package notify

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/query"
)

// turn is how long a pass goes on sending before other destinations get its place.
const turn = 5 * time.Second

// Pass sends a destination what it has yet to get, in order.
func (n *Notifier) Pass(ctx context.Context, lease due.Lease) (time.Time, error) {
	d, err := n.Store.Destination(ctx, lease.ID)
	if err != nil || d == nil || d.Progress.State() == Stopped {
		return time.Time{}, err
	}
	if n.Now().Before(d.Progress.RetryAt) {
		return d.Progress.RetryAt, nil
	}
	p := pass{Notifier: n, lease: lease, to: *d}
	again, err := p.run(ctx)
	if errors.Is(err, ErrChanged) {
		return n.Now(), nil
	}
	return again, err
}

type pass struct {
	*Notifier
	lease due.Lease
	to    Destination
	// unsent have been read from the log, and are in no message yet. The log has been read up to read.
	unsent []entry
	read   query.Seq
	// caughtUp is true once that is its end.
	caughtUp bool
}

func (p *pass) run(ctx context.Context) (time.Time, error) {
	progress := &p.to.Progress
	for end := p.Now().Add(turn); p.Now().Before(end); {
		if progress.Pending == nil {
			if err := p.prepare(ctx); err != nil {
				return time.Time{}, err
			}
		}
		if progress.Pending == nil {
			if p.caughtUp {
				return progress.Digest.Next, nil
			}
			continue
		}
		if err := p.send(ctx); err != nil || progress.State() != OK {
			return progress.RetryAt, err
		}
	}
	return p.Now(), nil
}

// prepare stores the next message, if there is one, together with the cursor that it moves.
func (p *pass) prepare(ctx context.Context) error {
	progress := &p.to.Progress
	was := *progress
	next := p.takeNews
	if progress.Digest.isDue(p.Now()) {
		next = p.takeDigest
	}
	if err := next(ctx); err != nil || *progress == was {
		return err
	}
	return p.Store.SaveProgress(ctx, p.lease, p.to)
}

func (p *pass) takeDigest(ctx context.Context) error {
	digest, mark, err := p.digest(ctx, p.to)
	if err != nil {
		return err
	}
	p.to.Progress.Digest = mark
	if !digest.isEmpty() {
		p.to.Progress.Pending = newMessage(p.to.Settings.Format.composeDigest(digest), p.Now())
	}
	return nil
}

func (p *pass) takeNews(ctx context.Context) error {
	if len(p.unsent) == 0 && !p.caughtUp {
		if err := p.readLog(ctx); err != nil {
			return err
		}
	}
	progress := &p.to.Progress
	if len(p.unsent) > 0 {
		body, covered := p.to.Settings.Format.compose(p.unsent)
		progress.Pending = newMessage(body, p.Now())
		progress.Cursor = p.unsent[covered-1].seq
		p.unsent = p.unsent[covered:]
	}
	if len(p.unsent) == 0 {
		progress.Cursor = p.read
	}
	return nil
}

func (p *pass) readLog(ctx context.Context) error {
	news, err := p.Feed.News(ctx, p.to.reader(), p.to.Progress.Cursor, func(change query.Change) bool {
		event, _ := classify(change)
		return slices.Contains(p.to.Settings.Events, event)
	})
	if err != nil {
		return err
	}
	if news.Gap {
		p.Log.Warn("retention has removed events that were yet to be sent", "destination", p.to.Name)
		p.to.Progress.LostAt = p.Now()
	}
	for _, item := range news.Items {
		event, call := classify(item.Change)
		payload := Payload[Notice]{Type: event, Timestamp: item.At, Data: p.Links.notice(item.About, call)}
		p.unsent = append(p.unsent, entry{Payload: payload, seq: item.Seq})
	}
	p.read = news.Read
	p.caughtUp = !news.More
	return nil
}

// send makes one try, and stores what came of it.
func (p *pass) send(ctx context.Context) error {
	progress := &p.to.Progress
	message := *progress.Pending
	failure := p.Sender.Send(ctx, p.to.Endpoint, message)
	switch {
	case failure == nil:
		progress.delivered(p.Now())
	case ctx.Err() != nil:
		return ctx.Err() // That is no fault of the destination's.
	default:
		progress.failed(*failure, p.Now())
		p.Log.Warn("cannot deliver a notification", "destination", p.to.Name, "message", message.ID,
			"error", failure.Reason, "given_up", progress.Pending == nil, "state", progress.State())
	}
	err := p.Store.SaveProgress(ctx, p.lease, p.to)
	if failure == nil && errors.Is(err, ErrChanged) {
		return cmp.Or(p.strike(ctx, message), err)
	}
	return err
}

// strike takes a delivered message off a destination that the operator has tested meanwhile, so that it is not sent again.
func (p *pass) strike(ctx context.Context, message Message) error {
	return p.Store.ReviseProgress(ctx, p.to.ID, func(stored *Progress) {
		if stored.Pending != nil && stored.Pending.ID == message.ID {
			stored.delivered(p.Now())
		}
	})
}
