package coder

import (
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/secret"
)

func TestDiagnose(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	for _, row := range []struct {
		words string
		cause job.RestCause
		reset time.Duration
	}{
		{"exceeded retry limit, last status: 429 Too Many Requests", job.RateLimited, 0},
		{"Rate limit reached. Please try again in 1h 30m.", job.RateLimited, 90 * time.Minute},
		{"Rate limit reached. Please try again in 250ms.", job.RateLimited, shortestRest},
		{"You've hit your usage limit. Try again in 2 days 3 hours.", job.RateLimited, 51 * time.Hour},
		{"You’ve hit your weekly limit · resets Mar 3, 9am (UTC)", job.RateLimited, 45 * time.Hour},
		{"You've hit your limit · resets 3:30am (UTC)", job.RateLimited, 15*time.Hour + 30*time.Minute},
		{fmt.Sprint("Claude AI usage limit reached|", now.Add(time.Hour).Unix()), job.RateLimited, time.Hour},
		{"Quota exceeded until 2026-03-01T14:00:00+01:00", job.RateLimited, time.Hour},
		{"RESOURCE_EXHAUSTED: retry in 400 days", job.RateLimited, 0},
		{"Selected model is at capacity. Please try a different model.", job.RateLimited, 0},
		{"Your workspace is out of credits. Add credits to continue.", job.RateLimited, 0},
		{"You hit your spend cap set by the owner of your workspace.", job.RateLimited, 0},
		{`Internal error {"codexErrorInfo":"usageLimitExceeded"}`, job.RateLimited, 0},
		{"Internal error: Token refresh failed: 400", job.LoggedOut, 0},
		{"API Error: 401 OAuth token has expired", job.LoggedOut, 0},
		{"Missing environment variable: `OPENAI_API_KEY`.", job.LoggedOut, 0},
		{"Internal error: CODEX_API_KEY or OPENAI_API_KEY is not set", job.LoggedOut, 0},
		{"unexpected status 404 Not Found: The model m1 does not exist.", job.ModelRefused, 0},
		{"TypeError at cli.js:429:401", "", 0},
		{"API Error: 500 Internal server error", "", 0},
	} {
		var got, want ProviderError
		if failure := diagnose(row.words, now); failure != nil {
			got = *failure
		}
		if row.reset != 0 {
			want.Reset = now.Add(row.reset)
		}
		if got.Cause != row.cause || !got.Reset.Equal(want.Reset) {
			t.Errorf("%q: got %q until %s", row.words, got.Cause, got.Reset)
		}
	}
}

func TestAProviderOutOfReachIsNoFaultOfTheCoder(t *testing.T) {
	s := Coder{}.newSession(Options{Secrets: &secret.Set{}}, &equipment{})
	for _, answer := range []*acp.RequestError{
		{Code: -32603, Message: "Internal error: API Error: Can't reach the API server"},
		{Code: -32603, Message: "Internal error: API Error", Data: []byte(`{"errorKind":"server_error"}`)},
	} {
		err := s.explain(answer)
		if failure, ok := errors.AsType[*job.Failure](err); !ok || failure.Class != job.Infrastructure {
			t.Errorf("%v: got %v", answer, err)
		}
	}
}

func TestAModelMayWriteAboutRateLimits(t *testing.T) {
	for message, want := range map[string]bool{
		"I added the rate limit.": false, "API Error: 429": true, "ERROR: 429 is handled.\n## Summary\nDone.": false,
	} {
		if got := isErrorText(message, true); got != want {
			t.Errorf("isErrorText(%q) = %t", message, got)
		}
	}
}

func TestARetryStandsUntilTheModelIsHeard(t *testing.T) {
	c := newClient("/tree", slog.Default(), func(job.EntryKind, string) {})
	log := &logReader{client: c}
	expect := func(what string, refused bool) {
		t.Helper()
		if got := c.signsOfTurn().patienceEnds() != nil; got != refused {
			t.Errorf("after %s, refused is %t", what, got)
		}
	}
	const line = `level=ERROR message="stream error" small=%t agent=build error.error="AI_APICallError: %s"`
	fmt.Fprintf(log, line+"\n", true, "Rate limit reached.")
	expect("a refused title", false)
	fmt.Fprintf(log, line, false, "Rate limit reached.")
	fmt.Fprintln(log)
	expect("a refusal", true)
	c.note(acp.UpdateAgentMessageText("Let me look."))
	expect("an answer", false)
	fmt.Fprintf(log, line+"\n", false, "Overloaded")
	expect("an outage", false)
}
