package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/session"
	"github.com/drover/drover/cmd/internal/service"
	"github.com/drover/drover/infra/github"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/sim/site"
	"github.com/drover/drover/store"
)

// The parts of the demo's folder.
const (
	githubDir  = "github"
	serviceDir = "service"
	runnerDir  = "runner"
	resultDir  = "result"
	// historyDir has the copies of the user's repositories.
	historyDir = "history"
	// answerDir has the commit that the scripted coder is to replay.
	answerDir  = "answer"
	scriptFile = "script.json"
	logFile    = "drover.log"
)

// The people of the simulated GitHub.
const (
	maintainer = "maintainer"
	triager    = "triager"
	outsider   = "outsider"
)

// world is a simulated GitHub with Drover installed on it.
type world struct {
	config   Config
	repos    []string
	hub      *hub.Hub
	store    *store.Store
	cards    *query.Queries
	service  *service.Service
	listener net.Listener
	apiToken string
	// consoleLink works once.
	consoleLink string
	scripted    bool
	started     time.Time
	closers     []func() error
}

func newWorld(ctx context.Context, config Config, s story) (*world, error) {
	w := &world{config: config, scripted: !config.Runner.HasCoders(), started: time.Now()}
	err := w.startGitHub(hub.Config{}, s.repos)
	if err == nil {
		err = w.install(s)
	}
	if err == nil {
		err = w.wireService(ctx)
	}
	if err == nil {
		err = w.configureRunner(s)
	}
	if err != nil {
		return nil, errors.Join(err, w.close())
	}
	return w, nil
}

func (w *world) path(parts ...string) string {
	return filepath.Join(append([]string{w.config.Dir}, parts...)...)
}

// startGitHub starts the simulator with these repositories, and with pages on which the user is the maintainer.
func (w *world) startGitHub(config hub.Config, repos []hub.Repo) (err error) {
	config.Dir = w.path(githubDir)
	w.hub, err = hub.Start(config)
	if err != nil {
		return err
	}
	w.closers = append(w.closers, w.hub.Close)
	for _, repo := range repos {
		repo.Public = true
		if _, err := w.hub.AddRepo(repo); err != nil {
			return fmt.Errorf("copy %s: %w", repo.CopyOf, err)
		}
		if err := errors.Join(w.hub.Grant(repo.Name, maintainer, hub.Admin), w.hub.Grant(repo.Name, triager, hub.Triage)); err != nil {
			return err
		}
		w.repos = append(w.repos, repo.Name)
	}
	w.hub.SetPages(site.New(w.hub.As(maintainer), w.repos))
	return nil
}

// install adds the defaults and rules that the story needs, and installs the App on each account.
func (w *world) install(s story) error {
	if name := forge.RepoName(w.repos[0]); s.replay != nil && w.scripted && name.Short() != board.DefaultsRepo {
		if _, err := w.hub.AddRepo(oneTry(name.Owner())); err != nil {
			return err
		}
	}
	if s.cast != nil {
		if err := w.hub.SetRules(w.repos[0], "main", sampleRules); err != nil {
			return err
		}
	}
	owners := map[forge.Login]bool{}
	for _, name := range w.repos {
		owners[forge.RepoName(strings.ToLower(name)).Owner()] = true
	}
	for owner := range owners {
		if _, err := w.hub.Install(string(owner)); err != nil {
			return err
		}
	}
	return nil
}

func (w *world) createLog() (io.Writer, error) {
	logs, err := os.Create(w.path(logFile))
	if err != nil {
		return nil, err
	}
	w.closers = append(w.closers, logs.Close)
	return logs, nil
}

