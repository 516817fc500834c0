package federation_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/federation"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/handlers"
	"github.com/drover/drover/infra/drover"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/store"
)

const interval = 30 * time.Second

var operator = access.Operator()

// ring is some Drovers on one clock, which the test moves.
type ring struct {
	testenv.Checker
	clock atomic.Int64
	sites []*site
}

// site is one Drover with the boards acme/app and acme/secret: a real store, handlers and
// passes. Only GitHub, and with it the pass over a card, are played here.
type site struct {
	*ring
	reconcile.LinkHost
	reconcile.PolicyHost
	db       *store.Store
	location string
	cases    catalog.UseCases
	handler  http.Handler
	url      string
	// front, if it is set, stands between callers and the handler.
	front atomic.Pointer[http.HandlerFunc]

	issues []forge.OpenIssue
	heard  []board.Request
	// refusal, if it is set, is GitHub's answer to a new issue.
	refusal string
}

// onBothStores gives a Drover on each store, and another that it knows as far.
func onBothStores(t *testing.T, test func(near, far *site)) {
	testenv.Slow(t)
	t.Parallel()
	testenv.Stores(t, func(t *testing.T, url string) { test(newPair(t, url)) })
}

func newPair(t *testing.T, url string) (near, far *site) {
	testenv.Slow(t)
	r := &ring{Checker: testenv.Checker{T: t}}
	r.clock.Store(time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC).UnixNano())
	near = r.newSite(url)
	far = r.newSite(scratch(t))
	near.add("far", far, far.token("office", access.RoleDispatch, "*"))
	return near, far
}

func scratch(t *testing.T) string { return filepath.Join(t.TempDir(), "drover.db") }

func (r *ring) now() time.Time { return time.Unix(0, r.clock.Load()) }

// rounds lets an interval pass, and has every Drover do what is due, some times over.
func (r *ring) rounds(count int) {
	r.Helper()
	for range count {
		r.clock.Add(int64(interval))
		for _, s := range r.sites {
			s.work()
		}
	}
}

type unmeasured struct{ http.Handler }

func (unmeasured) Webhooks(next http.Handler) http.Handler { return next }

func (r *ring) newSite(url string) *site {
	s := &site{ring: r}
	s.open(url)
	s.url = s.newAddress()
	r.OK(s.db.MarkDue(r.Context(), due.Installation(1)))
	s.work()
	r.sites = append(r.sites, s)
	return s
}

func (s *site) newAddress() string {
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	s.Cleanup(server.Close)
	return server.URL
}

func (s *site) serve(w http.ResponseWriter, request *http.Request) {
	if front := s.front.Load(); front != nil {
		(*front)(w, request)
	} else {
		s.handler.ServeHTTP(w, request)
	}
}

// open starts the Drover on a store.
func (s *site) open(url string) {
	db, err := store.Open(s.Context(), url, s.now)
	s.OK(err)
	s.Cleanup(func() { s.OK(db.Close()) })
	s.db = db
	s.location = url
	s.cases = catalog.UseCases{
		Queries:  &query.Queries{Store: db, Dial: dialPatiently, Now: s.now},
		Commands: &commands.Commands{Store: db, Dial: dialPatiently, Now: s.now},
	}
	s.handler = handlers.New(handlers.Config{Tokens: db, UseCases: s.cases, Metrics: unmeasured{}, Log: slog.New(slog.DiscardHandler)})
}

// patient reads a remote without a deadline, which a busy machine could miss.
type patient struct{ query.RemoteReader }

func dialPatiently(remote query.Endpoint) query.RemoteReader {
	return patient{drover.ReadRemote(remote)}
}

func (p patient) Card(ctx context.Context, in query.CardQuery) (query.Card, error) {
	return p.RemoteReader.Card(context.WithoutCancel(ctx), in)
}

func (p patient) Rollup(ctx context.Context, in query.RollupQuery) (query.Rollup, error) {
	return p.RemoteReader.Rollup(context.WithoutCancel(ctx), in)
}

