package commands

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/spec"
)

type commandStore interface {
	// AddRequest does nothing for a second request with the same key.
	AddRequest(ctx context.Context, card board.Key, request board.Request) error
	StoredRequest(ctx context.Context, card board.Key, key board.RequestKey) (StoredRequest, error)
}

// StoredRequest is a stored request, and what a pass has made of it.
type StoredRequest struct {
	Request board.Request
	Handled bool
	// Answer is empty for a command that was obeyed.
	Answer string
	// Moving is true while the card has a pass under way, or one due.
	Moving bool
}

// Command is what a comment would say as /drover VERB TEXT.
type Command struct {
	Card     portfolio.Name `json:"card" doc:"The card, as owner/repo#12 or by its URL; on a remote, as remote:owner/repo#12."`
	Verb     board.Verb     `json:"verb" doc:"Any that may follow /drover in a comment, such as ready, backlog, fix, answer, ask, block, retry, cancel, refine, deliver, approve or reject. With text, fix steers a running coder and answer answers its question. The verb help lists them all."`
	Text     string         `json:"text,omitempty" doc:"What would follow the verb."`
	Revision board.Revision `json:"revision,omitempty" doc:"The revision of the card as you read it. If its text, draft, deliverable, outline, held commit or sub-issues have changed since, the command is refused. Give it with ready, approve and refine."`
	Keyed
}

// Commanded is what came of a command. One that the card refuses is an error.
type Commanded struct {
	Card       portfolio.Name `json:"card" doc:"The card, as owner/repo#12."`
	Pending    bool           `json:"pending,omitempty" doc:"It is stored, and has not been carried out yet."`
	Waiting    string         `json:"waiting,omitempty" doc:"What a pending command for a remote's card waits for."`
	Answer     string         `json:"answer,omitempty" doc:"What the verb help gives, where the answer to ask will be, or what has become of an answer to no question."`
	Lane       board.Lane     `json:"lane,omitempty" doc:"The card's lane after the command."`
	NextAction string         `json:"next_action,omitempty" doc:"What the card waits for now."`
}

// Command has a card obey a command. A token vouches for it; a person's write
// access is asked of GitHub, as for a comment.
func (s *Commands) Command(ctx context.Context, caller access.Caller, in Command) (Commanded, error) {
	if err := caller.Require(access.RoleDispatch); err != nil {
		return Commanded{}, err
	}
	request, err := in.request(caller, s.Now())
	if err != nil {
		return Commanded{}, err
	}
	if ref, err := in.Card.Parse(); err == nil && portfolio.RemoteOf(ref.Repo) != "" {
		return s.commandRemote(ctx, caller, ref, request)
	}
	card, err := s.end(ctx, caller, "card", in.Card)
	if err != nil {
		return Commanded{}, err
	} else if card.Key.IsPlanned() {
		return Commanded{}, query.ErrPlanned
	} else if err := requireActive(card.repo); err != nil {
		return Commanded{}, err
	}
	_, known, err := s.Store.Peek(ctx, card.Key)
	if err != nil || known == nil && !request.MakesCard() && !request.Verb.IsOneOff() {
		return Commanded{}, cmp.Or(err, query.ErrNoCard)
	}
	if err := s.Store.AddRequest(ctx, card.Key, request); err != nil {
		return Commanded{}, err
	}

	var stored StoredRequest
	err = s.await(ctx, func() (settled bool, err error) {
		stored, err = s.Store.StoredRequest(ctx, card.Key, request.Key)
		return stored.Handled && !stored.Moving, err
	})
	switch {
	case err != nil:
		return Commanded{}, err
	case stored.Request.Verb != request.Verb || stored.Request.Text != request.Text || stored.Request.Revision != request.Revision:
		return Commanded{}, ErrKeyTaken
	case !stored.Handled:
		return Commanded{Card: card.Name, Pending: true}, nil
	case stored.Answer != "" && !request.Verb.Informs():
		return Commanded{}, query.Conflict.Errorf("%s", portfolio.Conceal(stored.Answer, caller.Scope.Covers))
	}
	out := Commanded{Card: card.Name, Answer: stored.Answer}
	if request.Verb.IsOneOff() {
		out.Answer = "Drover will answer on " + query.IssueURL(card.repo, card.Key.Number)
	}
	_, now, err := s.Store.Peek(ctx, card.Key)
	if now != nil {
		out.Lane = now.Lane
		out.NextAction = portfolio.Conceal(now.Shown().NextAction, caller.Scope.Covers)
		if request.Verb == board.VerbAnswer && (known == nil || known.Question == nil) {
			out.Answer = describeUnasked(*now, request.Key) + " " + out.NextAction
		}
	}
	return out, err
}

// describeUnasked says what has become of an answer for which no question was waiting.
func describeUnasked(card board.Card, key board.RequestKey) string {
	fate := "which is pending until a coder's next turn"
	switch note := card.NoteOf(key); {
	case note.Delivered:
		fate = "which a coder has heard"
	case note.Missed:
		fate = "but no run is left to hear it"
	}
	return "The card has no open question. Your text is kept as a note, " + fate + "."
}

func (in Command) request(caller access.Caller, now time.Time) (board.Request, error) {
	verb := board.Verb(strings.ToLower(strings.TrimSpace(string(in.Verb))))
	text := clean(in.Text)
	if nearest := verb.Nearest(); nearest != verb && nearest != "" {
		return board.Request{}, query.Invalid.Errorf("unknown verb %.40q: did you mean %s?", in.Verb, nearest)
	}
	if !slices.Contains(board.Verbs(), verb) {
		return board.Request{}, query.Invalid.Errorf("unknown verb %.40q: use one of %v", in.Verb, board.Verbs())
	}
	if len(text) > spec.MaxChars {
		return board.Request{}, query.Invalid.Errorf("text takes up to %d bytes", spec.MaxChars)
	}
	revision := board.Revision(strings.ToLower(strings.TrimSpace(string(in.Revision))))
	if revision != "" && !revision.IsWellFormed() {
		return board.Request{}, query.Invalid.Errorf("revision %.40q is not one that a card gives", in.Revision)
	}
	key, err := in.key()
	request := board.Request{
		Key:  board.RequestKey(fmt.Sprintf("api/%s/%s", caller.Who, key)),
		Verb: verb, Text: text, By: caller.Who, MadeAt: now, Revision: revision,
	}
	if caller.IsRelayed() {
		// The other Drover has made the key its own, and may try again with a new token.
		request.Key = board.RequestKey("relayed/" + key)
		request.MadeAt = now.Add(-caller.Relay.Age())
		request.Via = caller.Relay.Via
	}
	return request, err
}
