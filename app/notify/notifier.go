package notify

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/query"
)

// Store is the store as notifications need it.
type Store interface {
	// Destinations are in the order of their names.
	Destinations(ctx context.Context) ([]Destination, error)
	// Destination is nil for one that has been removed.
	Destination(ctx context.Context, id int64) (*Destination, error)
	// AddDestination returns ErrNameTaken or ErrTooMany. Like ReviseProgress, it makes the destination due.
	AddDestination(ctx context.Context, d Destination) error
	RemoveDestination(ctx context.Context, id int64) error
	// SaveProgress returns ErrChanged if the destination has been removed or revised since it was read.
	SaveProgress(ctx context.Context, lease due.Lease, d Destination) error
	// ReviseProgress needs no lease, and changes the progress as it is stored.
	ReviseProgress(ctx context.Context, id int64, revise func(*Progress)) error
	LastSeq(ctx context.Context) (query.Seq, error)
}

// The store's refusals.
var (
	ErrNameTaken = query.Conflict.Errorf("a destination has that name already; remove it first, or choose another")
	ErrTooMany   = query.Conflict.Errorf("there are %d destinations already, which is the limit", MaxDestinations)
	ErrChanged   = errors.New("the destination has changed")
)

// Sender makes one try to deliver a message, and returns nil if it has.
type Sender interface {
	Send(ctx context.Context, to Endpoint, message Message) *Failure
}

// Notifier is the operator's use cases, and the passes over destinations.
type Notifier struct {
	Store Store
	// Feed shows a destination no more than a token with its scope would see.
	Feed   *query.Queries
	Sender Sender
	Now    func() time.Time
	// Only passes need Links and Log.
	Links Links
	Log   *slog.Logger
}

// AddedDestination is a new destination.
type AddedDestination struct {
	ListedDestination
	Secret string `json:"secret,omitempty" doc:"What its messages are signed with. It is shown only now."`
	Boards int    `json:"boards" doc:"How many boards its scope covers at present."`
}

// AddDestination has what happens from now on sent somewhere.
func (n *Notifier) AddDestination(ctx context.Context, caller access.Caller, in NewDestination) (AddedDestination, error) {
	if err := caller.RequireEverywhere(access.RoleAdmin); err != nil {
		return AddedDestination{}, err
	}
	d, err := in.parse()
	if err != nil {
		return AddedDestination{}, err
	}
	d.Progress, err = n.fromNow(ctx, d)
	if err != nil {
		return AddedDestination{}, err
	}
	covered, err := n.Feed.Overview(ctx, d.reader(), n.Now(), 0)
	if err != nil {
		return AddedDestination{}, err
	}
	err = n.Store.AddDestination(ctx, d)
	if err != nil && in.Seed != "" {
		err = n.unlessStored(ctx, d, err)
	}
	if err != nil {
		return AddedDestination{}, err
	}
	return AddedDestination{ListedDestination: d.Listed(), Secret: d.Secret, Boards: covered.Boards}, nil
}

// unlessStored drops the refusal of a form that is sent again because its answer, with the secret, was lost.
func (n *Notifier) unlessStored(ctx context.Context, d Destination, refusal error) error {
	stored, err := n.Store.Destinations(ctx)
	if err != nil || slices.ContainsFunc(stored, d.isSame) {
		return err
	}
	return refusal
}

// fromNow is the progress of a destination that is to get no history.
func (n *Notifier) fromNow(ctx context.Context, d Destination) (Progress, error) {
	last, err := n.Store.LastSeq(ctx)
	if err != nil {
		return Progress{}, err
	}
	mark, err := n.firstMark(ctx, d, last)
	return Progress{Cursor: last, Digest: mark}, err
}

// DestinationList is every destination.
type DestinationList struct {
	Destinations []ListedDestination `json:"destinations" doc:"The destinations."`
}

// Destinations lists them, and how each stands.
func (n *Notifier) Destinations(ctx context.Context, caller access.Caller, _ struct{}) (DestinationList, error) {
	if err := caller.RequireEverywhere(access.RoleAdmin); err != nil {
		return DestinationList{}, err
	}
	stored, err := n.Store.Destinations(ctx)
	list := DestinationList{Destinations: []ListedDestination{}}
	for _, d := range stored {
		list.Destinations = append(list.Destinations, d.Listed())
	}
	return list, err
}

// RemoveDestination also drops what it has yet to be sent.
func (n *Notifier) RemoveDestination(ctx context.Context, caller access.Caller, in DestinationName) (DestinationName, error) {
	d, err := n.find(ctx, caller, in)
	if err != nil {
		return DestinationName{}, err
	}
	return DestinationName{Name: d.Name}, n.Store.RemoveDestination(ctx, d.ID)
}

// DestinationToTest asks for a test.
type DestinationToTest struct {
	DestinationName
	// Key is the same each time that one form is sent, and so is the message's id. Without one, the test is new.
	Key string `json:"-"`
}

// DestinationTest is what came of a test.
type DestinationTest struct {
	Name      string `json:"name" doc:"The destination's name."`
	Delivered bool   `json:"delivered" doc:"It has taken the test's message."`
	Summary   string `json:"summary" doc:"The outcome in words."`
}

// TestDestination sends a message at once. If that arrives, a destination that was
// failing is tried again without its pause, and one that was stopped goes on from now.
func (n *Notifier) TestDestination(ctx context.Context, caller access.Caller, in DestinationToTest) (DestinationTest, error) {
	d, err := n.find(ctx, caller, in.DestinationName)
	if err != nil {
		return DestinationTest{}, err
	}
	now := n.Now()
	message := newMessage(d.Settings.Format.composeTest(d.Name, now), now)
	if in.Key != "" {
		message.ID = messageID(in.Key)
	}
	failure := n.Sender.Send(ctx, d.Endpoint, *message)
	if failure != nil {
		return DestinationTest{Name: d.Name, Summary: "The test did not reach " + d.Name + ": " + failure.Reason + "."}, nil
	}
	fresh, err := n.fromNow(ctx, d)
	if err != nil {
		return DestinationTest{}, err
	}
	result := DestinationTest{Name: d.Name, Delivered: true, Summary: "The test was delivered to " + d.Name + "."}
	if d.Progress.State() == Stopped {
		result.Summary += " It was stopped, and gets what happens from now on."
	}
	return result, n.Store.ReviseProgress(ctx, d.ID, func(p *Progress) {
		if p.State() == Stopped {
			*p = fresh
		}
		*p = Progress{Cursor: p.Cursor, Digest: p.Digest, Pending: p.Pending, Record: Record{DeliveredAt: now}}
	})
}

func (n *Notifier) find(ctx context.Context, caller access.Caller, in DestinationName) (Destination, error) {
	if err := caller.RequireEverywhere(access.RoleAdmin); err != nil {
		return Destination{}, err
	}
	name, err := in.parse()
	if err != nil {
		return Destination{}, err
	}
	stored, err := n.Store.Destinations(ctx)
	if err != nil {
		return Destination{}, err
	}
	at := slices.IndexFunc(stored, func(d Destination) bool { return d.Name == name })
	if at < 0 {
		return Destination{}, query.NotFound.Errorf("no destination is named %s", name)
	}
	return stored[at], nil
}
