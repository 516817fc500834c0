package e2e

import (
	"encoding/json"
	"errors"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/infra/sim/conformance"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/infra/vault"
	"github.com/drover/drover/store"
)

// newBareWorld is a world before setup: acme has a repository, and there is no App.
func newBareWorld(t *testing.T, location string) *world {
	w := &world{T: t, dir: t.TempDir(), shared: t.TempDir(), store: location}
	config := hub.Config{Dir: filepath.Join(w.dir, "github"), NoApp: true}
	conformance.WatchIfInstalled(t, &config)
	w.hub = must(hub.Start(config))
	t.Cleanup(func() { check(w.hub.Close()) })
	w.maintainer, w.triager = w.hub.As("maintainer"), w.hub.As("triager")
	w.addRepo(repo, hub.Files{policyPath: plainPolicy})

	w.startFront()
	w.db = must(store.Open(t.Context(), location, time.Now))
	t.Cleanup(func() { check(w.db.Close()) })
	w.apiToken = w.newToken("reader", access.RoleRead, "*")
	return w
}

func scratchStore(t *testing.T) string { return filepath.Join(t.TempDir(), "drover.db") }

func (w *world) bareEnv() []string {
	return []string{"DROVER_GITHUB_URL=" + w.hub.URL(), "DROVER_STORE=" + w.store, "DROVER_DIR=" + filepath.Join(w.dir, "service"), "DROVER_LISTEN=127.0.0.1:0"}
}

func (w *world) vault() vault.File {
	return vault.File(filepath.Join(w.dir, "service", "credentials.json"))
}

var setupLink = regexp.MustCompile(`\S+/setup\?key=\S+`)

// serveBare starts a service with no App's flags, and returns the link that it prints.
func (w *world) serveBare(args ...string) string {
	w.service = start(w.T, w.bareEnv(), append([]string{"serve"}, args...)...)
	address := w.service.address(w.T)
	w.backend.Store(must(url.Parse(address)))
	w.until("the service is healthy", func() bool { return w.get("/healthz", "", nil) == http.StatusOK })
	return strings.Replace(setupLink.FindString(w.service.stdout.String()), address, w.url, 1)
}

// address waits until a service listens.
func (p *process) address(t *testing.T) string {
	testenv.Eventually(t, "the service listens", func() bool { return p.hasExited() || servingAt.MatchString(p.stderr.String()) })
	if p.hasExited() {
		t.Fatal("the service has exited")
	}
	return servingAt.FindStringSubmatch(p.stderr.String())[1]
}

// publicURL leads to the service for a visitor, as through a tunnel. Nothing dials it.
const publicURL = "https://drover.invalid"

// visitor goes through pages without a browser.
type visitor struct {
	*world
	client *http.Client
}

func (w *world) visitor() visitor {
	v := visitor{world: w}
	v.client = &http.Client{Jar: must(cookiejar.New(nil)), Transport: v}
	return v
}

func (v visitor) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL = must(url.Parse(strings.Replace(request.URL.String(), publicURL, v.url, 1)))
	return http.DefaultTransport.RoundTrip(request)
}

// open posts a form, or with none gets a page, and checks what comes.
func (v visitor) open(address string, form url.Values, status int, texts ...string) string {
	v.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request := must(http.NewRequestWithContext(v.Context(), method, address, strings.NewReader(form.Encode())))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := v.client.Do(request)
	check(err)
	defer response.Body.Close()
	page := string(must(io.ReadAll(response.Body)))
	if response.StatusCode != status {
		v.Fatalf("%s answered %d, want %d:\n%s", address, response.StatusCode, status, page)
	}
	v.expectText(address, page, texts...)
	return page
}

var manifestForm = regexp.MustCompile(`(?s)action="([^"]+)".*name="manifest" value="([^"]+)"`)

type appManifest struct {
	Public      bool
	Permissions map[string]string `json:"default_permissions"`
	Events      []string          `json:"default_events"`
}

