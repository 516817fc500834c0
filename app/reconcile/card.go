package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/train"
)

// CardStore is the store as a pass over a card needs it.
type CardStore interface {
	// LoadCard gives a card with only its key when none is stored.
	LoadCard(ctx context.Context, key board.Key) (Stored, error)
	// Lines gives the line of each base of a card's repository, without the card's own car.
	Lines(ctx context.Context, key board.Key) (map[string]train.Line, error)
	// CommitCard stores all of a decision or none of it: without the lease, or with
	// ErrLineMoved or ErrJobMoved.
	CommitCard(ctx context.Context, lease due.Lease, decision board.Decision) error
	MarkDue(ctx context.Context, subjects ...due.Subject) error
	SaveSeen(ctx context.Context, lease due.Lease, seen Seen) error
	// DeclineRequests closes requests for an issue that is no card.
	DeclineRequests(ctx context.Context, lease due.Lease, answers map[board.RequestKey]string) error
	answerStore
}

// Stored is what the store knows about a card.
type Stored struct {
	Repo     board.Repo
	Card     board.Card
	Job      *board.Job
	Requests []board.Request
	RedBases map[string]board.RedBase
}

// CardHost is GitHub as a pass over a card needs it.
type CardHost interface {
	// ReadCard takes an empty base for the default branch.
	ReadCard(ctx context.Context, repo board.Repo, card board.Card, base string) (Reading, error)
	Apply(ctx context.Context, repo board.Repo, key board.Key, write forge.Write) (forge.WriteResult, error)
	Clock
	answerHost
}

// Reading is one consistent look at a card on GitHub.
type Reading struct {
	Issue        *forge.Issue
	Pull         *forge.Pull
	Base, Branch forge.Ref
	// Seen has the ids, and the digest of Pull.
	Seen Seen
	// Sifted is for the card to keep. It is also given with an error, as far as the read came.
	Sifted board.Sifted
	// Skimmed says that the middle of a long list was left out, because the issue is no card.
	Skimmed bool
	// HasStacked and Protection are those of board.Facts.
	HasStacked bool
	Protection forge.BranchRules
	// Policy is the text of the repository's own policy file.
	Policy string
	// Template is that of board.Facts.
	Template string
}

// Cards makes the passes over cards. Nothing else changes a card.
type Cards struct {
	Store  CardStore
	GitHub CardHost
	// Polling is true without webhooks, which alone tell of GitHub's own dependencies.
	Polling bool
	// Console is where browsers reach the service, if that is known.
	Console string
	Now     func() time.Time
	Log     *slog.Logger
}

// refusalRetries is how often a call that GitHub refuses is repeated. Then the card waits for a change.
//
//drover:limit service
const refusalRetries = 3

// sendSlack is how much later than its card says a write may go out.
const sendSlack = 500 * time.Millisecond

// Pass brings one card up to date.
func (c *Cards) Pass(ctx context.Context, lease due.Lease) (time.Time, error) {
	stored, err := c.Store.LoadCard(ctx, lease.Key())
	if err != nil {
		return time.Time{}, err
	}
	pass := cardPass{Cards: c, lease: lease, repo: stored.Repo, card: stored.Card, sifted: stored.Card.Sifted}
	again, err := pass.run(ctx, stored)
	if stored.Card.Pull != 0 || pass.card.Pull != 0 {
		err = pass.keepSeen(ctx, again, err)
	}
	if errors.Is(err, ErrLineMoved) || errors.Is(err, ErrJobMoved) {
		return c.Now(), nil
	} else if errors.Is(err, ErrOutOfReach) {
		err = errors.Join(err, c.Store.MarkDue(ctx, due.Installation(stored.Repo.Installation)))
	}
	return again, err
}

type cardPass struct {
	*Cards
	lease due.Lease
	repo  board.Repo
	// card is the card as it was last committed.
	card board.Card
	// facts and rules are what the card is decided on.
	facts board.Facts
	rules policy.Policy
	// sifted is how far its long lists have been read since.
	sifted board.Sifted
	// skimmed and seen are those of the last Reading.
	skimmed bool
	seen    Seen
}

func (p *cardPass) name() string { return fmt.Sprintf("%s#%d", p.repo.Name, p.card.Number) }

func (p *cardPass) run(ctx context.Context, stored Stored) (time.Time, error) {
	if err := p.leaveLineIfStuck(ctx); err != nil {
		return time.Time{}, err
	}
	decision, err := p.decide(ctx, stored)
	if refusal, refused := errors.AsType[*Refusal](err); refused && p.card.Lane != "" {
		return p.settleUnread(ctx, refusal)
	} else if err != nil {
		return time.Time{}, errors.Join(p.giveUpOnRefusal(err), p.keepSifted(ctx))
	} else if decision.Card.Lane == "" {
		return p.decline(ctx, stored.Requests)
	}
	decision, err = p.commitJoining(ctx, decision)
	if err != nil {
		return time.Time{}, err
	}
	return p.write(ctx, decision)
}

// keepSeen stores what polls compare the pull request with, and returns the pass's error. After a
// failure that is nothing, so that the next poll asks for another pass.
func (p *cardPass) keepSeen(ctx context.Context, again time.Time, failure error) error {
	if failure != nil {
		// The pass is repeated in any case.
		_ = p.Store.SaveSeen(ctx, p.lease, Seen{})
		return failure
	}
	return p.Store.SaveSeen(ctx, p.lease, p.seen.decided(p.card, again, p.Now()))
}

