package store_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/store"
)

// fleet fills a store with REPOS boards in 20 accounts. Each has 100 cards: 20
// open, of which 3 are blocked or need a person, and 10 wait for a card on some
// other board, in chains of 11. It is SQL because 100,000 commits take minutes.
const fleet = `
	INSERT INTO installations (id, standing, doc) VALUES (1, 'active', '{}');
	CREATE TABLE counting (n BIGINT NOT NULL);
	INSERT INTO counting WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 1000) SELECT n FROM up;

	INSERT INTO repos (id, installation_id, name, clone_url, standing, since, policy_defaults)
	SELECT n, 1, 'account-' || (n % 20) || '/repository-' || n, '', 'active', 0, '' FROM counting WHERE n <= REPOS;

	INSERT INTO summaries (repo_id, number, lane, kind, priority, blocked, needs_person, waiting, pull, started_at, updated_at, title, folded_title, reason, next_action)
	SELECT id, n, CASE WHEN n <= 11 THEN 'ready' WHEN n <= 14 THEN 'in_review' WHEN n <= 20 THEN 'backlog' ELSE 'done' END, 'feature', 2,
		CASE n WHEN 12 THEN 'ci' ELSE '' END, n BETWEEN 12 AND 14, n <= 10, 0, 0, TODAY,
		'Export the monthly report with a header row, part ' || n, 'export the monthly report with a header row, part ' || n,
		CASE n WHEN 12 THEN 'The check lint has failed three times.' ELSE '' END, 'Waiting for someone with write access to review the pull request.'
	FROM counting, repos WHERE n <= 100 ORDER BY n, id;

	INSERT INTO cards (repo_id, number, lane, blocked, pull, head, updated_at, doc)
	SELECT repo_id, number, lane, blocked, 0, '', updated_at, '{}' FROM summaries;
	INSERT INTO tallies SELECT id, 6, 11, 0, 3, 80, 0, 1, 3, 10 FROM repos;
	INSERT INTO days SELECT TODAY - (n - 1) * 86400000, id, 1, 3600000, 0.5 FROM counting, repos WHERE n <= 80;

	INSERT INTO edges (repo_id, number, origin, on_repo_id, on_number, on_name, seen, on_lane)
	SELECT id, n, 'link', 1 + (id * 7 + n * 13) % REPOS, n + 1, '', 'open', 'ready' FROM counting, repos WHERE n <= 10`

// BenchmarkPortfolio times each answer as far as its JSON, at full size and at a tenth.
func BenchmarkPortfolio(b *testing.B) {
	for _, kind := range []string{"sqlite", "postgres"} {
		for _, repos := range []int{100, 1000} {
			b.Run(fmt.Sprintf("%s/repos=%d", kind, repos), func(b *testing.B) {
				queries, ctx, operator := fleetOn(b, kind, repos), b.Context(), access.Operator()
				for name, limit := range map[string]int{"rollup-first-page": 0, "rollup-every-board": query.MaxPage} {
					measure(b, name, func() (query.Rollup, bool, error) {
						rollup, err := queries.Rollup(ctx, operator, query.RollupQuery{BoardsQuery: query.BoardsQuery{Limit: limit}})
						return rollup, rollup.Totals.Lanes.Done == 80*repos && rollup.Flow.Done == 14*repos && len(rollup.CriticalPath) == 11, err
					})
				}
				measure(b, "plan", func() (query.Plan, bool, error) {
					plan, err := queries.Plan(ctx, operator, query.PlanQuery{})
					return plan, len(plan.Edges) == 10*repos && len(plan.Waves) == 11, err
				})
			})
		}
	}
}

func fleetOn(b *testing.B, kind string, repos int, more ...string) *query.Queries {
	b.Helper()
	location, now := filepath.Join(b.TempDir(), "drover.db"), time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	statements := strings.NewReplacer("REPOS", fmt.Sprint(repos), "TODAY", fmt.Sprint(portfolio.DayOf(now).UnixMilli())).Replace(strings.Join(append([]string{fleet}, more...), ";"))
	if kind == "postgres" {
		// PostgreSQL would soon do so by itself, and SQLite would not.
		location, statements = testenv.Postgres(b), statements+"; ANALYZE"
	}
	clock := func() time.Time { return now }
	db, err := store.Open(b.Context(), location, clock)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = db.Close() })
	connect(b, location).run(statements)
	return &query.Queries{Store: db, Now: clock}
}

// measure also reports this process's CPU time, which other work on the machine changes less.
func measure[Answer any](b *testing.B, name string, ask func() (answer Answer, right bool, err error)) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		before := cpuTime()
		for b.Loop() {
			answer, right, err := ask()
			if _, unfit := json.Marshal(answer); err != nil || unfit != nil || !right {
				b.Fatalf("the answer is wrong: %v, %v", err, unfit)
			}
		}
		b.ReportMetric(float64(cpuTime()-before)/float64(b.N), "cpu-ns/op")
	})
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for an unknown first argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