func (s *site) intercept(front http.HandlerFunc) { s.front.Store(&front) }

func (s *site) goDown() {
	s.intercept(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
}

func (s *site) comeBack() { s.front.Store(nil) }

func (s *site) token(name string, role access.Role, scope ...string) string {
	token, secret, err := access.NewToken(name, role, scope, s.now())
	s.OK(errors.Join(err, s.db.AddToken(s.Context(), token)))
	return secret
}

func (s *site) tryAdd(name, url, token string) error {
	_, err := s.cases.AddRemote(s.Context(), operator, commands.NewRemote{RemoteName: commands.RemoteName{Name: name}, URL: url, Token: token})
	return err
}

func (s *site) add(name string, remote *site, token string) {
	s.Helper()
	s.OK(s.tryAdd(name, remote.url, token))
	s.work()
}

// work does what is due, one pass at a time.
func (s *site) work() {
	s.Helper()
	dial := func(remote query.Endpoint) federation.Host { return drover.Dial(remote) }
	passes := map[due.Kind]due.Pass{
		due.KindInstallation: s.installationPass,
		due.KindCard:         s.cardPass,
		due.KindLinks:        (&reconcile.Links{Store: s.db, GitHub: s, Now: s.now}).Pass,
		due.KindFiling:       (&reconcile.Filings{Store: s.db, GitHub: s, Now: s.now}).Pass,
		due.KindRemote:       (&federation.Remotes{Store: s.db, Dial: dial, Interval: interval, Now: s.now}).Pass,
	}
	for range 200 {
		lease, found, err := s.db.TakeDue(s.Context(), s.now().Add(time.Minute), 4)
		s.OK(err)
		if !found {
			return
		}
		var again time.Time
		if pass := passes[lease.Kind]; pass != nil {
			again, err = pass(s.Context(), lease)
			s.OK(err)
		}
		s.OK(s.db.ReleaseDue(s.Context(), lease, again, 0))
	}
	s.Fatal("the passes do not come to rest")
}

func (s *site) installationPass(ctx context.Context, lease due.Lease) (time.Time, error) {
	return time.Time{}, s.db.SaveInstallation(ctx, lease, board.Installation{ID: 1, Standing: board.Active}, []board.Repo{
		{ID: 1, Installation: 1, Name: "acme/app", Standing: board.Active, CloneURL: "https://github.invalid/acme/app.git"},
		{ID: 2, Installation: 1, Name: "acme/secret", Standing: board.Active},
	})
}

// cardPass makes a card of a new issue, and notes the commands for it. The text of deliver is a lane to move to.
func (s *site) cardPass(ctx context.Context, lease due.Lease) (time.Time, error) {
	stored, err := s.db.LoadCard(ctx, lease.Key())
	if err != nil || len(stored.Requests) == 0 {
		return time.Time{}, err
	}
	decision := board.Decision{Card: stored.Card}
	for _, request := range stored.Requests {
		decision.Handled = append(decision.Handled, request.Key)
		event := board.Event{Type: board.EventCommand, At: s.now(), By: request.By, Detail: string(request.Verb)}
		switch {
		case request.Filed != nil:
			issue := s.issues[lease.Number-1]
			decision.Card = board.Card{Key: lease.Key(), Kind: board.Feature, Lane: board.Backlog, Title: issue.Title}
			event = board.Event{Type: board.EventCreated, At: s.now(), By: request.By}
		case request.Verb == board.VerbDeliver:
			decision.Card.Lane = board.Lane(request.Text)
			event = board.Event{Type: board.EventMoved, At: s.now(), Detail: request.Text}
		case request.Verb == board.VerbReject:
			event.Type = board.EventRefused
			decision.Answers = map[board.RequestKey]string{request.Key: "There is nothing to reject."}
		default:
			s.heard = append(s.heard, request)
		}
		decision.Events = append(decision.Events, event)
	}
	return time.Time{}, s.db.CommitCard(ctx, lease, decision)
}

func (s *site) Skew() time.Duration { return 0 }

func (s *site) OwnIssues(context.Context, board.Repo, time.Time) ([]forge.OwnIssue, error) {
	return nil, nil
}

func (s *site) Apply(_ context.Context, _ board.Repo, _ board.Key, write forge.Write) (forge.WriteResult, error) {
	if s.refusal != "" {
		return forge.WriteResult{}, &reconcile.Refusal{Message: s.refusal}
	}
	s.issues = append(s.issues, write.(forge.OpenIssue))
	return forge.WriteResult{Issue: forge.OpenedIssue{Number: len(s.issues)}}, nil
}

func (s *site) IssueState(context.Context, board.Repo, int) (reconcile.IssueState, error) {
	return reconcile.IssueState{State: board.BlockerOpen}, nil
}

func (s *site) titles() (titles []string) {
	for _, issue := range s.issues {
		titles = append(titles, issue.Title)
	}
	return titles
}

func (s *site) verbs() (verbs []board.Verb) {
	for _, request := range s.heard {
		verbs = append(verbs, request.Verb)
	}
	return verbs
}

// dispatch takes the title as its key.
func (s *site) dispatch(caller access.Caller, repo forge.RepoName, title string, after ...portfolio.Name) (commands.Dispatched, error) {
	work := commands.Work{Title: title, Keyed: commands.Keyed{Key: title}}
	return s.cases.Dispatch(s.Context(), caller, commands.Dispatch{Repo: repo, Work: work, After: after})
}

func (s *site) mustDispatch(repo forge.RepoName, title string, after ...portfolio.Name) commands.Dispatched {
	s.Helper()
	out, err := s.dispatch(operator, repo, title, after...)
	s.OK(err)
	s.work()
	return out
}

func (s *site) command(card portfolio.Name, verb board.Verb, text string) commands.Commanded {
	s.Helper()
	out, err := s.cases.Command(s.Context(), operator, commands.Command{Card: card, Verb: verb, Text: text})
	s.OK(err)
	return out
}

func (s *site) move(card portfolio.Name, lane board.Lane) {
	s.Helper()
	s.clock.Add(int64(time.Second))
	s.command(card, board.VerbDeliver, string(lane))
	s.work()
}

func (s *site) card(caller access.Caller, name portfolio.Name) (query.Card, error) {
	return s.cases.Card(s.Context(), caller, query.CardQuery{Card: name})
}

// events lists what a caller sees of some types, or of all.
func (s *site) events(caller access.Caller, in query.DiffQuery, types ...board.EventType) (events []string) {
	s.Helper()
	in.Limit = query.MaxPage
	diff, err := s.cases.Diff(s.Context(), caller, in)
	s.OK(err)
	for _, event := range diff.Events {
		if len(types) == 0 || slices.Contains(types, event.Type) {
			events = append(events, strings.TrimSpace(fmt.Sprint(event.Card, " ", event.Type, " ", event.Detail)))
		}
	}
	return events
}

func (s *site) all(types ...board.EventType) []string {
	s.Helper()
	return s.events(operator, query.DiffQuery{All: true}, types...)
}

func (s *site) edges() (edges []string) {
	s.Helper()
	plan, err := s.cases.Plan(s.Context(), operator, query.PlanQuery{})
	s.OK(err)
	for _, edge := range plan.Edges {
		edges = append(edges, fmt.Sprint(edge.From, " ", edge.To, " ", edge.State))
	}
	slices.Sort(edges)
	return edges
}

func (s *site) remote() query.RemoteState {
	s.Helper()
	list, err := s.cases.Remotes(s.Context(), operator, struct{}{})
	s.OK(err)
	return list.Remotes[0]
}

func caller(name string, role access.Role, scope ...string) access.Caller {
	return access.Token{Name: name, Role: role, Scope: scope}.Caller()
}
