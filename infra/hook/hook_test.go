package hook_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/drover/drover/app/notify"
	"github.com/drover/drover/infra/hook"
)

var message = notify.Message{ID: "msg_1", Body: `{"type":"test"}`}

func TestTheLibraryVerifiesOnlyWhatWasSigned(t *testing.T) {
	const secret = "whsec_ZHVtbXkgZHVtbXkgZHVtbXkgZHVtbXk="
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if verifier.Verify(body, r.Header) != nil {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	for with, verifies := range map[string]bool{secret: true, "whsec_b3RoZXI=": false, "": false} {
		failure := hook.Sender{Now: time.Now}.Send(t.Context(), notify.Endpoint{URL: server.URL, Secret: with}, message)
		if (failure == nil) != verifies {
			t.Errorf("with %q: %+v", with, failure)
		}
	}
}

func TestAFailureIsNamedWithoutTheURL(t *testing.T) {
	now := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	answers := http.NewServeMux()
	answers.Handle("/moved", http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect))
	answers.HandleFunc("/elsewhere", func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	answers.HandleFunc("/archived", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "channel_is_archived", http.StatusGone) })
	answers.HandleFunc("/hush_hush", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "hush_hush", http.StatusNotFound) })
	answers.HandleFunc("/later", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", r.URL.Query().Get("at"))
		w.WriteHeader(http.StatusTooManyRequests)
	})
	answers.HandleFunc("/endless", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		http.Error(w, strings.Repeat("x", 64<<10), http.StatusBadGateway)
		<-r.Context().Done()
	})
	answers.HandleFunc("/cut", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	server := httptest.NewServer(answers)
	defer server.Close()
	untrusted := httptest.NewUnstartedServer(answers)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()

	const slowDown = "it answered 429 Too Many Requests"
	for url, want := range map[string]notify.Failure{
		server.URL + "/moved":         {Reason: "it answered 307 Temporary Redirect, and Drover follows no redirect", Status: 307},
		server.URL + "/archived":      {Reason: "it answered 410 Gone (channel_is_archived)", Status: 410},
		server.URL + "/hush_hush":     {Reason: "it answered 404 Not Found", Status: 404},
		server.URL + "/endless":       {Reason: "it answered 502 Bad Gateway", Status: 502},
		server.URL + "/cut":           {Reason: "the connection failed"},
		server.URL + "/later?at=90":   {Reason: slowDown, Status: 429, RetryAfter: 90 * time.Second},
		server.URL + "/later?at=soon": {Reason: slowDown, Status: 429},
		untrusted.URL:                 {Reason: "its certificate is not trusted, has expired or is another host's"},

		server.URL + "/later?at=Wed,+02+Jan+2030+03:05:05+GMT": {Reason: slowDown, Status: 429, RetryAfter: time.Minute},
		strings.Replace(server.URL, "http", "https", 1):        {Reason: "it speaks HTTP, and its URL says https"},
	} {
		got := hook.Sender{Now: func() time.Time { return now }}.Send(t.Context(), notify.Endpoint{URL: url}, message)
		if got == nil || *got != want {
			t.Errorf("%s: got %+v, want %+v", url, got, want)
		}
	}
}

func TestASilentReceiverIsGivenUp(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	defer server.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	got := hook.Sender{Now: time.Now}.Send(ctx, notify.Endpoint{URL: server.URL}, message)
	if got == nil || got.Reason != "it did not answer in time" {
		t.Errorf("got %+v", got)
	}
}
