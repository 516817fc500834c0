package store_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/testenv"
)

var operator = access.Operator()

func (d *desk) queries() *query.Queries      { return &query.Queries{Store: d.Store, Now: d.now} }
func (d *desk) useCases() *commands.Commands { return &commands.Commands{Store: d.Store, Now: d.now} }

// put commits a card of acme/app.
func (d *desk) put(number int, lane board.Lane, status board.Status) {
	d.Helper()
	card := numbered(number)
	card.Title, card.Lane, card.Status = fmt.Sprint("Card ", number), lane, status
	d.OK(d.commit(board.Decision{Card: card}))
}

func named(number int) portfolio.Name { return portfolio.Ref{Repo: "acme/app", Number: number}.Name() }

func (d *desk) link(from, to portfolio.Name) error {
	_, err := d.useCases().Link(d.Context(), operator, commands.Link{Pair: commands.Pair{From: from, To: to}})
	return err
}

func (d *desk) rollup(cards int) query.Rollup {
	d.Helper()
	rollup, err := d.queries().Rollup(d.Context(), operator, query.RollupQuery{Cards: cards})
	d.OK(err)
	return rollup
}

func numbersOf(rows []query.Row) (numbers []int) {
	for _, row := range rows {
		numbers = append(numbers, row.Number)
	}
	return numbers
}

func TestRollupShowsOnlyWhatCallsForAttention(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		for number, status := range []board.Status{1: {}, {Waiting: true}, {Waiting: true}, {Block: &rule.Block{Class: rule.BlockTransient}}, {Person: true}, {}, {Waiting: true}} {
			if number > 0 {
				d.put(number, board.Ready, status)
			}
		}
		d.OK(errors.Join(d.link(named(7), named(3)), d.link(named(3), named(1))))
		for most, want := range map[int]string{9: "[5 4 1 3 7 2] 0", 3: "[5 4 1] 3", 1: "[5] 5"} {
			only := d.rollup(most).Boards[0]
			d.Expect("the cards, and how many more", fmt.Sprint(numbersOf(only.Cards), only.More), want)
		}

		d.put(1, board.InProgress, board.Status{})
		d.clock.Add(int64(time.Hour))
		merged := numbered(1)
		merged.Lane, merged.Total.CostUSD = board.Done, 1.5
		d.OK(errors.Join(d.commit(board.Decision{Card: merged}), d.commit(board.Decision{Card: merged})))
		d.put(4, board.Cancelled, board.Status{})
		rollup := d.rollup(9)
		d.Expect("the totals", rollup.Totals, "{{0 5 0 0 1 1} 0 1 3}")
		d.Expect("the flow", rollup.Flow, "{1 3600 1.5}")
		d.Expect("the critical path", rollup.CriticalPath, "[acme/app#3 acme/app#7]")
	})
}

func TestPlanDescribesBothEndsOfEveryEdge(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		for i, lane := range []board.Lane{board.Ready, board.Backlog, board.InReview, board.Done} {
			d.put(i+1, lane, board.Status{})
		}
		d.OK(errors.Join(d.link(named(1), named(2)), d.link(named(1), named(3)), d.link(named(2), named(3)), d.link(named(2), named(4)), d.link(named(2), named(5))))
		plan, err := d.queries().Plan(d.Context(), operator, query.PlanQuery{})
		d.OK(err)
		var cards []string
		for _, card := range plan.Cards {
			cards = append(cards, fmt.Sprint(card.Title, ":", card.Lane))
		}
		d.Expect("the cards", cards, "[Card 1:ready Card 2:backlog Card 3:in_review Card 4:done :]")
	})
}

func TestPagesOfABoardHaveEachCardOnce(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		for number, title := range []string{"100% Größe", "100 größe", "a_b 100% GRÖßE", "other", "größe: 100%"} {
			card := numbered(number + 1)
			card.Title = title
			d.OK(d.commit(board.Decision{Card: card}))
		}
		for recent, want := range map[bool]string{false: "[1 3 5]", true: "[5 3 1]"} {
			in := query.CardsQuery{Where: query.Where{Repo: " ACME/App"}, Lane: "Open", Text: "größe 100%", Recent: recent, Limit: 2}
			var rows []query.Row
			for more := true; more; more = in.After != "" {
				page, err := d.queries().Cards(d.Context(), operator, in)
				d.OK(err)
				page = page.Abridge()
				rows, in.After = append(rows, page.Cards...), page.Next
			}
			d.Expect("the cards", numbersOf(rows), want)
		}
	})
}