// createApp has GitHub create the App, and returns where GitHub sends the browser next.
func (v visitor) createApp(base string, choices url.Values) (callback string, manifest appManifest) {
	return v.createAppAt(base+"/setup/review?"+choices.Encode(), "Our Drover")
}

func (v visitor) createAppAt(review, name string) (callback string, manifest appManifest) {
	form := manifestForm.FindStringSubmatch(v.open(review, nil, http.StatusOK))
	action, text := html.UnescapeString(form[1]), html.UnescapeString(form[2])
	check(json.Unmarshal([]byte(text), &manifest))
	v.client = &http.Client{CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		callback = next.URL.String()
		return http.ErrUseLastResponse
	}}
	v.open(action, url.Values{"manifest": {text}, "name": {name}}, http.StatusFound)
	return callback, manifest
}

func (v visitor) install(account string, texts ...string) string {
	v.Helper()
	return v.open(v.hub.URL()+"/apps/our-drover/installations/new", url.Values{"account": {account}}, http.StatusOK, texts...)
}

func TestSetupNeedsItsLinkAndSurvivesRestarts(t *testing.T) {
	t.Parallel()
	testenv.Stores(t, func(t *testing.T, location string) {
		w := newBareWorld(t, location)
		link, operator, stranger := w.serveBare(), w.visitor(), w.visitor()
		stranger.open(w.url, nil, http.StatusOK, "waiting to be set up")
		stranger.open(w.url+"/webhook", url.Values{}, http.StatusServiceUnavailable)
		stranger.open(w.url+"/setup", nil, http.StatusForbidden)
		stranger.open(link+"A", nil, http.StatusForbidden)
		stranger.open(w.url+"/setup?key="+w.apiToken, nil, http.StatusForbidden)
		stranger.open(w.url+"/setup/review?organization=acme", nil, http.StatusForbidden)

		operator.open(link, nil, http.StatusOK, "Drover will poll")
		operator.open(w.url+"/setup/review?organization=%3Cb%3Eacme", nil, http.StatusBadRequest, "&lt;b&gt;acme", "is not an organisation")
		operator.open(w.url+"/setup/review?others=*", nil, http.StatusBadRequest, "name each account")
		callback, manifest := operator.createApp(w.url, url.Values{"organization": {" @Acme "}})
		if manifest.Public || manifest.Permissions["workflows"] != "" || manifest.Permissions["organization_projects"] != "write" || manifest.Events != nil {
			t.Errorf("the manifest of a private App that polls is %+v", manifest)
		}

		late, _ := operator.createAppAt(w.url+"/setup/review", "Too late")

		w.service.kill()
		w.serveBare()
		stranger.open(strings.Replace(callback, "state=", "state=x", 1), nil, http.StatusForbidden, "another setup")
		operator.open(strings.Replace(callback, "code=", "code=x", 1), nil, http.StatusBadRequest, "key is lost")
		operator.open(callback, nil, http.StatusOK, "Install on GitHub")
		operator.open(callback, nil, http.StatusOK, "Install on GitHub")
		operator.open(w.url+"/setup?installation_id=1", nil, http.StatusOK, "Install on GitHub")
		if file, dir := must(os.Stat(string(w.vault()))), must(os.Stat(filepath.Dir(string(w.vault())))); file.Mode() != 0o600 || dir.Mode().Perm() != 0o700 {
			t.Errorf("the credentials have mode %s in a folder of %s", file.Mode(), dir.Mode())
		}
		if saved := must(w.vault().Load(t.Context())); saved.ClientID == "" || saved.ClientSecret == "" || saved.WebhookSecret != "" {
			t.Error("the client's id and secret must be stored, and no webhook secret")
		}
		if err := w.vault().Save(t.Context(), setup.Credentials{}); !errors.Is(err, setup.ErrVaultChanged) {
			t.Errorf("saving again gave %v", err)
		}

		w.service.kill()
		link = w.serveBare()
		w.expectText("the notice", w.service.stdout.String(), "/apps/our-drover/installations/new")
		bystander := w.visitor()
		bystander.open(link, nil, http.StatusOK)
		stranger.open(w.url+"/setup?setup_action=install", nil, http.StatusForbidden, "needs its link")
		operator.install("acme", "Get started", `id="viewer">Operator`)
		operator.open(callback, nil, http.StatusOK, "Get started")
		operator.open(late, nil, http.StatusConflict, "has not fetched the key")
		bystander.open(link, nil, http.StatusGone, "Setup is finished")
		bystander.open(w.url+"/start", nil, http.StatusOK, "Sign in with GitHub")
		stranger.open(w.url+"/setup?setup_action=install", nil, http.StatusOK, "waits for the operator")
		operator.open(w.url+"/signout", url.Values{}, http.StatusOK)
		stranger.open(w.url+"/webhook", url.Values{}, http.StatusNotFound)

		w.service.stop()
		if printed := w.serveBare("--setup-secret", "a-secret-from-outside"); printed != "" {
			t.Errorf("setup opened again, at %s", printed)
		}
		operator.open(link, nil, http.StatusGone)
		operator.open(w.url+"/setup?key=a-secret-from-outside", nil, http.StatusGone)

		// Flags win over what is stored.
		w.expectFinding(w.examine(w.bareEnv(), "--accounts", "globex"), doctor.Warning, doctor.Installation, "acme", "not among the allowed")
	})
}

