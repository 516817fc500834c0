package federation

import (
	"context"
	"errors"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

type surveyStore interface {
	// AwaitedOn lists a remote's cards that links wait for.
	AwaitedOn(ctx context.Context, remote string) ([]Awaited, error)
	// SaveSurvey records that the remote is up, and marks due what waits for a card whose state has changed.
	SaveSurvey(ctx context.Context, lease due.Lease, name string, survey Survey) error
}

// Awaited is a remote's card that a link waits for, under this service's name.
type Awaited struct {
	forge.IssueRef
	// Unseen is true if a link has yet to learn how it stands.
	Unseen bool
}

// Survey is how a remote's boards stand.
type Survey struct {
	Snapshot query.Snapshot
	States   map[forge.IssueRef]board.BlockerState
}

// survey reads the boards once in an interval, and sooner only for a reason.
func (v *visit) survey(ctx context.Context) error {
	awaited, err := v.Store.AwaitedOn(ctx, v.peer.Name)
	if err != nil {
		return err
	}
	next := v.peer.SeenAt.Add(v.Interval)
	hasNews := slices.ContainsFunc(awaited, func(a Awaited) bool { return a.Unseen || slices.Contains(v.changed, a.IssueRef) })
	if v.Now().Before(next) && !v.peer.Outage.IsDown() && !v.unsure && !hasNews {
		v.comeBackBy(next)
		return nil
	}
	survey := Survey{States: map[forge.IssueRef]board.BlockerState{}}
	survey.Snapshot, err = v.snapshot(ctx)
	if err != nil {
		return outage{err}
	}
	for _, blocker := range awaited {
		card, err := v.copyCard(ctx, blocker.IssueRef)
		if errors.Is(err, query.ErrTooLarge) {
			survey.States[blocker.IssueRef] = board.BlockerUnreadable
			continue
		}
		if err != nil {
			return err
		}
		survey.add(blocker.IssueRef, card)
	}
	return v.Store.SaveSurvey(ctx, v.lease, v.peer.Name, survey)
}

// maxBoards is where a snapshot ends, should a remote page on for ever.
const maxBoards = 20 * query.MaxPage

// snapshot reads a remote's own boards, and not those of its remotes.
func (v *visit) snapshot(ctx context.Context) (snapshot query.Snapshot, err error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	ask := query.RollupQuery{BoardsQuery: query.BoardsQuery{Local: true, Limit: query.MaxPage}, Days: query.MaxDays, Cards: query.MaxRollupRows}
	for {
		page, err := v.host.Rollup(ctx, ask)
		if err != nil {
			return snapshot, err
		}
		page.Boards = append(snapshot.Rollup.Boards, page.Boards...)
		snapshot.Rollup = page
		if page.Next == "" || len(page.Boards) >= maxBoards {
			break
		}
		ask.After = page.Next
	}
	plan, err := v.host.Plan(ctx, query.PlanQuery{Local: true})
	if err != nil {
		return snapshot, err
	}
	snapshot.Plan = plan.Plan
	return snapshot, snapshot.Check()
}

// add takes nil for a card that the remote does not show.
func (s *Survey) add(ref forge.IssueRef, card *query.Card) {
	switch {
	case card == nil:
		s.States[ref] = board.BlockerMissing
		return
	case card.Lane == board.Done || card.Completed:
		s.States[ref] = board.BlockerDone
	case card.Lane == board.Cancelled:
		s.States[ref] = board.BlockerDropped
	default:
		s.States[ref] = board.BlockerOpen
	}
	plan := &s.Snapshot.Plan
	if !slices.ContainsFunc(plan.Cards, func(n portfolio.Node) bool { return n.Card == card.Card }) {
		plan.Cards = append(plan.Cards, portfolio.Node{Card: card.Card, Title: title(card.Title), Lane: card.Lane})
	}
}

// copyCard reads a card and keeps it for an outage. It gives nil for one that the remote does not show.
func (v *visit) copyCard(ctx context.Context, issue forge.IssueRef) (*query.Card, error) {
	v.changed = slices.DeleteFunc(v.changed, func(changed forge.IssueRef) bool { return changed == issue })
	ref := portfolio.Ref{Repo: issue.Repo, Number: issue.Number}
	_, there := ref.Remote()
	callCtx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	card, err := v.host.Card(callCtx, query.CardQuery{Card: there.Name()})
	switch {
	case isRefusal(err):
		return nil, v.Store.SaveRemoteCopy(ctx, ref, nil)
	case errors.Is(err, query.ErrTooLarge):
		return nil, err
	case err != nil:
		return nil, outage{err}
	}
	return &card, v.Store.SaveRemoteCopy(ctx, ref, &card)
}

// maxCopies bounds what a pass reads that nobody has asked for.
const maxCopies = 20

// copyChangedCards keeps the cards that are moving readable through an outage.
func (v *visit) copyChangedCards(ctx context.Context) error {
	for _, issue := range slices.Clone(v.changed[max(len(v.changed)-maxCopies, 0):]) {
		if err := v.refreshCopy(ctx, issue); err != nil || v.unsure {
			return err
		}
	}
	return nil
}

// refreshCopy returns only the store's errors. One card that cannot be read is no outage.
func (v *visit) refreshCopy(ctx context.Context, issue forge.IssueRef) error {
	_, err := v.copyCard(ctx, issue)
	if _, unanswered := errors.AsType[outage](err); unanswered {
		v.unsure = true
		return nil
	}
	if errors.Is(err, query.ErrTooLarge) {
		return nil
	}
	return err
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*query.Error](err)
	return refused
}