func TestCycleIsRefusedWithItsPath(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		card := numbered(2)
		card.BlockerSnapshots = []board.BlockerSnapshot{{Key: numbered(3).Key, Origin: board.FromText, State: board.BlockerOpen}}
		d.OK(errors.Join(d.commit(board.Decision{Card: card}), d.link(named(1), named(2))))
		refusal, _ := errors.AsType[*query.Error](d.link(named(3), named(1)))
		if refusal == nil || refusal.Fault != query.Conflict {
			d.Fatalf("a cycle through an issue's text got %v", refusal)
		}
		d.Expect("the cycle", refusal.Path, "[acme/app#3 acme/app#1 acme/app#2 acme/app#3]")
		_, err := d.useCases().Unlink(d.Context(), operator, commands.Pair{From: named(1), To: named(2)})
		d.OK(errors.Join(err, d.link(named(3), named(1))))

		ring := make([]error, 8)
		var linkers sync.WaitGroup
		for i := range ring {
			linkers.Go(func() { ring[i] = d.link(named(10+i), named(10+(i+1)%len(ring))) })
		}
		linkers.Wait()
		if refused := slices.DeleteFunc(ring, func(err error) bool { return err == nil }); len(refused) != 1 || !strings.Contains(refused[0].Error(), "cycle") {
			d.Errorf("of a ring of links made at once, these were refused: %v", refused)
		}
	})
}

func TestPlannedCardIsOneWhoeverAsksAndKeepsItsLinks(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		d.put(1, board.Ready, board.Status{})
		in := commands.Dispatch{Repo: "acme/app", Work: commands.Work{Title: "Later", Keyed: commands.Keyed{Key: "k"}}, After: []portfolio.Name{named(1)}}
		dispatch := func() string {
			out, err := d.useCases().Dispatch(d.Context(), operator, in)
			return fmt.Sprint(out.Card, " ", out.State, " ", err)
		}
		var askers sync.WaitGroup
		for range 6 {
			askers.Go(func() { d.Expect("a retry", dispatch(), "acme/app@k planned <nil>") })
		}
		askers.Wait()
		d.OK(d.link(named(2), "acme/app@k"))
		edges := func() []portfolio.Edge {
			plan, err := d.queries().Plan(d.Context(), operator, query.PlanQuery{})
			d.OK(err)
			return plan.Edges
		}
		d.Expect("the plan", edges(), "[{acme/app@k acme/app#1 blocking link} {acme/app#2 acme/app@k blocking link}]")

		filing, err := d.FindFiling(d.Context(), 1, "k")
		d.OK(err)
		slow := d.lease(due.Filing(filing.Place))
		_, err = d.useCases().Unlink(d.Context(), operator, commands.Pair{From: "acme/app@k", To: named(1)})
		wanted, sendErr := d.SendFiling(d.Context(), slow)
		if d.OK(errors.Join(err, sendErr)); wanted {
			d.Error("a card that has lost its last link is still to be created")
		}
		d.Expect("the plan without it", edges(), "[{acme/app#2 acme/app@k dangling link}]")
		d.Expect("planning it again", dispatch(), "acme/app@k planned <nil>")

		d.clock.Add(int64(2 * time.Minute))
		lease := d.lease(due.Filing(filing.Place))
		if _, err := d.SendFiling(d.Context(), slow); !errors.Is(err, due.ErrLeaseLost) {
			d.Errorf("a pass that was taken over got %v", err)
		}
		d.put(1, board.Done, board.Status{})
		d.OK(d.FinishFiling(d.Context(), lease, *filing, 7))
		d.put(7, board.Ready, board.Status{})
		if wanted, err := d.SendFiling(d.Context(), lease); wanted || err != nil {
			d.Errorf("the issue is to be created a second time: %v", err)
		}
		d.Expect("the plan with its issue", edges(), "[{acme/app#2 acme/app#7 blocking link} {acme/app#7 acme/app#1 satisfied link}]")
		d.Expect("the critical path", d.rollup(0).CriticalPath, "[acme/app#7 acme/app#2]")
		d.Expect("a late retry", dispatch(), "acme/app#7 created <nil>")
		in.Title = "Other work"
		d.Expect("the key, used again", dispatch(), fmt.Sprint("  ", commands.ErrNameTaken))
	})
}

