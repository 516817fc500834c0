package store_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/session"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/handlers"
	"github.com/drover/drover/store"
)

// bustle fills every lane of the fleet, and gives one card a long past: 50
// attempts with all the output that is kept, 100 events, and 1,000 entries of transcript.
const bustle = `
	UPDATE summaries SET lane = 'in_progress' WHERE number = 20;
	UPDATE summaries SET coder = 'claude', checks = 'passed', pull = 1000 + number WHERE lane IN ('in_review', 'done');
	UPDATE cards SET doc = '%s' WHERE repo_id = 1 AND number = 12;
	INSERT INTO events (seq, repo_id, number, at, type, actor, detail)
	SELECT n, 1, 12, TODAY, 'job-failed', '', 'timeout: The coder was silent for ten minutes.' FROM counting WHERE n <= 100;
	INSERT INTO jobs (id, repo_id, number, kind, state, priority, opened_at, queued_at, heads, checkpoints, base_head, doc)
	VALUES (1, 1, 12, 'build', 'stopped', 2, 0, 0, '[]', '[]', '', '{}');
	INSERT INTO attempts (job_id, number, repo_id, token_hash, runner_name, claimed_at, runs, result)
	SELECT 1, n, 1, '', 'box', TODAY, 1, '%s' FROM counting WHERE n <= 50;
	INSERT INTO transcripts SELECT 1, 50, n - 1, 500, CASE n %% 2 WHEN 0 THEN '%s' ELSE '%s' END FROM counting`

// BenchmarkConsole times each page with 10,000 cards, from the request to the last byte.
func BenchmarkConsole(b *testing.B) {
	const repo, card = "account-1/repository-1", "/cards/account-1/repository-1/12"
	words := func(bytes int) string { return strings.Repeat("Some *words* here.\n\n", bytes/20) }
	past := fmt.Sprintf(bustle,
		jsonOf(board.Card{Key: board.Key{Repo: 1, Number: 12}, Kind: board.Feature, Lane: board.InReview, Consent: board.Consent{Draft: words(8000)}}),
		jsonOf(job.Result{Summary: words(job.MaxSummary), Gate: job.Gate{Verdict: job.Failed, Output: words(job.MaxOutput)}}),
		jsonOf(job.Entry{Kind: job.MessageEntry, Text: words(500)}), jsonOf(job.Entry{Kind: job.OutputEntry, Text: words(500)}))
	for _, kind := range []string{"sqlite", "postgres"} {
		b.Run(kind, func(b *testing.B) {
			open := consoleOn(b, kind, past)
			for _, page := range []struct{ name, path, shows string }{
				{"needs-you", "/", "has failed three times"},
				{"board", "/board", "List all 8,000"},
				{"board-search", "/board?text=header+part+7", "part 7"},
				{"list", "/board?view=list", "Next page"},
				{"card", card, "Read it from the start"},
				{"transcript", card + "/transcript?after=1.50.0", "Next page"},
				{"portfolio", "/portfolio?days=90", "critical path has 11 cards"},
				{"runners", "/runners", "No runner is online"},
				{"repositories", "/repos", "Next page"},
				{"repository", "/repos/" + repo, "merge.auto"},
			} {
				b.Run(page.name, func(b *testing.B) {
					measurePage(b, func() *httptest.ResponseRecorder { return open(page.path) }, page.shows)
				})
			}
		})
	}
}

func measurePage(b *testing.B, open func() *httptest.ResponseRecorder, shows string) {
	b.Helper()
	before, size := cpuTime(), 0
	for b.Loop() {
		page := open()
		if size = page.Body.Len(); page.Code != http.StatusOK || size > 200_000 || !strings.Contains(page.Body.String(), shows) {
			b.Fatalf("the page has status %d and %d bytes, or lacks %q", page.Code, size, shows)
		}
	}
	b.ReportMetric(float64(cpuTime()-before)/float64(b.N), "cpu-ns/op")
	b.ReportMetric(float64(size)/1000, "KB")
}

func consoleOn(b *testing.B, kind, past string) (open func(path string) *httptest.ResponseRecorder) {
	b.Helper()
	queries := fleetOn(b, kind, 100, past)
	db := queries.Store.(*store.Store)
	sessions := &session.Sessions{Store: db, Now: queries.Now}
	handler := handlers.New(handlers.Config{
		UseCases: catalog.UseCases{Queries: queries}, Metrics: unused{}, Log: slog.Default(),
		Console: handlers.Console{Health: &health.Health{Store: db, GitHub: unused{}, Now: time.Now}, Sessions: sessions, Now: queries.Now},
	})
	var cookie string
	open = func(path string) *httptest.ResponseRecorder {
		request, answer := httptest.NewRequestWithContext(context.Background(), http.MethodGet, path, nil), httptest.NewRecorder()
		request.Header.Set("Cookie", cookie)
		handler.ServeHTTP(answer, request)
		return answer
	}
	link, err := sessions.NewLink(b.Context(), "")
	if err != nil {
		b.Fatal(err)
	}
	signedIn := httptest.NewRecorder()
	handler.ServeHTTP(signedIn, httptest.NewRequestWithContext(b.Context(), http.MethodPost, link, nil))
	cookie, _, _ = strings.Cut(signedIn.Header().Get("Set-Cookie"), ";")
	return open
}

// unused stands for what no page that is timed calls.
type unused struct {
	health.Host
	handlers.Metrics
}

func (unused) Site() setup.Site { return setup.Site{Web: "https://github.invalid"} }

func jsonOf[T any](value T) []byte {
	text, _ := json.Marshal(value) // These are plain data.
	return text
}
