package commands

import (
	"cmp"
	"context"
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

// errRemoved is for a message that has been forgotten with its remote while its caller waited.
var errRemoved = query.Conflict.Errorf("the remote took it, and has just been removed")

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

// send stores a message, and waits for its outcome unless the remote is known to
// be down. It also says what the message still waits for, if anything.
func (s *Commands) send(ctx context.Context, caller access.Caller, out Outgoing, after []LinkTarget) (_ Outgoing, waiting string, err error) {
	if err := s.Store.AddOutgoing(ctx, out, after); err != nil {
		return out, "", explainCycle(caller, err)
	}
	var outage query.Outage
	err = s.await(ctx, func() (bool, error) {
		stored, err := s.Store.FindOutgoing(ctx, out.Repo, out.Key)
		if err != nil || stored == nil {
			return false, cmp.Or(err, errRemoved)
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
