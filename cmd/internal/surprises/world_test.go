package surprises

import (
	"fmt"
	"log/slog"
	"maps"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/cmd/internal/service"
	"github.com/drover/drover/infra/github"
	"github.com/drover/drover/infra/sim/conformance"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/store"
)

const (
	repo      = "acme/app"
	byHand    = "project: false\ngate: ''\nproof: false\n"
	autoMerge = byHand + "merge: {auto: true}\n"
)

// world is a polling service and its GitHub. It has no runner: a maintainer opens
// each card's pull request, and Drover adopts it.
type world struct {
	*testing.T
	hub        *hub.Hub
	maintainer *hub.Person
	db         *store.Store
	config     service.Config
	worker     *due.Worker
	begin      time.Time
	elapsed    atomic.Int64

	// issue, pull and head are those of the card that was proposed last.
	issue, pull int
	head        string
}

func emptyWorld(t *testing.T) *world {
	if testing.Short() {
		t.Skip("it runs the whole service")
	}
	w := &world{T: t, begin: time.Now()}
	config := hub.Config{Dir: t.TempDir(), Now: w.now}
	conformance.WatchIfInstalled(t, &config)
	w.hub = must(hub.Start(config))
	t.Cleanup(func() { check(w.hub.Close()) })
	w.maintainer = w.hub.As("maintainer")
	w.db = must(store.Open(t.Context(), filepath.Join(t.TempDir(), "drover.db"), w.now))
	t.Cleanup(func() { check(w.db.Close()) })
	urls := must(github.ResolveURLs(github.URLs{Web: w.hub.URL()}))
	client := must(github.New(github.Config{AppID: w.hub.App().ID, PrivateKey: w.hub.App().PrivateKey, URLs: urls, Now: w.now}))
	w.config = service.Config{Store: w.db, GitHub: client, Accounts: access.Everywhere(), Now: w.now, Log: slog.New(slog.DiscardHandler)}
	w.worker = service.New(w.config).Worker
	return w
}

// useWebhooks replaces the service with one that hears them, and sweeps only once a day.
func (w *world) useWebhooks() {
	w.config.WebhookSecret = w.hub.App().WebhookSecret
	w.config.Poll = day
	hooked := service.New(w.config)
	server := httptest.NewServer(hooked.Handler)
	w.Cleanup(server.Close)
	w.hub.SetWebhookURL(server.URL + "/webhook")
	w.worker = hooked.Worker
	w.pass(2 * time.Minute) // The looks that the polling service has ordered are over after this.
}

// newWorld has one private repository, with a policy and any further files.
func newWorld(t *testing.T, rules string, more ...hub.Files) *world {
	t.Parallel()
	w := emptyWorld(t)
	files := hub.Files{policy.Path: rules}
	for _, extra := range more {
		maps.Copy(files, extra)
	}
	w.addRepo(hub.Repo{Name: repo, Files: files})
	w.install()
	return w
}

func (w *world) addRepo(spec hub.Repo) {
	must(w.hub.AddRepo(spec))
	check(w.hub.Grant(spec.Name, "maintainer", hub.Write))
}

func (w *world) install() {
	must(w.hub.Install("acme"))
	check(w.db.CatchUp(w.Context()))
	w.poll(1)
}

// revoke takes a permission from the installation.
func (w *world) revoke(permission string) {
	granted := hub.DefaultPermissions()
	delete(granted, permission)
	check(w.hub.SetPermissions("acme", granted))
}

func (w *world) now() time.Time { return w.begin.Add(time.Duration(w.elapsed.Load())) }

// poll lets the service poll this many times.
func (w *world) poll(times int) {
	for range times {
		w.pass(service.DefaultPoll)
	}
}

// pass moves the clock on, and has the service do what is then due.
func (w *world) pass(d time.Duration) {
	check(w.hub.AwaitDeliveries(w.Context()))
	w.elapsed.Add(int64(d))
	check(w.worker.RunDue(w.Context()))
}

// propose gets a card into review, with no check on its head.
func (w *world) propose() {
	w.proposeIn(repo)
	w.poll(1)
}

func (w *world) proposeIn(name string) {
	w.issue = must(w.maintainer.OpenIssue(name, "Add notes", "We need notes.", "ready"))
	branch := board.Key{Number: w.issue}.Branch()
	w.head = must(w.maintainer.Push(name, branch, "Add notes", hub.Files{fmt.Sprint("notes", w.issue, ".md"): "\n"}))
	w.pull = must(w.maintainer.OpenPull(name, branch, "main", "Add notes", ""))
}

// report is Actions reporting on the card's head.
func (w *world) report(jobs ...hub.Check) {
	for _, job := range jobs {
		check(w.hub.ReportCheck(repo, w.head, job))
	}
}

func (w *world) green() { w.report(hub.Check{Name: "test", Conclusion: "success"}) }

// status reports a passed status on a branch or a commit.
func (w *world) status(ref, name string) {
	check(w.maintainer.SetStatus(repo, must(w.maintainer.Commit(repo, ref)).GetSHA(), name, "success"))
}

func (w *world) card() board.Card {
	_, card, err := w.db.FindCard(w.Context(), repo, w.issue)
	check(err)
	return card
}

func (w *world) merged() bool { return must(w.maintainer.Pull(repo, w.pull)).GetMerged() }

func said(card board.Card) string {
	status := card.Shown()
	if status.Block == nil {
		return status.NextAction
	}
	return status.Block.Reason + " " + status.NextAction
}

// expectHeld polls, and checks that the card is unmerged and says why.
func (w *world) expectHeld(text string) {
	w.Helper()
	w.poll(3)
	if says := said(w.card()); w.merged() || !strings.Contains(says, text) {
		w.Fatalf("merged: %v, and the card says %q; want it held with %q", w.merged(), says, text)
	}
}

// expectMerged polls for less time than an absent check is waited for.
func (w *world) expectMerged() {
	w.Helper()
	w.poll(3)
	if card := w.card(); !w.merged() || card.Lane != board.Done {
		w.Fatalf("merged: %v, and the card is in %s and says %q", w.merged(), card.Lane, said(card))
	}
}

// comments counts the App's comments on the card that contain a text.
func (w *world) comments(text string) (count int) {
	for _, comment := range must(w.maintainer.Comments(repo, w.issue)) {
		if comment.GetUser().GetLogin() == w.hub.App().BotLogin && strings.Contains(comment.GetBody(), text) {
			count++
		}
	}
	return count
}

func (w *world) expectComments(text string, want int) {
	w.Helper()
	if got := w.comments(text); got != want {
		w.Errorf("%d comments have %q, want %d", got, text, want)
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