func TestDiffGoesOnFromEachConsumersCursor(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		card := numbered(1)
		card.Kind = board.Feature
		d.OK(d.commit(board.Decision{Card: card, Events: []board.Event{
			{Type: board.EventCreated}, {Type: board.EventMoved, Detail: "ready"}, {Type: board.EventFailed}, {Type: board.EventBlocked},
			{Type: board.EventUnblocked}, {Type: board.EventQueued}, {Type: board.EventMoved, Detail: "done"},
		}}))
		read := func(caller access.Caller, consumer string) (told []any) {
			diff, err := d.queries().Diff(d.Context(), caller, query.DiffQuery{Consumer: consumer, Limit: 3})
			d.OK(err)
			_, err = d.useCases().SaveCursor(d.Context(), caller, commands.ConsumerCursor{Consumer: consumer, Cursor: diff.Cursor})
			d.OK(err)
			for _, change := range diff.Events {
				told = append(told, change.Type)
			}
			return append(told, diff.More)
		}
		const start = "[new coder-failed blocked true]"
		for _, want := range []string{start, "[unblocked merged false]", "[false]"} {
			d.Expect("the diff", read(operator, "standup"), want)
		}
		d.Expect("another consumer's", read(operator, "weekly"), start)
		d.Expect("another token's", read(access.Token{Name: "other", Role: access.RoleRead, Scope: access.Everywhere()}.Caller(), "standup"), start)
	})
}

// dawdle has PostgreSQL hold up the commit of every odd card's event, so that
// transactions which began later are ready first.
const dawdle = `
	CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.02); RETURN NULL; END';
	CREATE CONSTRAINT TRIGGER dawdle AFTER INSERT ON events INITIALLY DEFERRED FOR EACH ROW WHEN (NEW.number % 2 = 1) EXECUTE FUNCTION dawdle()`

func TestWatchMissesNothingWhenCommitsOvertakeEachOther(t *testing.T) {
	t.Parallel()
	testenv.Stores(t, func(t *testing.T, url string) {
		d := newDesk(t, url)
		if strings.Contains(url, "://") {
			connect(t, url).run(dawdle)
		}
		const cards, eventsEach = 4, 6
		var leases []due.Lease
		for number := range cards {
			leases = append(leases, d.lease(due.Card(numbered(number+1).Key)))
		}
		var writers sync.WaitGroup
		defer writers.Wait()
		for _, lease := range leases {
			writers.Go(func() {
				for i := range eventsEach {
					decision := board.Decision{Card: numbered(lease.Number), Events: []board.Event{{Type: board.EventFailed, Detail: fmt.Sprint(i)}}}
					if err := d.CommitCard(t.Context(), lease, decision); err != nil {
						t.Error(err)
					}
				}
			})
		}

		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		errHangUp := errors.New("the watcher hangs up")
		told, count := map[portfolio.Name]string{}, 0
		for in := (query.DiffQuery{Since: "0"}); count < cards*eventsEach && ctx.Err() == nil; {
			err := d.queries().Watch(ctx, operator, in, func(diff query.Diff) error {
				for _, change := range diff.Events {
					told[change.Card], in.Since, count = told[change.Card]+change.Detail, change.Cursor, count+1
					if count%4 == 0 {
						return errHangUp
					}
				}
				return nil
			})
			if !errors.Is(err, errHangUp) {
				d.OK(err)
			}
		}
		d.Expect("each card's events", told, "map[acme/app#1:012345 acme/app#2:012345 acme/app#3:012345 acme/app#4:012345]")
	})
}
