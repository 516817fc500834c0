package commands

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

// errRelayedOn keeps every request to one hop, so that no ring of Drovers can pass one round.
var errRelayedOn = query.Invalid.Errorf("a request from another Drover is not passed on to a third")

// remoteBoard finds a remote's board that the caller may write to, and spells it
// as the remote does.
func (s *Commands) remoteBoard(ctx context.Context, caller access.Caller, name forge.RepoName) (forge.RepoName, error) {
	if err := caller.Require(access.RoleDispatch); err != nil {
		return "", err
	}
	if caller.IsRelayed() {
		return "", errRelayedOn
	}
	ref, err := portfolio.Ref{Repo: name, Number: 1}.Name().Parse()
	if err != nil || !caller.Scope.Covers(ref.Repo) {
		return "", query.ErrNoBoard
	}
	remotes, err := s.Store.Remotes(ctx)
	if err != nil {
		return "", err
	}
	remoteName, there := ref.Remote()
	at := slices.IndexFunc(remotes, func(r query.Remote) bool { return r.Name == remoteName })
	if at < 0 {
		return "", query.NotFound.Errorf("no remote is named %.40q", remoteName)
	}
	remote := remotes[at]
	for _, b := range remote.Snapshot.Rollup.Boards {
		if strings.EqualFold(string(b.Repo), string(there.Repo)) {
			return portfolio.OnRemote(remote.Name, b.Repo), nil
		}
	}
	if remote.Up {
		return "", query.NotFound.Errorf("%s has no board %s within the scope of the token that this Drover holds for it", remote.Name, there.Repo)
	}
	// Its boards are unknown, and it will refuse a wrong one when it is back.
	return portfolio.OnRemote(remote.Name, there.Repo), nil
}

// remoteCard finds a remote's card, or the dispatch that is to become one.
func (s *Commands) remoteCard(ctx context.Context, caller access.Caller, field string, ref portfolio.Ref) (LinkTarget, error) {
	var err error
	ref.Repo, err = s.remoteBoard(ctx, caller, ref.Repo)
	if err != nil {
		return LinkTarget{}, err
	}
	if ref.Key == "" {
		return LinkTarget{Name: ref.Name(), Key: board.Key{Number: ref.Number}, Remote: ref.Repo}, nil
	}
	out, err := s.Store.FindOutgoing(ctx, ref.Repo, ref.Key)
	if err != nil {
		return LinkTarget{}, err
	}
	if out == nil {
		return LinkTarget{}, query.NotFound.Errorf("%s: nothing was dispatched from here under that key", field)
	}
	target := LinkTarget{Name: out.Card().Name(), Key: out.Place(), Remote: out.Repo}
	if out.State == Delivered {
		target.Key.Number = out.Number
	}
	return target, nil
}

// dispatchToRemote leaves to the remote all that depends on its policy.
func (s *Commands) dispatchToRemote(ctx context.Context, caller access.Caller, name forge.RepoName, in Dispatch) (Dispatched, error) {
	repo, err := s.remoteBoard(ctx, caller, name)
	if err != nil {
		return Dispatched{}, err
	}
	if _, err := in.issue(policy.Default(), caller.Who, false); err != nil {
		return Dispatched{}, err
	}
	key, err := in.key()
	if err != nil {
		return Dispatched{}, err
	}
	after, err := s.blockers(ctx, caller, in.After)
	if err != nil {
		return Dispatched{}, err
	}
	work := in.tidy()
	message := Message{By: caller.Who, Work: &work, Ready: in.Ready}
	out, waiting, err := s.send(ctx, caller, Outgoing{Repo: repo, Key: key, Message: message}, after)
	if err != nil {
		return Dispatched{}, err
	}
	return Dispatched{
		Card: out.Card().Name(), State: filingStates[out.State], Repo: out.Repo, Number: out.Number, URL: out.Outcome.URL, Key: key, Waiting: waiting,
	}, nil
}

var filingStates = map[Delivery]board.FilingState{
	Planned: board.FilingPlanned, Pending: board.FilingPending, Delivered: board.Filed, Failed: board.FilingFailed, Withdrawn: board.FilingWithdrawn,
}

// tidy makes the same work equal, however it was typed or sent.
func (w Work) tidy() Work {
	return Work{
		Title: oneLine(w.Title), Spec: w.body(), Kind: w.kind(), Priority: w.Priority,
		Base: oneLine(w.Base), Coder: oneLine(w.Coder), Labels: append([]string(nil), w.Labels...),
	}
}

