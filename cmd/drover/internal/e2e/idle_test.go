package e2e

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/cmd/internal/service"
	"github.com/drover/drover/infra/github"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/store"
)

// The larger board is more than a page of any list. DROVER_TEST_IDLE_CARDS=1000 gives the full size.
func TestIdleCostDoesNotGrowWithTheBoard(t *testing.T) {
	t.Parallel()
	cards := must(strconv.Atoi(cmp.Or(os.Getenv("DROVER_TEST_IDLE_CARDS"), "110")))
	small, large := idleHour(t, 10), idleHour(t, cards)
	t.Logf("an idle hour costs %+v with 10 cards and %+v with %d", small, large, cards)
	if large.Reads > small.Reads || large.Writes > small.Writes {
		t.Error("the larger board costs more")
	}
}

// idleHour polls a board of cards at rest for an hour of a virtual clock, and
// returns the quota that it used.
func idleHour(t *testing.T, cards int) hub.Counts {
	var elapsed atomic.Int64
	begin := time.Now()
	now := func() time.Time { return begin.Add(time.Duration(elapsed.Load())) }

	h := must(hub.Start(hub.Config{Dir: t.TempDir(), Now: now}))
	defer h.Close()
	h.SetRateLimits(hub.RateLimits{PerHour: 100 * cards})
	must(h.AddRepo(hub.Repo{Name: repo, Files: hub.Files{policyPath: plainPolicy}}))
	check(h.Grant(repo, "maintainer", hub.Write))
	must(h.Install("acme"))
	person := h.As("maintainer")
	for range cards {
		must(person.OpenIssue(repo, "Some day", "", "backlog"))
	}

	db := must(store.Open(t.Context(), filepath.Join(t.TempDir(), "drover.db"), now))
	defer db.Close()
	client := must(github.New(github.Config{AppID: h.App().ID, PrivateKey: h.App().PrivateKey, URLs: must(github.ResolveURLs(github.URLs{Web: h.URL()})), Now: now}))
	worker := service.New(service.Config{Store: db, GitHub: client, Accounts: access.Everywhere(), Now: now, Log: slog.New(slog.DiscardHandler)}).Worker
	run := func(period time.Duration) {
		for end := now().Add(period); now().Before(end); elapsed.Add(int64(service.DefaultPoll)) {
			check(worker.RunDue(t.Context()))
		}
	}
	elapsed.Add(int64(time.Hour))
	check(db.CatchUp(t.Context()))
	run(service.DefaultPoll)
	done := 1 + cards/20
	for number := 1; number <= done; number++ {
		branch := board.Key{Number: number}.Branch()
		must(person.Push(repo, branch, "By hand", hub.Files{fmt.Sprint(number): "\n"}))
		check(person.Merge(repo, must(person.OpenPull(repo, branch, "main", "By hand", fmt.Sprint("Closes #", number))), "squash"))
	}
	run(5 * time.Minute)
	for number, lane := range map[int]board.Lane{done: board.Done, cards: board.Backlog} {
		if _, card, err := db.FindCard(t.Context(), repo, number); card.Lane != lane {
			t.Fatalf("#%d is in %q (%v), want %s", number, card.Lane, err, lane)
		}
	}

	before, polls := h.Counts(), len(h.Calls())
	run(time.Hour)
	if polls = len(h.Calls()) - polls; polls < int(time.Hour/service.DefaultPoll) {
		t.Errorf("there were only %d calls, so it did not poll", polls)
	}
	return h.Counts().Since(before)
}