func TestSetupOfSeveralAccountsWithWebhooksAndARunner(t *testing.T) {
	t.Parallel()
	w := newBareWorld(t, scratchStore(t))
	w.hub.SignIn("maintainer")
	link := w.serveBare("--public-url", "Drover.invalid/", "--setup-secret", "a secret; from outside", "--share", w.shared, "--coder", w.coder(w.recording()))
	operator := w.visitor()
	operator.open(link, nil, http.StatusOK, "webhooks to <b>"+publicURL)
	callback, manifest := operator.createApp(publicURL, url.Values{"others": {"Acme, acme\r\n"}, "workflows": {"on"}})
	if !manifest.Public || manifest.Permissions["workflows"] != "write" || !slices.Contains(manifest.Events, "projects_v2_item") {
		t.Errorf("the manifest of a public App with webhooks is %+v", manifest)
	}
	w.hub.SetWebhookURL(w.url + "/webhook")
	operator.open(callback, nil, http.StatusOK, "<b>acme</b>, <b>maintainer</b>")
	operator.install("acme", "Get started")
	w.settle()
	operator.open(publicURL+"/start", nil, http.StatusOK, "not installed on maintainer yet")
	w.land(w.file("a.txt")) // The sweep is minutes away, so this takes webhooks.

	// Whoever uses this browser next is not the operator.
	operator.open(operator.leaveForGitHub(publicURL, "/"), url.Values{"login": {"maintainer"}}, http.StatusOK, "Sign out")
	operator.open(publicURL+"/signout", url.Values{}, http.StatusOK)
	operator.open(publicURL+"/setup", nil, http.StatusGone)
}

func TestAnotherProcessTakesUpTheCredentials(t *testing.T) {
	t.Parallel()
	w := newBareWorld(t, scratchStore(t))
	w.serveBare()
	bystander, operator := w.backend.Load(), w.visitor()
	operator.open(w.serveBare(), nil, http.StatusOK)
	callback, _ := operator.createApp(w.url, url.Values{"organization": {"acme"}})
	operator.open(callback, nil, http.StatusOK)
	w.service.stop()

	w.backend.Store(bystander)
	operator.install("acme", "Get started")
	w.until("the installation is found", func() bool { return len(must(w.db.Installations(w.Context()))) == 1 })
	operator.open(w.url, nil, http.StatusOK, "Drover has no work yet")
}