func (s *Commands) commandRemote(ctx context.Context, caller access.Caller, ref portfolio.Ref, request board.Request) (Commanded, error) {
	card, err := s.remoteCard(ctx, caller, "card", ref)
	if err != nil {
		return Commanded{}, err
	}
	if card.Key.IsPlanned() {
		return s.withdraw(ctx, caller, portfolio.Ref{Repo: card.Remote, Key: ref.Key}, request.Verb)
	}
	out := Outgoing{
		Repo: card.Remote, Number: card.Key.Number,
		// No dispatch's key has a slash.
		Key:     fmt.Sprintf("%d/%s", card.Key.Number, request.Key),
		Message: Message{By: caller.Who, Verb: request.Verb, Text: request.Text, Revision: request.Revision},
	}
	if request.Verb.Vouches() && request.Revision == "" {
		out.Message.Shown, err = s.shownRevision(ctx, out)
		if err != nil {
			return Commanded{}, err
		}
	}
	out, waiting, err := s.send(ctx, caller, out, nil)
	if err != nil {
		return Commanded{}, err
	}
	return Commanded{
		Card: card.Name, Pending: out.State == Pending, Waiting: waiting, Lane: out.Outcome.Lane,
		Answer:     query.ConcealRemote(out.Outcome.Answer, out.Remote(), caller.Scope),
		NextAction: query.ConcealRemote(out.Outcome.NextAction, out.Remote(), caller.Scope),
	}, nil
}

// shownRevision pins an approval that has to wait to what its giver can have seen.
func (s *Commands) shownRevision(ctx context.Context, out Outgoing) (board.Revision, error) {
	outage, err := s.Store.OutageOf(ctx, out.Remote())
	if err != nil || !outage.IsDown() {
		return "", err
	}
	copied, err := s.Store.RemoteCopy(ctx, out.Card())
	if err != nil {
		return "", err
	}
	if copied != nil && copied.Card.Revision != "" {
		return copied.Card.Revision, nil
	}
	// A retry gets the answer of its first try.
	earlier, err := s.Store.FindOutgoing(ctx, out.Repo, out.Key)
	if err != nil || earlier != nil {
		return "", err
	}
	return "", query.Conflict.Errorf("%s %s, and this card's text is not known here; give the command with the revision that you read, or when %[1]s is back",
		out.Remote(), outage.Predicate())
}

// withdraw is the one command for a dispatch that has no issue yet.
func (s *Commands) withdraw(ctx context.Context, caller access.Caller, ref portfolio.Ref, verb board.Verb) (Commanded, error) {
	if verb != board.VerbCancel {
		return Commanded{}, query.Conflict.Errorf("%s has no issue yet, so it takes only the command cancel", ref.Name())
	}
	out, err := s.Store.FindOutgoing(ctx, ref.Repo, ref.Key)
	if err != nil {
		return Commanded{}, err
	}
	if err := s.Store.WithdrawDispatch(ctx, out.ID, caller.Who); err != nil {
		return Commanded{}, err
	}
	// Only now can it no longer be sent.
	out, err = s.Store.FindOutgoing(ctx, ref.Repo, ref.Key)
	switch {
	case err != nil:
		return Commanded{}, err
	case out.State == Delivered:
		return Commanded{}, query.Conflict.Errorf("it has just become %s; give the command again", out.Card().Name())
	case out.Sent():
		return Commanded{Card: ref.Name(), Answer: fmt.Sprintf("It will not be sent again, but an earlier try may have reached %s. Look for its issue there.", out.Remote())}, nil
	}
	return Commanded{Card: ref.Name(), Answer: "It is withdrawn, and was never sent."}, nil
}

// send stores a message, and waits for its outcome unless the remote is known to
// be down. It also says what the message still waits for, if anything.
func (s *Commands) send(ctx context.Context, caller access.Caller, out Outgoing, after []LinkTarget) (_ Outgoing, waiting string, err error) {
	if err := s.Store.AddOutgoing(ctx, out, after); err != nil {
		return out, "", explainCycle(caller, err)
	}
	var outage query.Outage
	err = s.await(ctx, func() (bool, error) {
		stored, err := s.Store.FindOutgoing(ctx, out.Repo, out.Key)
		if err != nil {
			return false, err
		}
		out = *stored
		outage, err = s.Store.OutageOf(ctx, out.Remote())
		return outage.IsDown() || out.State != Pending && (out.State != Planned || out.Checked), err
	})
	switch {
	case err != nil:
		return out, "", err
	case out.State == Failed:
		return out, "", query.Conflict.Errorf("%s", query.ConcealRemote(out.Outcome.Problem, out.Remote(), caller.Scope))
	case out.State == Pending:
		return out, out.Queued(outage).Waiting, nil
	}
	return out, "", nil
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
