package federation

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

type outboxStore interface {
	// SendOutgoing commits the intent to send a message now, unless it has been withdrawn or overtaken.
	SendOutgoing(ctx context.Context, lease due.Lease, out commands.Outgoing) (wanted bool, err error)
	// SettleOutgoing stores what has come of a message, and hands a delivered dispatch's links to its card.
	SettleOutgoing(ctx context.Context, lease due.Lease, out commands.Outgoing) error
}

// soon is the shortest time between two passes that nobody has asked for.
const soon = time.Second

// deliver sends the outbox. A card's commands go one at a time, in the order in which they were given.
func (v *visit) deliver(ctx context.Context) error {
	deadline := v.Now().Add(stepTimeout)
	var unsettled []portfolio.Ref
	for _, out := range v.peer.Outbox {
		if v.Now().After(deadline) {
			v.comeBackBy(v.Now().Add(soon))
			return nil
		}
		if slices.Contains(unsettled, out.Card()) {
			continue
		}
		settled, err := v.deliverOne(ctx, out)
		if err != nil {
			return err
		}
		if settled {
			v.comeBackBy(v.Now().Add(soon)) // For the events that it has caused.
			continue
		}
		unsettled = append(unsettled, out.Card())
		v.comeBackBy(v.Now().Add(max(soon, v.triedFor(out)/2)))
	}
	return nil
}

// triedFor is how long the remote has been asked about a message.
func (v *visit) triedFor(out commands.Outgoing) time.Duration {
	switch {
	case out.State == commands.Planned:
		return v.Now().Sub(out.MadeAt)
	case out.Sent():
		return v.Now().Sub(out.SentAt)
	}
	return 0
}

func (v *visit) deliverOne(ctx context.Context, out commands.Outgoing) (settled bool, err error) {
	if v.hasExpired(out) {
		return true, v.expire(ctx, out)
	}
	if out.State == commands.Pending {
		wanted, err := v.Store.SendOutgoing(ctx, v.lease, out)
		if err != nil || !wanted {
			return true, err
		}
	}
	answered, err := v.call(ctx, out)
	// Whoever hears how their command went will read the card next.
	if !out.IsDispatch() && (isRefusal(err) || answered.State == commands.Delivered) {
		if err := v.refreshCopy(ctx, forge.IssueRef{Repo: out.Repo, Number: out.Number}); err != nil {
			return false, err
		}
	}
	switch {
	case isRefusal(err) || errors.Is(err, ErrOutdated):
		return true, v.fail(ctx, out, fmt.Sprintf("%s refused it: %s", v.peer.Name, line(err.Error())))
	case err != nil:
		v.unsure = true
		return false, nil
	case answered.State == commands.Pending:
		return false, nil
	}
	return true, v.Store.SettleOutgoing(ctx, v.lease, answered)
}

// call sends a message, and gives it back as the remote's answer leaves it.
func (v *visit) call(ctx context.Context, out commands.Outgoing) (commands.Outgoing, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if out.IsDispatch() {
		return v.dispatch(ctx, out)
	}
	return v.command(ctx, out)
}

func (v *visit) dispatch(ctx context.Context, out commands.Outgoing) (commands.Outgoing, error) {
	_, there := out.Card().Remote()
	in := commands.Dispatch{Repo: there.Repo, Work: *out.Message.Work, Ready: out.Message.Ready}
	in.Key = v.keyThere(out)
	// A planned one is tried out now, so that a refusal does not come only days later.
	relay := v.relayOf(out)
	relay.DryRun = out.State == commands.Planned
	answer, err := v.host.Dispatch(ctx, relay, in)
	switch {
	case err != nil:
	case relay.DryRun:
		out.Checked = true
	case answer.State == board.Filed && answer.Number > 0 && v.isOnBoard(ctx, out, answer.Number):
		out.State = commands.Delivered
		out.Number = answer.Number
		out.Outcome = commands.Outcome{URL: query.WebAddress(answer.URL)}
	}
	return out, err
}

// boardingTime is how long a remote gets to make a card of an issue that it has created.
const boardingTime = time.Minute

// isOnBoard keeps what waits for a dispatch from finding, for a moment, that there is no such card.
func (v *visit) isOnBoard(ctx context.Context, out commands.Outgoing, number int) bool {
	_, there := portfolio.Ref{Repo: out.Repo, Number: number}.Remote()
	_, err := v.host.Card(ctx, query.CardQuery{Card: there.Name()})
	return err == nil || v.triedFor(out) > boardingTime
}

func (v *visit) command(ctx context.Context, out commands.Outgoing) (commands.Outgoing, error) {
	_, there := out.Card().Remote()
	message := out.Message
	in := commands.Command{Card: there.Name(), Verb: message.Verb, Text: message.Text, Revision: cmp.Or(message.Revision, message.Shown)}
	in.Key = v.keyThere(out)
	answer, err := v.host.Command(ctx, v.relayOf(out), in)
	if err != nil || answer.Pending {
		return out, err
	}
	out.State = commands.Delivered
	out.Outcome = commands.Outcome{Answer: line(answer.Answer), Lane: answer.Lane, NextAction: line(answer.NextAction)}
	return out, nil
}

func (v *visit) relayOf(out commands.Outgoing) access.Relay {
	age := min(max(v.Now().Sub(out.MadeAt), 0), access.MaxRelayAge)
	return access.Relay{For: out.Message.By.Bare(), AgeMillis: age.Milliseconds()}
}

// keyThere cannot be the key of the remote's own callers, or of another Drover's. It
// does not depend on the remote's name, address or token, which may change between tries.
func (v *visit) keyThere(out commands.Outgoing) string {
	return fmt.Sprintf("relayed-%.16x", sha256.Sum256(fmt.Appendf(nil, "%d %s", v.peer.Self, out.Key)))
}

func (v *visit) hasExpired(out commands.Outgoing) bool {
	return !out.IsDispatch() && v.Now().After(out.ExpiresAt())
}

// expireCommands comes first in a pass, so that it happens during an outage too.
func (v *visit) expireCommands(ctx context.Context) error {
	var live []commands.Outgoing
	for _, out := range v.peer.Outbox {
		if !v.hasExpired(out) {
			live = append(live, out)
		} else if err := v.expire(ctx, out); err != nil {
			return err
		}
	}
	v.peer.Outbox = live
	return nil
}

func (v *visit) expire(ctx context.Context, out commands.Outgoing) error {
	if out.Sent() {
		return v.fail(ctx, out, fmt.Sprintf("%s did not confirm it in time, and may have carried it out. Read the card before you give it again.", v.peer.Name))
	}
	cause := "did not answer in time"
	if v.peer.Outage == query.TokenRefused {
		cause = v.peer.Outage.Predicate()
	}
	return v.fail(ctx, out, fmt.Sprintf("%s %s, so it was never sent. Give it again if it still holds.", v.peer.Name, cause))
}

func (v *visit) fail(ctx context.Context, out commands.Outgoing, problem string) error {
	out.State = commands.Failed
	out.Outcome = commands.Outcome{Problem: problem}
	return v.Store.SettleOutgoing(ctx, v.lease, out)
}
