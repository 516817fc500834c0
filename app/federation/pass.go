// Package federation is the background work with other Drovers: it sends them what
// waits in the outbox, copies their events, and reads their boards. No card's pass
// calls a remote, so one that is down holds nothing else up.
package federation

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

// Peer is a remote, as a pass needs it.
type Peer struct {
	query.Endpoint
	// Self tells this service from every other that sends to the remote.
	Self int64
	// SeenAt is the time of the last survey. It is zero for a remote that has just been added.
	SeenAt   time.Time
	Position Position
	// Outbox is what waits to be sent or checked, oldest first.
	Outbox []commands.Outgoing
}

// Store is the store as a pass over a remote needs it. What is written for a
// remote that has since been removed or replaced is dropped.
type Store interface {
	// LoadRemote gives nil for one that has been removed.
	LoadRemote(ctx context.Context, id int64) (*Peer, error)
	// SaveOutage records that the remote is down. If it refuses the token, the copies of its cards go.
	SaveOutage(ctx context.Context, lease due.Lease, name string, outage query.Outage) error
	SaveRemoteCopy(ctx context.Context, ref portfolio.Ref, card *query.Card) error

	surveyStore
	eventStore
	outboxStore
}

// Host is another Drover. What it refuses is a query.Error. It can also
// return access.ErrUnknownToken, query.ErrTooLarge and ErrOutdated.
type Host interface {
	query.RemoteReader
	Plan(ctx context.Context, in query.PlanQuery) (query.Plan, error)
	Diff(ctx context.Context, in query.DiffQuery) (query.Diff, error)
	Dispatch(ctx context.Context, relay access.Relay, in commands.Dispatch) (commands.Dispatched, error)
	Command(ctx context.Context, relay access.Relay, in commands.Command) (commands.Commanded, error)
}

// ErrOutdated is the answer of a Host whose release takes no relayed requests.
var ErrOutdated = errors.New("it runs an older Drover, which can only be read; upgrade it")

// Remotes makes the passes over remotes.
type Remotes struct {
	Store    Store
	Dial     func(query.Endpoint) Host
	Interval time.Duration
	Now      func() time.Time
}

// stepTimeout bounds each step of a pass.
const stepTimeout = 20 * time.Second

// visit is one pass over one remote.
type visit struct {
	*Remotes
	lease due.Lease
	peer  Peer
	host  Host
	// again is when the next pass is due.
	again time.Time
	// unsure is true once a call has gone unanswered.
	unsure bool
	// changed are the cards that have had events, under this service's names.
	changed []forge.IssueRef
}

// outage is a remote's failure, as opposed to the store's.
type outage struct{ cause error }

func (o outage) Error() string { return o.cause.Error() }

// Pass visits one remote.
func (r *Remotes) Pass(ctx context.Context, lease due.Lease) (time.Time, error) {
	peer, err := r.Store.LoadRemote(ctx, lease.ID)
	if err != nil || peer == nil {
		return time.Time{}, err
	}
	v := &visit{Remotes: r, lease: lease, peer: *peer, host: r.Dial(peer.Endpoint), again: r.Now().Add(r.Interval)}
	err = v.run(ctx)
	if down, isDown := errors.AsType[outage](err); isDown && ctx.Err() == nil {
		return v.noteOutage(ctx, down.cause)
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("remote %s: %w", peer.Name, err)
	}
	return v.again, nil
}

// run reads before it sends, so that what waits out an outage is known not to have arrived.
func (v *visit) run(ctx context.Context) error {
	if err := v.expireCommands(ctx); err != nil {
		return err
	}
	if err := v.copyEvents(ctx); err != nil {
		return err
	}
	if err := v.deliver(ctx); err != nil {
		return err
	}
	if err := v.survey(ctx); err != nil {
		return err
	}
	return v.copyChangedCards(ctx)
}

func (v *visit) noteOutage(ctx context.Context, cause error) (time.Time, error) {
	why := query.Outage(line(cause.Error()))
	if errors.Is(cause, access.ErrUnknownToken) {
		why = query.TokenRefused
	}
	return v.Now().Add(v.Interval), v.Store.SaveOutage(ctx, v.lease, v.peer.Name, why)
}

// comeBackBy has the next pass made no later than this.
func (v *visit) comeBackBy(at time.Time) {
	if at.Before(v.again) {
		v.again = at
	}
}
