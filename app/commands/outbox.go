package commands

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

type outboxStore interface {
	// AddOutgoing stores a message with its links, or neither. A second under the
	// same key only adds its links, and brings back a dispatch that has failed or
	// was withdrawn. It can return ErrNameTaken, ErrKeyTaken, ErrOutboxFull or a CycleError.
	AddOutgoing(ctx context.Context, out Outgoing, after []LinkTarget) error
	// FindOutgoing gives nil when there is none.
	FindOutgoing(ctx context.Context, repo forge.RepoName, key string) (*Outgoing, error)
	// WithdrawDispatch does nothing to one that has been delivered.
	WithdrawDispatch(ctx context.Context, place board.Key, by forge.Login) error
	OutageOf(ctx context.Context, remote string) (query.Outage, error)
	// RemoteCopy gives nil for a card that has not been read.
	RemoteCopy(ctx context.Context, card portfolio.Ref) (*query.Copy, error)
}

// MaxOutbox is the most dispatches and commands that can wait for one remote. One more is refused.
//
//drover:limit portfolio
const MaxOutbox = 500

// Refusals of a message for a remote.
var (
	ErrOutboxFull = query.Conflict.Errorf("%d dispatches and commands wait for this remote already; try again when it has taken some", MaxOutbox)
	ErrKeyTaken   = query.Conflict.Errorf("this idempotency key was used for another command")
)

// Outgoing is a dispatch or a command for a remote. It is stored before it is
// sent, and sent under one key until the remote has answered.
type Outgoing struct {
	ID int64
	// Repo is the board as this service names it, such as ghes:corp/auth.
	Repo forge.RepoName
	Key  string
	// Number is the card's. A dispatch has none until it is delivered.
	Number  int
	Message Message
	State   Delivery
	MadeAt  time.Time
	// Checked is true for a planned dispatch that has passed the remote's dry run.
	Checked bool
	// SentAt is the time of the first try.
	SentAt  time.Time
	Outcome Outcome
}

// Message is what is asked of a remote. It is stored as JSON, and has Work or a Verb.
type Message struct {
	By    forge.Login `json:"by"`
	Work  *Work       `json:"work,omitempty"`
	Ready bool        `json:"ready,omitempty"`

	Verb     board.Verb     `json:"verb,omitempty"`
	Text     string         `json:"text,omitempty"`
	Revision board.Revision `json:"revision,omitempty"`
	// Shown stands in for a Revision that was not given: it is that of the copy
	// which this service showed while the remote was down.
	Shown board.Revision `json:"shown,omitempty"`
}

// Delivery says how far an Outgoing has come.
type Delivery string

// The states of an Outgoing. Only a dispatch can be planned or withdrawn.
const (
	Planned   Delivery = "planned"
	Pending   Delivery = "pending"
	Delivered Delivery = "delivered"
	Failed    Delivery = "failed"
	Withdrawn Delivery = "withdrawn"
)

// Outcome is what has come of an Outgoing. It is stored as JSON.
type Outcome struct {
	// Problem is why it has failed.
	Problem    string     `json:"problem,omitempty"`
	URL        string     `json:"url,omitempty"`
	Answer     string     `json:"answer,omitempty"`
	Lane       board.Lane `json:"lane,omitempty"`
	NextAction string     `json:"next_action,omitempty"`
}

// IsDispatch is false for a command.
func (o Outgoing) IsDispatch() bool { return o.Message.Work != nil }

// Sent reports whether the remote may have got it.
func (o Outgoing) Sent() bool { return !o.SentAt.IsZero() }

// Place is what links call a dispatch until its issue exists.
func (o Outgoing) Place() board.Key { return board.Key{Number: -int(o.ID)} }

// Card is the card that it is about.
func (o Outgoing) Card() portfolio.Ref {
	if o.Number == 0 {
		return portfolio.Ref{Repo: o.Repo, Key: o.Key}
	}
	return portfolio.Ref{Repo: o.Repo, Number: o.Number}
}

// Remote is the name of the remote that it is for.
func (o Outgoing) Remote() string { return portfolio.RemoteOf(o.Repo) }

const (
	// commandLife is how long a command waits for its remote. Then it is dropped, with an
	// event. A dispatch waits for as long as it takes.
	//
	//drover:limit portfolio
	commandLife = time.Hour
	// unpinnedLife is how long an approval that names no revision waits for its remote.
	//
	//drover:limit portfolio
	unpinnedLife = 2 * time.Minute
)

// ExpiresAt is when a command is given up. It is zero for a dispatch.
func (o Outgoing) ExpiresAt() time.Time {
	switch m := o.Message; {
	case o.IsDispatch():
		return time.Time{}
	case m.Verb.Vouches() && m.Revision == "" && m.Shown == "":
		return o.MadeAt.Add(unpinnedLife)
	}
	return o.MadeAt.Add(commandLife)
}

// undone lists, for each command that stops a card, those whose effect it takes back.
var undone = map[board.Verb][]board.Verb{
	board.VerbBacklog: {board.VerbReady, board.VerbApprove},
	board.VerbBlock:   {board.VerbRetry},
	board.VerbReject:  {board.VerbApprove},
	board.VerbCancel:  {board.VerbReady, board.VerbApprove, board.VerbRetry, board.VerbRefine},
}

// Overtakes reports whether an earlier command is not to be sent any more. Sent
// all the same, it could start or merge something before this one arrives.
func (o Outgoing) Overtakes(earlier Outgoing) bool {
	return !earlier.Sent() && earlier.Card() == o.Card() && slices.Contains(undone[o.Message.Verb], earlier.Message.Verb)
}

// Dispatch is how a dispatch is read under its key.
func (o Outgoing) Dispatch(outage query.Outage) query.Dispatch {
	return query.Dispatch{
		Ref: portfolio.Ref{Repo: o.Repo, Key: o.Key}, Place: o.Place(), Title: o.Message.Work.Title, Spec: o.Message.Work.Spec,
		State: filingStates[o.State], Number: o.Number, Problem: o.Outcome.Problem, Waiting: o.Queued(outage).Waiting,
	}
}

// Queued is how lists show one that is planned or pending.
func (o Outgoing) Queued(outage query.Outage) query.Queued {
	queued := query.Queued{Card: o.Card().Name(), Verb: o.Message.Verb, By: o.Message.By, At: o.MadeAt, ExpiresAt: o.ExpiresAt()}
	if o.IsDispatch() {
		queued.Title = o.Message.Work.Title
	}
	switch {
	case o.State == Planned:
		queued.Waiting = "Waiting for other cards."
	case !outage.IsDown():
		queued.Waiting = fmt.Sprintf("Waiting for %s to confirm it.", o.Remote())
	case outage == query.TokenRefused:
		queued.Waiting = fmt.Sprintf("Waiting for the operator to add %s again with a new token, since it %s.", o.Remote(), outage.Predicate())
	case o.IsDispatch():
		queued.Waiting = fmt.Sprintf("Waiting for %s, which does not answer. It is sent when %[1]s is back.", o.Remote())
	default:
		queued.Waiting = fmt.Sprintf("Waiting for %s, which does not answer. It is sent if %[1]s is back by %s UTC.", o.Remote(), o.ExpiresAt().UTC().Format("15:04"))
	}
	return queued
}
