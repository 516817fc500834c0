package setup_test

import (
	"cmp"
	"context"
	"errors"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/handlers/internal/browser"
	pages "github.com/drover/drover/handlers/internal/setup"
	"github.com/drover/drover/infra/github"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/vault"
	"github.com/drover/drover/store"
)

const signedIn = "the checklist"

// world is setup's pages over a real store and vault, and the simulated GitHub.
type world struct {
	*testing.T
	hub   *hub.Hub
	db    *store.Store
	vault vault.File
	url   string
	link  string

	flow    atomic.Pointer[setup.Flow]
	elapsed atomic.Int64
	// converted is called once GitHub has spent a code. Its error takes the place of GitHub's answer.
	converted func() error
	// silentApp is the slug of an App about which GitHub says nothing.
	silentApp string
	storeFull atomic.Bool
	// saveUnanswered has the vault fail after it has saved.
	saveUnanswered bool
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	dir := t.TempDir()
	w := &world{T: t, vault: vault.File(filepath.Join(dir, "service", "credentials.json")), converted: func() error { return nil }}
	w.hub = must(hub.Start(hub.Config{Dir: filepath.Join(dir, "github"), NoApp: true}))
	t.Cleanup(func() { check(w.hub.Close()) })
	w.db = must(store.Open(t.Context(), filepath.Join(dir, "drover.db"), w.now))
	t.Cleanup(func() { check(w.db.Close()) })

	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		mux := http.NewServeMux()
		(&pages.Pages{Flow: w.flow.Load(), Log: slog.New(slog.DiscardHandler)}).Register(mux)
		mux.HandleFunc(browser.StartPath, func(out http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(out, signedIn) })
		mux.ServeHTTP(out, r)
	}))
	t.Cleanup(server.Close)
	w.url = server.URL
	w.link = setup.Link(w.url, must(w.restart().Open(t.Context(), "")))
	return w
}

func (w *world) now() time.Time { return time.Now().Add(time.Duration(w.elapsed.Load())) }

func (w *world) pass(d time.Duration) { w.elapsed.Add(int64(d)) }

// restart has another process take the requests.
func (w *world) restart() *setup.Flow {
	urls := must(github.ResolveURLs(github.URLs{Web: w.hub.URL()}))
	flow := &setup.Flow{
		Vault: remoteVault{w.vault, w}, Store: fillingStore{w.db, w}, GitHub: line{github.Registrar{URLs: urls}, w}, Site: setup.Site(urls), Now: w.now,
	}
	w.flow.Store(flow)
	return flow
}

// line is the way to GitHub, on which things go wrong.
type line struct {
	setup.Host
	w *world
}

func (l line) Convert(ctx context.Context, code string) (setup.Credentials, error) {
	made, err := l.Host.Convert(ctx, code)
	if err != nil {
		return made, err
	}
	return made, l.w.converted()
}

func (l line) Installations(ctx context.Context, credentials setup.Credentials) ([]board.Installation, error) {
	if credentials.Slug == l.w.silentApp {
		return nil, errors.New("GitHub answered 503")
	}
	return l.Host.Installations(ctx, credentials)
}

// fillingStore is on a disk that can fill up.
type fillingStore struct {
	setup.Store
	w *world
}

func (s fillingStore) AnswerSubmission(ctx context.Context, hash access.Hash, sealed []byte) error {
	if s.w.storeFull.Load() {
		return errors.New("database or disk is full")
	}
	return s.Store.AnswerSubmission(ctx, hash, sealed)
}

// remoteVault is one whose answer can be lost.
type remoteVault struct {
	setup.Vault
	w *world
}

func (v remoteVault) Save(ctx context.Context, credentials setup.Credentials) error {
	err := v.Vault.Save(ctx, credentials)
	if v.w.saveUnanswered {
		return io.ErrUnexpectedEOF
	}
	return err
}

// jamVault puts a folder where the vault's lock belongs, which stops root too.
func (w *world) jamVault() error {
	w.mendVault()
	return os.MkdirAll(w.vaultLock(), 0o700)
}

func (w *world) mendVault() { check(os.RemoveAll(w.vaultLock())) }

func (w *world) vaultLock() string {
	return filepath.Join(filepath.Dir(string(w.vault)), ".credentials.lock")
}

// tab is a browser with cookies of its own.
type tab struct {
	*world
	client *http.Client
}

func (w *world) browser() tab { return tab{w, &http.Client{Jar: must(cookiejar.New(nil))}} }

func (w *world) operator() tab {
	b := w.browser()
	b.open(w.link, http.StatusOK)
	return b
}

func (b tab) open(address string, status int, texts ...string) string {
	b.Helper()
	response, err := b.client.Do(must(http.NewRequestWithContext(b.Context(), http.MethodGet, address, nil)))
	check(err)
	defer response.Body.Close()
	page := string(must(io.ReadAll(response.Body)))
	_, shown, _ := strings.Cut(page, "</style>")
	if response.StatusCode != status {
		b.Fatalf("%s answered %d, want %d:%s", address, response.StatusCode, status, cmp.Or(shown, page))
	}
	for _, text := range texts {
		if !strings.Contains(page, text) {
			b.Errorf("%s lacks %q:%s", address, text, cmp.Or(shown, page))
		}
	}
	return page
}

// postToGitHub returns where GitHub sends the browser next.
func (b tab) postToGitHub(address string, form url.Values) string {
	request := must(http.NewRequestWithContext(b.Context(), http.MethodPost, address, strings.NewReader(form.Encode())))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultTransport.RoundTrip(request)
	check(err)
	defer response.Body.Close()
	return must(response.Location()).String()
}

var manifestForm = regexp.MustCompile(`(?s)action="([^"]+)".*name="manifest" value="([^"]+)"`)

func (b tab) create(slug string) (callback string) {
	b.Helper()
	form := manifestForm.FindStringSubmatch(b.open(b.url+"/setup/review", http.StatusOK))
	return b.postToGitHub(html.UnescapeString(form[1]), url.Values{"manifest": {html.UnescapeString(form[2])}, "name": {slug}})
}

func (b tab) install(slug string) (callback string) {
	return b.postToGitHub(b.hub.URL()+"/apps/"+slug+"/installations/new", url.Values{"account": {"operator"}})
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
