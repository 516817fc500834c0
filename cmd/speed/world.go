package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/runner"
)

const (
	owner      = "acme"
	repo       = owner + "/app"
	policyPath = ".github/drover.yml"
	// policy holds no card back. A preflight would time the repository's own commands.
	policy = "gate: test -d .\npreflight: false\nproject: false\nlimits: {builds: 10000, in_review: 10000, daily_runs: 0}\n"
)

// world is a simulated GitHub, and the processes of one benchmark.
type world struct {
	lab
	hub        *hub.Hub
	maintainer *hub.Person
	// latency is added to every answer of GitHub's API.
	latency atomic.Int64
	// delivered counts the webhooks that have been sent.
	delivered atomic.Int64

	db          *storeView
	service     *process
	url         string
	runnerToken string
	processes   []*process
	repos       map[string]forge.RepoID
	issues      int
}

// inWorld gives a benchmark a new world for each size.
func inWorld(measure func(ctx context.Context, w *world, scale int) (line, error)) func(context.Context, lab, int) ([]line, error) {
	return func(ctx context.Context, lab lab, scale int) (_ []line, err error) {
		w := &world{lab: lab, repos: map[string]forge.RepoID{}}
		if w.dir, err = os.MkdirTemp(lab.dir, ""); err != nil {
			return nil, err
		}
		w.hub, err = hub.Start(hub.Config{
			Dir:        w.path("github"),
			OnExchange: func(hub.Exchange) { time.Sleep(time.Duration(w.latency.Load())) },
			OnDelivery: func(hub.Delivery) { w.delivered.Add(1) },
		})
		if err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, w.hub.Close()) }()
		w.hub.SetRateLimits(hub.RateLimits{})
		w.maintainer = w.hub.As("maintainer")
		w.db, err = viewStore(w.path("drover.db"))
		if err != nil {
			return nil, err
		}
		defer func() {
			for _, p := range slices.Backward(w.processes) {
				p.end(syscall.SIGTERM)
			}
			err = errors.Join(err, w.db.close())
		}()
		result, err := measure(ctx, w, scale)
		return []line{result}, err
	}
}

func (w *world) path(names ...string) string { return filepath.Join(w.dir, filepath.Join(names...)) }

// small is a repository that has only the policy.
func small(name string) hub.Repo { return hub.Repo{Name: name, Files: hub.Files{policyPath: policy}} }

// serve starts the service on repositories, and returns once it has caught up with GitHub.
func (w *world) serve(ctx context.Context, repos ...hub.Repo) error {
	for _, r := range repos {
		id, err := w.hub.AddRepo(r)
		if err = cmp.Or(err, w.hub.Grant(r.Name, w.maintainer.Login, hub.Write)); err != nil {
			return err
		}
		w.repos[r.Name] = forge.RepoID(id)
	}
	if _, err := w.hub.Install(owner); err != nil {
		return err
	}
	token, err := w.command(ctx, nil, w.program, "token", "create", "runners", "--store", w.path("drover.db"), "--dir", w.path("service")).Output()
	if err != nil {
		return fmt.Errorf("create a token: %w", err)
	}
	w.runnerToken = strings.TrimSpace(string(token))

	if err := w.startService(ctx, w.hub.App().WebhookSecret); err != nil {
		return err
	}
	w.hub.SetWebhookURL(w.url + "/webhook")
	if err := until(ctx, "the service knows the repositories", func() (bool, error) {
		known, err := w.db.count(ctx, `repos`)
		return known == len(w.repos), err
	}); err != nil {
		return err
	}
	return w.settle(ctx)
}

// startService starts one that polls, if there is no secret.
func (w *world) startService(ctx context.Context, webhookSecret string) (err error) {
	app := w.hub.App()
	w.service, err = w.start(ctx, []string{"DROVER_PRIVATE_KEY=" + string(app.PrivateKey), "DROVER_WEBHOOK_SECRET=" + webhookSecret},
		w.program, "serve", "--app-id", fmt.Sprint(app.ID), "--accounts", owner, "--github-url", w.hub.URL(),
		"--store", w.path("drover.db"), "--dir", w.path("service"), "--listen", "127.0.0.1:0")
	if err != nil {
		return err
	}
	w.url, err = w.service.address(ctx)
	return err
}

// coder gives the arguments of the scripted coder.
func (w *world) coder(name string, script coder.Script) ([]string, error) {
	text, err := json.Marshal(script)
	file := w.path("shared", name+".json")
	return []string{"demo", "coder", file}, errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, text, 0o600))
}

// startRunner starts a real runner, and returns once it is online.
func (w *world) startRunner(ctx context.Context, script coder.Script, flags ...string) error {
	args, err := w.coder("runner", script)
	if err != nil {
		return err
	}
	command := strings.Trim(fmt.Sprintf("%q", append([]string{w.program}, args...)), "[]")
	sandbox := cmp.Or(os.Getenv("DROVER_SANDBOX"), string(runner.SandboxAuto))
	if err := runner.Verify(ctx, runner.Config{Coders: []string{command}, Sandbox: runner.SandboxMode(sandbox)}); err != nil {
		return fmt.Errorf("%w (here, set DROVER_SANDBOX=off)", err)
	}
	line := []string{"runner", "--server", w.url, "--dir", w.path("runner"), "--share", w.path("shared"), "--coder", command}
	env := []string{"DROVER_TOKEN=" + w.runnerToken, "DROVER_SANDBOX=" + sandbox}
	if _, err := w.start(ctx, env, w.program, slices.Concat(line, flags)...); err != nil {
		return err
	}
	return w.awaitRunners(ctx, 1)
}

func (w *world) awaitRunners(ctx context.Context, want int) error {
	return until(ctx, "the runners are online", func() (bool, error) {
		online, err := w.db.count(ctx, `runners WHERE online_until > $1`, time.Now().UnixMilli())
		return online == want, err
	})
}

// settle waits until every webhook has arrived, and every pass that is due has ended.
func (w *world) settle(ctx context.Context) error {
	return until(ctx, "the service is idle", func() (bool, error) {
		err := w.hub.AwaitDeliveries(ctx)
		delivered := w.delivered.Load()
		idle, idleErr := w.db.idle(ctx)
		err = cmp.Or(err, idleErr, w.hub.AwaitDeliveries(ctx))
		return idle && delivered == w.delivered.Load(), err
	})
}

// file opens issues that pass the Ready gate, each for a file of its own.
func (w *world) file(repo string, issues int, labels ...string) (numbers []int, err error) {
	for range issues {
		w.issues++
		body := fmt.Sprintf("The project needs notes.\n\n## Acceptance criteria\n- It shall have notes.\n\n## Files to modify\n- notes-%d.md (new)\n", w.issues)
		number, err := w.maintainer.OpenIssue(repo, "Add notes", body, labels...)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

// awaitLane returns once a card is in a lane, and the service has settled.
func (w *world) awaitLane(ctx context.Context, number int, lane board.Lane) (card board.Card, err error) {
	err = until(ctx, fmt.Sprintf("card %d is %s", number, lane), func() (_ bool, err error) {
		card, err = w.db.card(ctx, board.Key{Repo: w.repos[repo], Number: number})
		return card.Lane == lane, err
	})
	return card, cmp.Or(err, w.settle(ctx))
}
