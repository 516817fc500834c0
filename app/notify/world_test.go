package notify_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/notify"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/hook"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/store"
)

// world is a real store, worker and sender, on a clock that the test moves.
type world struct {
	testenv.Checker
	*notify.Notifier
	db    *store.Store
	clock atomic.Int64
	log   bytes.Buffer
	cards map[board.Key]board.Card
}

var operator = access.Operator()

const (
	app   forge.RepoID = 1
	vault forge.RepoID = 2
)

func onBothStores(t *testing.T, test func(*world)) {
	t.Parallel()
	testenv.Stores(t, func(t *testing.T, url string) { test(newWorldOn(t, url)) })
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	return newWorldOn(t, filepath.Join(t.TempDir(), "drover.db"))
}

func newWorldOn(t *testing.T, url string) *world {
	w := &world{Checker: testenv.Checker{T: t}, cards: map[board.Key]board.Card{}}
	w.clock.Store(time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC).UnixNano())
	var err error
	w.db, err = store.Open(t.Context(), url, w.now)
	w.OK(err)
	t.Cleanup(func() { w.OK(w.db.Close()) })
	w.Notifier = &notify.Notifier{
		Store: w.db, Feed: &query.Queries{Store: w.db, Now: w.now}, Sender: hook.Sender{Now: w.now}, Now: w.now,
		Links: notify.Links{GitHub: "https://github.invalid", Console: "https://drover.invalid"}, Log: slog.New(slog.NewTextHandler(&w.log, nil)),
	}
	w.under(due.Installation(1), func(lease due.Lease) error {
		return w.db.SaveInstallation(t.Context(), lease, board.Installation{ID: 1, Standing: board.Active}, []board.Repo{
			{ID: app, Installation: 1, Name: "acme/app", Standing: board.Active},
			{ID: vault, Installation: 1, Name: "acme/vault", Standing: board.Active},
		})
	})
	return w
}

func (w *world) now() time.Time { return time.Unix(0, w.clock.Load()).UTC() }

// take leases a subject that is due, and drops whatever stands before it.
func (w *world) take(subject due.Subject) due.Lease {
	for {
		lease, found, err := w.db.TakeDue(w.Context(), w.now().Add(time.Minute), 4)
		w.OK(err)
		if !found || lease.Kind == due.KindDestination {
			w.Fatalf("took %v in place of %v", lease.Subject, subject)
		}
		if lease.Subject == subject {
			return lease
		}
		w.OK(w.db.ReleaseDue(w.Context(), lease, time.Time{}, 0))
	}
}

func (w *world) under(subject due.Subject, work func(due.Lease) error) {
	w.OK(w.db.MarkDue(w.Context(), subject))
	lease := w.take(subject)
	w.OK(errors.Join(work(lease), w.db.ReleaseDue(w.Context(), lease, time.Time{}, 0)))
}

func card(repo forge.RepoID, number int, status board.Status) board.Card {
	key := board.Key{Repo: repo, Number: number}
	return board.Card{Key: key, Kind: board.Feature, Title: fmt.Sprint("Card ", number), Lane: board.InReview, Pull: number + 1000, Status: status}
}

func needing(need rule.Need) board.Status {
	return board.Status{Person: true, Need: need, NextAction: "Waiting for `ann`."}
}

func blocked(class rule.BlockClass, reason string) board.Status {
	return board.Status{Block: &rule.Block{Class: class, Reason: reason}, NextAction: "Waiting for a maintainer."}
}

// commit stores cards as a pass would.
func (w *world) commit(cards ...board.Card) {
	for _, c := range cards {
		decision := board.Decision{Card: c}
		if c.Lane != w.cards[c.Key].Lane {
			decision.Events = []board.Event{{Type: board.EventMoved, At: w.now(), Detail: string(c.Lane)}}
		}
		decision = decision.Calling(w.cards[c.Key], w.now())
		w.cards[c.Key] = decision.Card
		w.under(due.Card(c.Key), func(lease due.Lease) error { return w.db.CommitCard(w.Context(), lease, decision) })
	}
}

