package handlers_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/session"
	"github.com/drover/drover/handlers"
	"github.com/drover/drover/store"
)

func TestWhatIsServedWithoutACredential(t *testing.T) {
	const public = "https://drover.example/"
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "drover.db"), time.Now)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	sessions := &session.Sessions{Store: db, Now: time.Now}
	service := handlers.New(handlers.Config{
		Metrics: unmeasured{}, UseCases: catalog.UseCases{Queries: &query.Queries{}}, Log: slog.New(slog.DiscardHandler),
		Console: handlers.Console{Sessions: sessions, PublicURL: strings.TrimSuffix(public, "/"), Now: time.Now},
	})
	send := func(method, path string) *httptest.ResponseRecorder {
		answer := httptest.NewRecorder()
		service.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), method, path, nil))
		return answer
	}

	t.Run("the agent's card gives the public URL", func(t *testing.T) {
		if card := send(http.MethodGet, "/.well-known/agent-card.json").Body.String(); !strings.Contains(card, `"`+public+`a2a"`) {
			t.Errorf("got %.300s", card)
		}
	})
	t.Run("the operator's link is spent by its button, not by a preview", func(t *testing.T) {
		link, err := sessions.NewLink(t.Context(), "")
		if err != nil {
			t.Fatal(err)
		}
		for i, step := range []struct {
			method   string
			status   int
			signedIn bool
		}{
			{http.MethodGet, http.StatusOK, false},
			{http.MethodGet, http.StatusOK, false},
			{http.MethodPost, http.StatusSeeOther, true},
			{http.MethodPost, http.StatusGone, false},
			{http.MethodGet, http.StatusGone, false},
		} {
			answer := send(step.method, link)
			if cookie := answer.Header().Get("Set-Cookie"); answer.Code != step.status || (cookie != "") != step.signedIn {
				t.Fatalf("request %d, a %s, got %d and the cookie %q", i+1, step.method, answer.Code, cookie)
			}
		}
	})
}

type unmeasured struct{ http.Handler }

func (unmeasured) Webhooks(next http.Handler) http.Handler { return next }
