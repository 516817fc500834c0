package hub_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
)

// listen starts a receiver that verifies signatures. It returns a function that
// waits for the deliveries and names those since it was last called.
func (w *world) listen(status int) func() []string {
	var mu sync.Mutex
	var got []string
	receiver := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if err := github.ValidateSignature(r.Header.Get("X-Hub-Signature-256"), body, []byte(w.App().WebhookSecret)); err != nil {
			w.t.Error(err)
		}
		action := strings.TrimSuffix(answer{body: string(body)}.at("action"), "null")
		mu.Lock()
		defer mu.Unlock()
		got = append(got, eventName(hub.Delivery{Event: github.WebHookType(r), Action: action}))
		rw.WriteHeader(status)
	}))
	w.t.Cleanup(receiver.Close)
	w.SetWebhookURL(receiver.URL)
	return func() []string {
		check(w.AwaitDeliveries(w.t.Context()))
		mu.Lock()
		defer mu.Unlock()
		defer func() { got = nil }()
		return got
	}
}

func TestWebhooksFollowSubscriptions(t *testing.T) {
	w := startHub(t, hub.Config{Events: []string{"issues", "push", "pull_request"}, Permissions: hub.Permissions{"issues": "write", "contents": "read"}})
	heard := w.listen(http.StatusAccepted)
	w.installation = must(w.Install("acme"))
	w.mint("").do(201, "POST R/issues", `{"title":"x","labels":["a"]}`)
	check(w.Grant(app, "ada", hub.Write))
	must(w.As("ada").Comment(app, 1, "not subscribed to"))
	must(w.As("ada").Push(app, "work", "Work", hub.Files{"a": "a"}))
	must(w.As("ada").OpenPull(app, "work", "main", "Not permitted", ""))
	w.equal("events", heard(), "[installation.created issues.opened issues.labeled push]")
	answer{t: t, body: string(w.Deliveries()[1].Payload)}.has("sender.login", "drover[bot]", "issue.labels.*.name", "a")
}

func TestDeliveryFaults(t *testing.T) {
	w := newWorld(t)
	heard := w.listen(http.StatusAccepted)
	n := must(w.maintainer.OpenIssue(app, "Issue", ""))
	heard()
	burst := func() {
		check(w.maintainer.Close(app, n))
		must(w.maintainer.Comment(app, n, "x"))
		check(w.maintainer.Reopen(app, n))
	}
	w.SetDeliveryFaults(hub.DeliveryFaults{Drop: func(d hub.Delivery) bool { return d.Event == "issues" }})
	burst()
	w.equal("with drops", heard(), "[issue_comment.created]")

	w.SetDeliveryFaults(hub.DeliveryFaults{Double: true, Shuffle: true, Seed: 1})
	w.HoldDeliveries()
	before := len(w.Deliveries())
	burst()
	w.equal("sent while held", len(w.Deliveries()), before)
	w.ReleaseDeliveries()
	got, inOrder := heard(), []string{"issues.closed", "issues.closed", "issue_comment.created", "issue_comment.created", "issues.reopened", "issues.reopened"}
	w.equal("shuffled", slices.Equal(got, inOrder), false)
	w.equal("doubled", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(inOrder)))
}

func TestFailedDeliveriesAreSentAgainOnlyOnRequest(t *testing.T) {
	w := newWorld(t)
	heard, self := w.listen(http.StatusServiceUnavailable), w.asApp()
	must(w.maintainer.OpenIssue(app, "Issue", ""))
	w.equal("events", heard(), "[issues.opened]")
	failed := self.get("/app/hook/deliveries?status=failure").has("*.status_code", "503")
	self.get("/app/hook/deliveries/"+failed.at("0.id")).has("request.payload.issue.number", "1")
	self.do(200, "PATCH /app/hook/config", `{"secret":"another"}`)
	heard = w.listen(http.StatusAccepted)
	self.get("/app/hook/config").has("content_type", "json")
	self.do(202, "POST /app/hook/deliveries/"+failed.at("0.id")+"/attempts", "")
	w.equal("events", heard(), "[issues.opened]")
	newest := self.get("/app/hook/deliveries?per_page=1").has("*.guid", failed.at("0.guid"), "0.redelivery", "true", "0.status", "OK")
	next, _, _ := strings.Cut(newest.header.Get("Link"), ">")
	self.get(next[1:]).has("*.id", failed.at("0.id"))
}

func TestCallFaults(t *testing.T) {
	w := newWorld(t)
	writes := func(c hub.Call) bool { return c.Write && c.Route == "/repos/{owner}/{repo}/issues" }
	titles := func() string { return w.as(w.reader).get("R/issues?direction=asc").at("*.title") }

	w.Inject(hub.Fault{Match: writes, Times: 1, Status: 502})
	w.Inject(hub.Fault{Match: writes, Times: 1, Status: 503, After: true})
	must(w.maintainer.OpenIssue(app, "person", ""))
	w.bot.do(502, "POST R/issues", `{"title":"lost"}`)
	w.bot.do(503, "POST R/issues", `{"title":"kept"}`)
	w.equal("after failures", titles(), "person,kept")

	for _, after := range []bool{false, true} {
		calls, blocked := len(w.Calls()), w.Inject(hub.Fault{Match: writes, Times: 1, Block: true, After: after})
		ctx, hangUp := context.WithCancel(t.Context())
		go func() { <-blocked.Reached(); hangUp() }()
		_, err := w.bot.send(ctx, "POST R/issues", `{"title":"abandoned"}`)
		w.fails(err, "canceled")
		testenv.Eventually(t, "the hub sees the caller go", func() bool { return len(w.Calls()) > calls })
	}
	blocked := w.Inject(hub.Fault{Match: writes, Block: true})
	go func() { <-blocked.Reached(); blocked.Release() }()
	w.bot.do(201, "POST R/issues", `{"title":"late"}`)
	w.equal("after blocks", titles(), "person,kept,abandoned,late")

	w.bot.get("R/issues/1")
	lag := w.Inject(hub.Fault{Stale: true})
	w.bot.do(200, "PATCH R/issues/1", `{"title":"new"}`)
	w.bot.get("R/issues/1").has("title", "person")
	lag.Release()
	w.bot.get("R/issues/1").has("title", "new")
}

func TestRateLimits(t *testing.T) {
	w := newWorld(t)
	w.SetRateLimits(hub.RateLimits{PerHour: 3, WritesPerMinute: 1})
	w.bot.do(201, "POST R/issues", `{"title":"x"}`)
	w.equal("wait", w.bot.do(403, "POST R/issues", `{"title":"x"}`).says("secondary").header.Get("Retry-After"), 60)
	w.pass(time.Minute)
	w.bot.do(201, "POST R/issues", `{"title":"x"}`)
	w.bot.get("R")
	w.equal("remaining", w.bot.do(403, "GET R", "").says("rate limit exceeded").header.Get("X-RateLimit-Remaining"), 0)
	w.bot.ask("name")
	w.bot.get("/rate_limit").has("resources.core.remaining", "0", "resources.graphql.remaining", "2")
	w.as(w.reader).get("R")
	w.pass(time.Hour)
	w.bot.get("R")

	check(w.ExhaustRateLimit("acme", time.Minute))
	w.bot.attempt("{viewer{login}}").has("errors.*.type", "RATE_LIMIT")
	w.pass(time.Minute)
	check(w.Throttle("acme", time.Second))
	w.bot.do(403, "GET R", "").says("about-secondary-rate-limits")
	w.pass(time.Second)
	w.bot.get("R")
}