func (w *world) wireService(ctx context.Context) error {
	logs, err := w.createLog()
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(logs, nil))
	w.config.Runner.Log = log

	w.store, err = store.Open(ctx, w.path(serviceDir, "drover.db"), time.Now)
	if err != nil {
		return err
	}
	w.closers = append(w.closers, w.store.Close)
	w.cards = &query.Queries{Store: w.store, Now: time.Now}
	token, secret, err := access.NewToken("demo", access.RoleAdmin, access.Everywhere(), time.Now())
	if err != nil {
		return err
	}
	if err := w.store.AddToken(ctx, token); err != nil {
		return err
	}
	w.apiToken = secret

	urls, err := github.ResolveURLs(github.URLs{Web: w.hub.URL()})
	if err != nil {
		return err
	}
	app := w.hub.App()
	client, err := github.New(github.Config{AppID: app.ID, PrivateKey: app.PrivateKey, ClientID: app.ClientID, ClientSecret: app.ClientSecret, URLs: urls, Now: time.Now})
	if err != nil {
		return err
	}
	var poll time.Duration
	if w.config.DropWebhooks {
		poll = impatientPoll
		w.hub.SetDeliveryFaults(hub.DeliveryFaults{Drop: func(hub.Delivery) bool { return true }})
		w.hub.SetRateLimits(hub.RateLimits{PerHour: math.MaxInt32}) // to match
	}
	w.service = service.New(service.Config{
		Poll:  poll,
		Store: w.store, GitHub: client, WebhookSecret: app.WebhookSecret, Accounts: access.Everywhere(), Now: time.Now, Log: log,
	})
	w.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	base := service.LocalURL(w.listener)
	if err := w.store.NoteAddress(ctx, store.Address{Listen: base}); err != nil {
		return err
	}
	w.hub.SetWebhookURL(base + "/webhook")
	w.hub.AddCallbackURL(base + session.CallbackPath)
	w.consoleLink, err = (&session.Sessions{Store: w.store, Now: time.Now}).NewLink(ctx, base)
	return err
}

func (w *world) configureRunner(s story) error {
	runner := &w.config.Runner
	runner.Dir = w.path(runnerDir)
	if runner.Name == "" {
		runner.Name = "demo"
	}
	if s.replay != nil {
		runner.Hidden = slices.Concat(runner.Hidden, s.replay.history.Originals, []string{w.path(historyDir), w.path(githubDir)})
	}
	if !w.scripted {
		return nil
	}
	if s.replay != nil {
		runner.Shared = append(runner.Shared, w.path(answerDir))
		if err := os.Mkdir(w.path(answerDir), 0o700); err != nil {
			return err
		}
	}
	runner.Scripted = true
	runner.Coders = []string{w.scriptedCoder()}
	return w.writeScript(slices.Concat(s.script, leftoverScript))
}

func (w *world) scriptedCoder() string {
	return quote(w.config.Program) + " demo coder " + quote(w.path(scriptFile))
}

// writeScript decides what the scripted coder does from its next start on.
func (w *world) writeScript(script coder.Script) error {
	text, err := json.MarshalIndent(script, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(w.path(scriptFile), text, 0o600)
}

// quote makes one word of a shell command.
func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func (w *world) serve(ctx context.Context) error {
	return w.service.ServeWithRunner(ctx, w.listener, w.config.Runner)
}

// awaitInstallation waits until Drover has set every repository up, so that
// whoever counts calls or labels from now on sees only their own.
func (w *world) awaitInstallation(ctx context.Context) error {
	return until(ctx, func() (bool, error) {
		for _, name := range w.repos {
			if _, err := w.store.FindRepo(ctx, forge.RepoName(name)); errors.Is(err, store.ErrNotFound) {
				return false, nil
			} else if err != nil {
				return false, err
			}
		}
		return w.store.Idle(ctx)
	})
}

const (
	glance = 50 * time.Millisecond
	// impatientPoll stands for the service's 30 seconds, which nobody would sit through.
	impatientPoll = time.Second
)

func until(ctx context.Context, done func() (bool, error)) error {
	for {
		if done, err := done(); done || err != nil {
			return cmp.Or(ctx.Err(), err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(glance):
		}
	}
}

func (w *world) close() error {
	var errs []error
	for _, closer := range slices.Backward(w.closers) {
		errs = append(errs, closer())
	}
	return errors.Join(errs...)
}
