package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/conformance"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/store"
)

const (
	repo       = "acme/app"
	policyPath = ".github/drover.yml"
	// plainPolicy is a gate that any change passes, unless it leaves a file named broken.
	plainPolicy = "gate: test ! -e broken\n"
)

// world is a simulated GitHub with the App installed on acme, and the Drover
// processes of one test. All of its traffic is checked against GitHub's schemas.
type world struct {
	*testing.T
	hub                           *hub.Hub
	maintainer, triager, outsider *hub.Person
	dir, store                    string
	// shared is where the scripted coder and the test leave files for each other.
	shared string
	db     *store.Store

	// program is the drover that services and runners are started from, if that is not the usual one.
	program string
	// url outlives any one service process.
	url                   string
	backend               atomic.Pointer[url.URL]
	runnerToken, apiToken string
	service, runner       *process

	// skew is added to GitHub's clock, whose times are whole seconds.
	skew atomic.Int64
}

// onBothStores runs a test on SQLite and on PostgreSQL.
func onBothStores(t *testing.T, test func(w *world)) {
	t.Parallel()
	testenv.Stores(t, func(t *testing.T, url string) { test(newWorldOn(t, url)) })
}

// newWorld is for a story that asks nothing of the store beyond what its own suite
// and the other stories check on both.
func newWorld(t *testing.T) *world {
	t.Parallel()
	return newWorldOn(t, filepath.Join(t.TempDir(), "drover.db"))
}

func newWorldOn(t *testing.T, location string) *world {
	w := &world{T: t, dir: t.TempDir(), shared: t.TempDir(), store: location}
	config := hub.Config{Dir: filepath.Join(w.dir, "github"), Now: func() time.Time { return time.Now().Add(time.Duration(w.skew.Load())) }}
	conformance.WatchIfInstalled(t, &config)
	w.hub = must(hub.Start(config))
	t.Cleanup(func() { check(w.hub.Close()) })
	w.maintainer, w.triager, w.outsider = w.hub.As("maintainer"), w.hub.As("triager"), w.hub.As("outsider")
	w.addRepo(repo, hub.Files{policyPath: plainPolicy})
	must(w.hub.Install("acme"))

	w.startFront()
	w.hub.SetWebhookURL(w.url + "/webhook")

	w.db = must(store.Open(t.Context(), location, time.Now))
	t.Cleanup(func() { check(w.db.Close()) })
	w.runnerToken, w.apiToken = w.newToken("runner", access.RoleRunner, "*"), w.newToken("reader", access.RoleRead, "*")
	return w
}

// startFront serves w.url, and passes requests to whichever service is running.
func (w *world) startFront() {
	front := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			if backend := w.backend.Load(); backend != nil {
				r.SetURL(backend)
				r.Out.Host = r.In.Host
			}
			// Streamed, a body that the server closes at the first byte of the answer can cut that answer off.
			if r.Out.Body != nil {
				body, _ := io.ReadAll(r.Out.Body)
				r.Out.Body = io.NopCloser(bytes.NewReader(body))
			}
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	w.Cleanup(front.Close)
	w.url = front.URL
}

func (w *world) addRepo(name string, files hub.Files) {
	all := hub.Files{"README.md": "# App\n"}
	maps.Copy(all, files)
	must(w.hub.AddRepo(hub.Repo{Name: name, Public: true, Files: all}))
	check(w.hub.Grant(name, "maintainer", hub.Write))
	check(w.hub.Grant(name, "triager", hub.Triage))
}

func (w *world) newToken(name string, role access.Role, scope ...string) string {
	token, secret, err := access.NewToken(name, role, scope, time.Now())
	check(err)
	check(w.db.AddToken(w.Context(), token))
	return secret
}

// later moves GitHub's clock on, so that what comes next is not in the same second.
func (w *world) later() { w.skew.Add(int64(2 * time.Second)) }

// serviceEnv is the settings of a service with webhooks.
func (w *world) serviceEnv() []string {
	app := w.hub.App()
	return []string{
		"DROVER_APP_ID=" + strconv.FormatInt(app.ID, 10), "DROVER_PRIVATE_KEY=" + string(app.PrivateKey),
		"DROVER_WEBHOOK_SECRET=" + app.WebhookSecret, "DROVER_ACCOUNTS=Acme,globex", "DROVER_GITHUB_URL=" + w.hub.URL(),
		"DROVER_STORE=" + w.store, "DROVER_DIR=" + filepath.Join(w.dir, "service"), "DROVER_LISTEN=127.0.0.1:0",
	}
}

var servingAt = regexp.MustCompile(`msg=serving url=(\S+)`)

// serve starts a service, and returns once it has caught up with GitHub.
func (w *world) serve(args ...string) {
	w.startService(args...)
	w.settle()
}

func (w *world) startService(args ...string) {
	w.service = startProgram(w.T, cmp.Or(w.program, programFor(w.T)), w.serviceEnv(), append([]string{"serve"}, args...)...)
	w.until("the service listens", func() bool {
		if w.service.hasExited() {
			w.Fatal("the service has exited")
		}
		match := servingAt.FindStringSubmatch(w.service.stderr.String())
		if match != nil {
			w.backend.Store(must(url.Parse(match[1])))
		}
		return match != nil
	})
	// It answers once it has marked all that it must catch up on.
	w.until("the service answers", func() bool { return w.get("/api/v1/cards/none/none/1", w.apiToken, nil) == http.StatusNotFound })
}

// run starts a runner with the scripted coder.
func (w *world) run(script coder.Script, args ...string) { w.runner = w.runAs("box", script, args...) }

// runAs starts the runner of this name, in the folder that it had before.
func (w *world) runAs(name string, script coder.Script, args ...string) *process {
	return startProgram(w.T, cmp.Or(w.program, programFor(w.T)), []string{"DROVER_TOKEN=" + w.runnerToken, "DROVER_SHARE=" + w.shared}, append([]string{
		"runner", "--server", w.url, "--name", name, "--dir", filepath.Join(w.dir, name), "--coder", w.coder(script),
	}, args...)...)
}

// coder is the command line of the scripted coder.
func (w *world) coder(script coder.Script) string {
	file := must(os.CreateTemp(w.shared, "script-*.json"))
	check(json.NewEncoder(file).Encode(script))
	check(file.Close())
	return fmt.Sprintf("%q demo coder %q", drover(), file.Name())
}

// up starts a service and a runner.
func (w *world) up(script coder.Script, runnerArgs ...string) {
	w.serve()
	w.run(script, runnerArgs...)
}

func (w *world) until(what string, holds func() bool) {
	w.Helper()
	testenv.Eventually(w, what, holds)
}

// settle waits until every webhook has arrived and every pass that it caused has ended.
func (w *world) settle() {
	w.Helper()
	w.until("the service is idle", func() bool {
		check(w.hub.AwaitDeliveries(w.Context()))
		delivered := len(w.hub.Deliveries())
		idle := must(w.db.Idle(w.Context()))
		check(w.hub.AwaitDeliveries(w.Context()))
		return idle && delivered == len(w.hub.Deliveries())
	})
}

// get decodes a 200 into out, if there is one, and returns the status.
func (w *world) get(path, token string, out any) int {
	request := must(http.NewRequestWithContext(w.Context(), http.MethodGet, w.url+path, nil))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	check(err)
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK && out != nil {
		check(json.NewDecoder(response.Body).Decode(out))
	}
	return response.StatusCode
}
