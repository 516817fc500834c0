package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/drover/drover/infra/sim/hub"
)

const (
	payloadSize = 12 << 10
	// apiLatency is about GitHub's. Answering at once, the simulator would take the cores for itself.
	apiLatency = 200 * time.Millisecond
	probotDir  = "testdata/probot"
)

// webhooks has Drover and Probot take turns under the same load. Drover's passes
// over the marked cards run meanwhile, and count against it.
func webhooks(ctx context.Context, w *world, scale int) (line, error) {
	cards, connections := 1000*scale, 64*scale
	if err := w.serve(ctx, small(repo)); err != nil {
		return line{}, err
	}
	requests, err := w.undelivered(ctx, cards+connections)
	if err != nil {
		return line{}, err
	}
	drover := &receiver{process: w.service, url: w.url, success: http.StatusAccepted}
	receivers, missing := []*receiver{drover}, missingForProbot()
	if missing == "" {
		probot, err := w.startProbot(ctx)
		if err != nil {
			return line{}, err
		}
		receivers = append(receivers, probot)
	}
	w.latency.Store(int64(apiLatency))
	if err := takeTurns(ctx, receivers, requests[:cards], connections); err != nil {
		return line{}, err
	}
	// These cards are new to the service, so only a commit before the answer can keep them.
	if err := drover.sendEach(ctx, requests[cards:]); err != nil {
		return line{}, err
	}
	w.service.end(syscall.SIGKILL)
	if err := w.expectMarked(ctx, min(cards, int(drover.sent.Load()))+connections); err != nil {
		return line{}, err
	}

	fsync, err := fsyncTime(w.dir)
	share, ofMemory := megabytes(0.5), "under half its memory"
	if scale > 1 { // Memory may grow with the connections.
		share, ofMemory = 1, "less memory"
	}
	result := line{
		what:   fmt.Sprintf("Signed 12 KB webhooks for %s cards, %d connections, SQLite", count(cards), connections),
		target: "Probot's rate, in " + ofMemory,
		figure: fmt.Sprintf("%s; fsync takes %s. ", drover, millis(fsync)),
		costs:  costs{"memory": float64(drover.peak), "CPU for each": median(drover.costs).Seconds()},
	}
	if missing != "" {
		result.figure, result.verdict = result.figure+"Probot did not run: "+missing, unmeasured
		return result, err
	}
	probot := receivers[1]
	lead := median(drover.rates) / median(probot.rates)
	result.figure += fmt.Sprintf("Probot: %s. **%.2f×** its rate", probot, lead)
	result.verdict = judge(lead >= 1 && drover.peak < probot.peak*share)
	return result, err
}

func takeTurns(ctx context.Context, receivers []*receiver, requests [][]byte, connections int) error {
	const warmUp, rounds = 2, 5
	for round := range warmUp + rounds {
		for _, r := range receivers {
			if round == warmUp {
				r.rates, r.costs = nil, nil
			}
			if err := r.round(ctx, requests, connections, time.Second); err != nil {
				return err
			}
		}
	}
	return nil
}

// undelivered opens issues for the backlog, and gives the webhooks that GitHub would have sent.
func (w *world) undelivered(ctx context.Context, issues int) (requests [][]byte, err error) {
	w.hub.SetDeliveryFaults(hub.DeliveryFaults{Drop: func(hub.Delivery) bool { return true }})
	opened := func(issues, padding int) ([]hub.Delivery, error) {
		before := len(w.hub.Deliveries())
		for range issues {
			if _, err := w.maintainer.OpenIssue(repo, "Add notes", strings.Repeat("Notes. ", padding/7), "backlog"); err != nil {
				return nil, err
			}
		}
		err := w.hub.AwaitDeliveries(ctx)
		return slices.DeleteFunc(w.hub.Deliveries()[before:], func(d hub.Delivery) bool { return d.Action != "opened" }), err
	}
	empty, err := opened(1, 0)
	if err != nil {
		return nil, err
	}
	deliveries, err := opened(issues, payloadSize-len(empty[0].Payload))
	if err != nil {
		return nil, err
	}
	for _, delivery := range deliveries {
		request, err := onTheWire(ctx, delivery, w.hub.App().WebhookSecret)
		if err != nil {
			return nil, err
		}
		requests = append(requests, request)
	}
	return requests, nil
}

// expectMarked checks, in the store of a killed service, that each card is due or has had its pass.
func (w *world) expectMarked(ctx context.Context, want int) error {
	marked, err := w.db.count(ctx, `(SELECT number FROM due WHERE kind = 'card' UNION SELECT number FROM cards)`)
	if err == nil && marked < want {
		return fmt.Errorf("webhooks for %d cards were accepted, and the store knows %d", want, marked)
	}
	return err
}

func missingForProbot() string {
	if _, err := exec.LookPath("node"); err != nil {
		return "`node` is not on the PATH"
	}
	if _, err := os.Stat(filepath.Join(probotDir, "node_modules", "probot")); err != nil {
		return "install it with `npm ci --prefix " + probotDir + "`"
	}
	return ""
}

func (w *world) startProbot(ctx context.Context) (*receiver, error) {
	app := w.hub.App()
	server, err := w.start(ctx, []string{
		"NODE_ENV=production", fmt.Sprint("APP_ID=", app.ID), "PRIVATE_KEY=" + string(app.PrivateKey),
		"WEBHOOK_SECRET=" + app.WebhookSecret, "GITHUB_API=" + w.hub.APIURL(),
	}, "node", filepath.Join(probotDir, "server.js"))
	if err != nil {
		return nil, err
	}
	url, err := server.address(ctx)
	return &receiver{process: server, url: url, success: http.StatusOK}, err
}

// fsyncTime is the median time to make one appended page durable.
func fsyncTime(dir string) (time.Duration, error) {
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return 0, err
	}
	defer file.Close()
	var times []time.Duration
	for page := make([]byte, 4096); len(times) < 100; {
		began := time.Now()
		_, err := file.Write(page)
		if err = errors.Join(err, file.Sync()); err != nil {
			return 0, err
		}
		times = append(times, time.Since(began))
	}
	return median(times), nil
}