func (w *world) merge(repo forge.RepoID, number int, costUSD float64) {
	c := card(repo, number, board.Status{})
	c.Lane = board.Done
	c.Total.CostUSD = costUSD
	w.commit(c)
}

// worker makes the passes over destinations, and drops all others.
func (w *world) worker() *due.Worker {
	passes := map[due.Kind]due.Pass{due.KindDestination: w.Pass}
	for _, kind := range []due.Kind{due.KindCard, due.KindQueue, due.KindRepository, due.KindPulls, due.KindLabels, due.KindProjects, due.KindRemote} {
		passes[kind] = func(context.Context, due.Lease) (time.Time, error) { return time.Time{}, nil }
	}
	return &due.Worker{Store: w.db, Passes: passes, Lease: time.Minute, Now: w.now, Log: w.Log}
}

// wait lets time pass, and has two replicas do the work that falls due on the way.
func (w *world) wait(d time.Duration) {
	end := w.now().Add(d)
	for {
		var replicas sync.WaitGroup
		for range 2 {
			replicas.Go(func() {
				if err := w.worker().RunDue(w.Context()); err != nil {
					w.Error(err)
				}
			})
		}
		replicas.Wait()
		next, err := w.db.NextDue(w.Context())
		w.OK(err)
		if next.IsZero() || next.After(end) {
			w.clock.Store(end.UnixNano())
			return
		}
		w.clock.Store(next.UnixNano())
	}
}

func (w *world) listed(name string) notify.ListedDestination {
	list, err := w.Destinations(w.Context(), operator, struct{}{})
	w.OK(err)
	return list.Destinations[slices.IndexFunc(list.Destinations, func(l notify.ListedDestination) bool { return l.Name == name })]
}

func (w *world) test(name string) notify.DestinationTest {
	result, err := w.TestDestination(w.Context(), operator, notify.DestinationToTest{DestinationName: notify.DestinationName{Name: name}})
	w.OK(err)
	return result
}

// secretPath is in every receiver's URL.
const secretPath = "/services/T0/B0/hush"

type request struct {
	header http.Header
	body   []byte
	at     time.Time
}

// receiver is a destination on loopback.
type receiver struct {
	notify.AddedDestination
	mu       sync.Mutex
	requests []request
	answer   http.HandlerFunc
}

func (w *world) add(name string, in notify.NewDestination) *receiver {
	w.Helper()
	r := &receiver{}
	r.answerWith(http.StatusOK)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		body, _ := io.ReadAll(in.Body)
		r.mu.Lock()
		r.requests = append(r.requests, request{in.Header, body, w.now()})
		answer := r.answer
		r.mu.Unlock()
		answer(out, in)
	}))
	w.Cleanup(server.Close)
	in.Name = name
	in.URL = server.URL + secretPath
	var err error
	r.AddedDestination, err = w.AddDestination(w.Context(), operator, in)
	w.OK(err)
	return r
}

func (r *receiver) answerBy(answer http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

// answerWith quotes the path, as many servers do.
func (r *receiver) answerWith(status int) {
	r.answerBy(func(out http.ResponseWriter, in *http.Request) { http.Error(out, "POST "+in.URL.Path, status) })
}

// take gives the requests since the last call.
func (r *receiver) take() []request {
	r.mu.Lock()
	defer r.mu.Unlock()
	taken := r.requests
	r.requests = nil
	return taken
}

func decode[T any](r request) (body T) {
	if err := json.Unmarshal(r.body, &body); err != nil {
		panic(err)
	}
	return body
}

// events takes the requests, as their types and cards.
func (r *receiver) events() (events []string) {
	for _, request := range r.take() {
		payload := decode[notify.Payload[notify.Notice]](request)
		events = append(events, strings.TrimSpace(string(payload.Type)+" "+string(payload.Data.Card)))
	}
	return events
}

// texts takes the requests, as messages in chat.
func (r *receiver) texts() (texts []string) {
	for _, request := range r.take() {
		texts = append(texts, decode[struct{ Text string }](request).Text)
	}
	return texts
}