// read gathers the facts. The policy comes with them, so that no card is
// decided under rules that the default branch has already replaced.
func (p *cardPass) read(ctx context.Context, card board.Card) (board.Facts, policy.Policy, error) {
	facts := board.Facts{Repo: p.repo, ReadAt: p.Now(), Console: p.Console}
	rules, _ := p.repo.Rules()
	if p.repo.Standing != board.Active && p.repo.Standing != board.Unserved {
		return facts, rules, nil
	}
	base := cmp.Or(card.ChosenBase, rules.Base)
	reading, err := p.readCard(ctx, card, base)
	if err != nil {
		return facts, rules, err
	}
	facts.Skew = p.GitHub.Skew()
	facts.Repo.Policy.Own = reading.Policy
	rules, facts.PolicyProblems = facts.Repo.Rules()
	if reading.Policy != p.repo.Policy.Own {
		if err := p.Store.MarkDue(ctx, due.Repository(p.repo.ID)); err != nil {
			return facts, rules, err
		}
	}
	if wanted := cmp.Or(card.ChosenBase, rules.Base); wanted != base {
		reading, err = p.readCard(ctx, card, wanted)
		if err != nil {
			return facts, rules, err
		}
	}
	facts.Issue = reading.Issue
	facts.Pull = reading.Pull
	facts.Base = reading.Base
	facts.ChosenBase = card.ChosenBase
	facts.Branch = reading.Branch
	facts.HasStacked = reading.HasStacked
	facts.Protection = reading.Protection
	facts.Template = reading.Template
	return facts, rules, nil
}

func (p *cardPass) commit(ctx context.Context, decision board.Decision) error {
	decision = decision.Calling(p.card, p.Now())
	if decision.Retire == 0 && decision.Queue == nil && len(decision.Handled)+len(decision.Nudges) == 0 && reflect.DeepEqual(decision.Card, p.card) {
		return nil
	}
	if err := p.Store.CommitCard(ctx, p.lease, decision); err != nil {
		return err
	}
	p.card = decision.Card
	for _, event := range decision.Events {
		p.Log.Info(string(event.Type), "card", p.name(), "detail", event.Detail)
	}
	return nil
}

// write sends a decision's writes. A refusal does not stop those after it, so
// the status comment can still tell of it.
func (p *cardPass) write(ctx context.Context, decision board.Decision) (time.Time, error) {
	card := decision.Card
	again := decision.Again
	writeError := ""
	// moved is true once the decision is out of date, so that its display is not worth writing.
	moved := false
	began := p.Now()
	for i, write := range decision.Writes {
		if moved && board.Displays(write) {
			continue
		}
		// Slow writes may have put this one off, and its time to settle must run from now.
		if sent := card.Sent(write, p.Now()); p.Now().Sub(began) > sendSlack && !reflect.DeepEqual(sent, card) {
			if err := p.commit(ctx, board.Decision{Card: sent}); err != nil {
				return again, err
			}
			card = sent
		}
		result, err := p.GitHub.Apply(ctx, p.repo, card.Key, write)
		refusal, refused := errors.AsType[*Refusal](err)
		switch {
		case err == nil:
			card = card.Confirm(write, result, p.Now())
			moved = moved || board.MovesCard(write)
		case refused:
			p.Log.Warn("write refused", "card", p.name(), "to", write.Purpose(), "error", refusal)
			var goesOn bool
			card, goesOn = card.Refuse(write, refusal.Message, p.Now())
			if goesOn {
				moved = true
			} else if writeError == "" {
				writeError = board.Refused(write.Purpose(), refusal.Message)
			}
		default:
			card = card.Unsent(decision.Writes[i+1:])
			return again, errors.Join(fmt.Errorf("%s: %w", write.Purpose(), err), p.commit(ctx, board.Decision{Card: card}))
		}
	}
	if moved {
		again = p.Now()
	}
	return p.settle(ctx, card, writeError, again)
}

// settle stores what came of the calls to GitHub.
func (p *cardPass) settle(ctx context.Context, card board.Card, writeError string, again time.Time) (time.Time, error) {
	// Only an error that comes or goes is worth a pass at once: its wording may vary for ever.
	news := (writeError == "") != (card.WriteError == "")
	card.WriteError = writeError
	if err := p.commit(ctx, board.Decision{Card: card}); err != nil {
		return again, err
	}
	switch {
	case news:
		return p.Now(), nil
	case writeError != "" && card.Car.InLine(): // Those behind it wait for its next look.
		return again, p.giveUpOnRefusal(&Refusal{Message: writeError})
	case writeError != "":
		return time.Time{}, p.giveUpOnRefusal(&Refusal{Message: writeError})
	}
	return again, nil
}

// giveUpOnRefusal leaves a card alone, until the next hint, once GitHub has
// refused it often enough.
func (p *cardPass) giveUpOnRefusal(err error) error {
	if _, refused := errors.AsType[*Refusal](err); refused && p.lease.Failures >= refusalRetries {
		p.Log.Warn("not trying again until something changes", "card", p.name(), "error", err)
		return nil
	}
	return err
}
