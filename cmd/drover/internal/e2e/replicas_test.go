package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/store"
)

// fleet is a world with replicas behind a load balancer, and several repositories.
type fleet struct {
	*world
	replicas []*process
	repos    []string
	// builds is each repository's cap, which together are fewer than the runners.
	builds int
	// cards holds each repository's issues.
	cards  map[string][]int
	seen   map[board.Key]board.Card
	merged map[board.Key]bool
}

// DROVER_TEST_CARDS=200 gives the full size, with 20 runners.
func TestReplicasOutliveAKillAndADatabaseCrash(t *testing.T) {
	t.Parallel()
	cards := must(strconv.Atoi(cmp.Or(os.Getenv("DROVER_TEST_CARDS"), "16")))
	runners := min(max(cards/10, 6), 20)
	postgres := testenv.OwnPostgres(t)
	f := &fleet{
		world: newWorldOn(t, postgres.URL()), repos: []string{repo, "acme/lib", "globex/app", "globex/lib"},
		cards: map[string][]int{}, seen: map[board.Key]board.Card{}, merged: map[board.Key]bool{},
	}
	f.builds = (runners - 1) / len(f.repos)
	f.hub.SetRateLimits(hub.RateLimits{})
	f.addRepos()
	f.startReplicas(3)
	for n := range runners {
		f.runAs(fmt.Sprint("box-", n), nil, "--sandbox", "off")
	}
	for n := range cards {
		name, file := f.repos[n%len(f.repos)], fmt.Sprintf("note-%d.md", n)
		f.cards[name] = append(f.cards[name], must(f.maintainer.OpenIssue(name, "Add "+file, issueText(file), "ready")))
	}

	f.workUntil(cards / 5)
	f.replicas[0].kill()
	f.workUntil(cards / 2)
	postgres.Crash()
	for _, replica := range f.replicas[1:] {
		replica.awaitLog(t, "lost the connection to the store")
	}
	postgres.Start()
	f.workUntil(cards)

	for _, replica := range f.replicas[1:] {
		replica.awaitLog(t, "the store answers again")
	}
	f.settle()
	for _, name := range f.repos {
		f.expectOnePullEach(name)
	}
}

func (p *process) awaitLog(t *testing.T, text string) {
	t.Helper()
	testenv.Eventually(t, "the log says "+text, func() bool { return strings.Contains(p.stderr.String(), text) })
}

func (f *fleet) addRepos() {
	rules := plainPolicy + fmt.Sprintf("preflight: false\nci: false\nproject: false\nlimits: {builds: %d, in_review: 20, daily_runs: 0}\n", f.builds)
	f.setPolicy(rules)
	for _, name := range f.repos[1:] {
		f.addRepo(name, hub.Files{policyPath: rules})
	}
	must(f.hub.Install("globex"))
}

// startReplicas starts them together. The balancer is slow to notice a dead one,
// and sends it three requests more.
func (f *fleet) startReplicas(count int) {
	for range count {
		// Deliveries that meet the dead replica or the crash are lost, and found by the sweep.
		f.replicas = append(f.replicas, start(f.T, f.serviceEnv(), "serve", "--lease=30s", "--poll=10s"))
	}
	var addresses []*url.URL
	for _, replica := range f.replicas {
		addresses = append(addresses, must(url.Parse(replica.address(f.T))))
	}
	var turn, missed atomic.Int64
	balancer := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			n := int(turn.Add(1)) % count
			for f.replicas[n].hasExited() && missed.Add(1) > 3 && slices.ContainsFunc(f.replicas, func(p *process) bool { return !p.hasExited() }) {
				n = int(turn.Add(1)) % count
			}
			r.SetURL(addresses[n])
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	f.Cleanup(balancer.Close)
	f.backend.Store(must(url.Parse(balancer.URL)))
	f.until("every repository is known", func() bool { return len(must(f.db.Repos(f.Context()))) == len(f.repos) })
}

// workUntil merges pull requests until this many cards are done. Its patience
// is for the next card, not for all of them.
func (f *fleet) workUntil(goal int) {
	for done := 0; done < goal; {
		before := done
		f.until(fmt.Sprintf("more than %d cards are done", before), func() bool {
			done = f.review()
			return done > before
		})
	}
}

// review merges what is in review, checks the caps, and counts the cards that are done.
func (f *fleet) review() (done int) {
	for _, name := range f.repos {
		known, err := f.db.FindRepo(f.Context(), forge.RepoName(name))
		if err != nil {
			return 0 // This connection, too, was to the server that crashed.
		}
		if load, _ := f.db.Load(f.Context(), known.ID); len(load.Builds) > f.builds {
			f.Errorf("%s runs %d builds at once, over its cap of %d", name, len(load.Builds), f.builds)
		}
		for _, number := range f.cards[name] {
			switch card := f.look(board.Key{Repo: known.ID, Number: number}); {
			case card.Lane == board.Done:
				done++
			case card.Lane == board.InReview && !f.merged[card.Key]:
				f.merged[card.Key] = f.maintainer.Merge(name, card.Pull, "squash") == nil
			}
		}
	}
	return done
}

// look reads a card, unless it is known to be done.
func (f *fleet) look(key board.Key) board.Card {
	if f.seen[key].Lane != board.Done {
		if _, card, _ := f.db.Peek(f.Context(), key); card != nil {
			f.seen[key] = *card
		}
	}
	return f.seen[key]
}

func (f *fleet) expectOnePullEach(name string) {
	pulls := map[string]int{}
	for _, pull := range must(f.maintainer.Pulls(name)) {
		if pulls[pull.GetHead().GetRef()]++; pull.MergedAt == nil {
			f.Errorf("%s#%d is not merged", name, pull.GetNumber())
		}
	}
	for _, number := range f.cards[name] {
		if count := pulls[board.Key{Number: number}.Branch()]; count != 1 {
			f.Errorf("%s#%d has %d pull requests", name, number, count)
		}
		if comments := must(f.maintainer.Comments(name, number)); len(comments) != 1 {
			f.Errorf("%s#%d has %d comments, want its status alone: %v", name, number, len(comments), comments)
		}
	}
}

func TestACardSurvivesBackupAndMigration(t *testing.T) {
	w, postgres := newWorld(t), testenv.Postgres(t)
	w.up(w.held())
	number := w.file("notes.md")
	w.awaitPrompt("notes.md")
	operate := func(code int, text string, args ...string) {
		t.Helper()
		p := start(t, w.serviceEnv(), args...)
		if got := p.wait(t); got != code {
			t.Fatalf("drover %s exited with %d, want %d", args[0], got, code)
		}
		w.expectText("drover "+args[0], p.stdout.String()+p.stderr.String(), text)
	}

	backup := filepath.Join(t.TempDir(), "copy.db")
	operate(0, "Copied", "backup", backup)
	operate(2, "overwrites nothing", "backup", backup)
	operate(2, "stop 'drover serve' first", "migrate", "--to", postgres)
	w.service.kill()
	operate(2, "needs a URL", "migrate")
	operate(0, "Moved", "migrate", "--store", backup, "--to", postgres)
	operate(2, "in use already", "migrate", "--store", backup, "--to", postgres)

	check(w.db.Close())
	w.store, w.db = postgres, must(store.Open(t.Context(), postgres, time.Now))
	t.Cleanup(func() { check(w.db.Close()) })
	operate(2, "pg_dump", "backup", backup)
	w.startService()
	w.release()
	w.land(number)
	if prompts := strings.Count(w.prompts(), "The project needs notes.md"); prompts != 1 {
		t.Errorf("the coder was asked %d times; the runner's attempt should have carried on", prompts)
	}
}
