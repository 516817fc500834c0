package commands

import (
	"cmp"
	"context"
	"fmt"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

func (s *Commands) commandRemote(ctx context.Context, caller access.Caller, ref portfolio.Ref, request board.Request) (Commanded, error) {
	card, err := s.remoteCard(ctx, caller, "card", ref)
	if err != nil {
		return Commanded{}, err
	}
	if card.Key.IsPlanned() {
		return s.withdraw(ctx, caller, portfolio.Ref{Repo: card.Remote, Key: ref.Key}, card.Key, request.Verb)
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
func (s *Commands) withdraw(ctx context.Context, caller access.Caller, ref portfolio.Ref, place board.Key, verb board.Verb) (Commanded, error) {
	if verb != board.VerbCancel {
		return Commanded{}, query.Conflict.Errorf("%s has no issue yet, so it takes only the command cancel; read it to see what it waits for", ref.Name())
	}
	if err := s.Store.WithdrawDispatch(ctx, place, caller.Who); err != nil {
		return Commanded{}, err
	}
	// Only now can it no longer be sent.
	out, err := s.Store.FindOutgoing(ctx, ref.Repo, ref.Key)
	switch {
	case err != nil || out == nil:
		return Commanded{}, cmp.Or(err, errRemoved)
	case out.State == Delivered:
		return Commanded{}, query.Conflict.Errorf("it has just become %s; give the command again", out.Card().Name())
	case out.Sent():
		return Commanded{Card: ref.Name(), Answer: fmt.Sprintf("It will not be sent again, but an earlier try may have reached %s. Look for its issue there.", out.Remote())}, nil
	}
	return Commanded{Card: ref.Name(), Answer: "It is withdrawn, and was never sent."}, nil
}
