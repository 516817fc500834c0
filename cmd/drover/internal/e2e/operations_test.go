package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

func TestMetrics(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.up(w.held())
		w.awaitLane(w.file("a.txt"), board.InProgress)
		w.awaitLane(must(w.maintainer.OpenIssue(repo, "Later", "", "backlog")), board.Backlog)
		w.settle()
		anyone := w.visitor()
		anyone.open(w.url+"/webhook", url.Values{}, http.StatusUnauthorized)
		anyone.open(w.url+"/healthz", nil, http.StatusOK, "ok")
		text := anyone.open(w.url+"/metrics", nil, http.StatusOK,
			`drover_webhooks_total{code="202",event="issues"}`, `drover_webhooks_total{code="401",event="other"} 1`,
			`drover_passes_total{kind="card",outcome="ok"}`, `drover_pass_duration_seconds_count{kind="card"}`,
			`drover_github_requests_total{code="200",kind="graphql"}`, `drover_github_requests_total{code="201",kind="write"}`,
			`drover_cards{lane="in_progress"} 1`, `drover_cards{lane="backlog"} 1`, `drover_cards{lane="done"} 0`,
			`drover_jobs{state="running"} 1`, "drover_due_backlog ", "drover_runners_online 1", "drover_store_up 1")
		if strings.Contains(text, "acme") {
			w.Error("the metrics name an account")
		}
	})
}

func TestLogsNameTheCard(t *testing.T) {
	w := newWorld(t)
	w.up(nil)
	w.land(w.file("notes.md"))
	for program, messages := range map[*process][]string{
		w.service: {"approved", `"job claimed"`, "built"},
		w.runner:  {`"job started"`, `"coder started"`, `"job finished"`},
	} {
		for _, message := range messages {
			if line := regexp.MustCompile(`msg=` + message + ` .*`).FindString(program.stderr.String()); !strings.Contains(line, " card=acme/app#1") {
				t.Errorf("the line for %s is %q", message, line)
			}
		}
	}
}

func TestARunnersMessageHasALimit(t *testing.T) {
	w := newWorld(t)
	w.serve()
	for size, want := range map[int]int{4<<20 - 100: http.StatusOK, 4 << 20: http.StatusRequestEntityTooLarge} {
		if status := (byHand{world: w, token: w.runnerToken}).post(job.HelloPath, strings.Repeat("x", size), nil); status != want {
			t.Errorf("a text of %d bytes got %d, want %d", size, status, want)
		}
	}
}

func TestShutdownAnswersAHeldClaim(t *testing.T) {
	w := newWorld(t)
	w.serve("--lease", "10m") // A claim may then be held past the grace period, which would cut it off.
	claim := job.Claim{Runner: job.Runner{ID: "idle", Name: "idle"}, Wait: 180}
	hand, answered := w.runByHand(w.runnerToken), make(chan int, 1)
	go func() { answered <- hand.post(job.ClaimPath, claim, &job.Offer{}) }()
	w.awaitRunner()
	w.service.stop()
	if status, code := <-answered, w.service.wait(t); status != http.StatusOK || code != 0 {
		t.Errorf("the claim was answered %d and the service exited with %d, want 200 and 0", status, code)
	}
}

func TestServingTLSWithARunner(t *testing.T) {
	w := newWorld(t)
	lender := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer lender.Close()
	pair, path := lender.TLS.Certificates[0], filepath.Join(w.dir, "tls.pem")
	check(os.WriteFile(path, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})...), 0o600))

	service := start(t, w.serviceEnv(), "serve", "--tls-cert", path, "--tls-key", path, "--coder", w.coder(w.recording()))
	address := service.address(t)
	if !strings.HasPrefix(address, "https://") {
		t.Fatalf("the service is at %s", address)
	}
	visitor{w, lender.Client()}.open(address, nil, http.StatusOK, "Drover is running")
	w.awaitRunner()
}
