package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/mattn/go-shellwords"

	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/infra/sim/hub"
)

// line is the way from the service to GitHub's API. Unlike the simulator's faults,
// it also disturbs the calls that are not made as the App.
type line struct {
	url  string
	down atomic.Bool
	// slow holds back the answer that has a new App's key, until it is closed.
	slow atomic.Pointer[chan struct{}]
	held atomic.Bool
}

func (w *world) newLine() *line {
	l := &line{}
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(w.hub.URL())))
	proxy.ModifyResponse = func(response *http.Response) error {
		if slow := l.slow.Load(); slow != nil && response.StatusCode == http.StatusCreated && strings.HasSuffix(response.Request.URL.Path, "/conversions") {
			l.held.Store(true)
			select {
			case <-*slow:
			case <-w.Context().Done():
			}
		}
		return nil
	}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if l.down.Load() {
			out.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		proxy.ServeHTTP(out, r)
	}))
	w.Cleanup(server.Close)
	l.url = server.URL + "/api/v3"
	return l
}

// another opens a second tab in the same browser.
func (b tab) another(address string) tab {
	ctx, stop := chromedp.NewContext(b.ctx)
	b.Cleanup(stop)
	other := tab{b.T, ctx}
	other.do(chromedp.Navigate(address))
	return other
}

// press clicks in a tab that may be in the background.
func (b tab) press(selector string, texts ...string) {
	b.Helper()
	b.eval("setTimeout(() => document.querySelector('" + selector + "').click())")
	b.await("body", texts...)
}

func (b tab) back(texts ...string) {
	b.Helper()
	b.eval("setTimeout(() => history.back())")
	b.await("body", texts...)
}

type firstHour struct {
	*world
	browser tab
	line    *line
	link    string
}

func TestFromNothingToAMergedPullRequestInABrowser(t *testing.T) {
	t.Parallel()
	h := firstHour{browser: newTab(t), world: newBareWorld(t, scratchStore(t))}
	h.addRepo("acme/lib", nil)
	h.addRepo("acme/site", nil)
	h.addRepo("globex/app", nil)
	h.line = h.newLine()
	h.link = h.serveBare("--poll", "500ms", "--github-api-url", h.line.url, "--github-graphql-url", h.hub.GraphQLURL())

	h.createUnderTheWrongOwner()
	h.startOverAfterATypo()
	h.installTheAppOfTheFirstTab()
	h.tickTheChecklistOff()
	h.serveASecondOrganisation()
	h.signInTwiceAtOnce()
	h.expectFinding(h.examine(h.bareEnv()), doctor.OK, doctor.Deliveries, "", "polls")
}

// createUnderTheWrongOwner also loads GitHub's answer again while the key is on its way.
func (h firstHour) createUnderTheWrongOwner() {
	b := h.browser
	b.do(chromedp.Navigate(h.link))
	b.expect(`getComputedStyle(document.querySelector("main")).borderRadius != "0px"`, "true") // The security policy lets the style in.
	b.follow("#review")
	review := b.eval("location.href")

	slow := make(chan struct{})
	h.line.slow.Store(&slow)
	impatient := h.visitor()
	impatient.open(h.link, nil, http.StatusOK)
	callback, _ := impatient.createAppAt(review, "Mine")
	b.eval("setTimeout(() => location.assign('" + callback + "'))")
	h.until("GitHub has spent the code", h.line.held.Load)
	b.do(chromedp.Navigate(callback))
	b.await("body", "Waiting for the App's key")
	close(slow)
	b.await("body", "It belongs to the personal account operator")
}

func (h firstHour) startOverAfterATypo() {
	b := h.browser
	b.follow("#start-over")
	b.await("body", "You have already created mine")
	b.do(chromedp.SendKeys(chromedp.ID("organization"), "acne"))
	b.audit("setup-choose")
	b.follow("#review")
	b.press("#create", "Not Found")
	b.back("The App will belong to acne")
	b.press("#change", "Create your GitHub App")
	b.expect(`document.querySelector("#organization").value`, "acne")
	b.eval(`document.querySelector("#organization").value = "https://github.com/Acme"`)
	b.press("#review", "The App will belong to acme")
}

func (h firstHour) installTheAppOfTheFirstTab() {
	b := h.browser
	second := b.another(b.eval("location.href"))
	b.press("#create", "Create GitHub App for acme")
	b.press("#create", "drover-acme is created")
	second.press("#create", "Create GitHub App for acme")
	second.eval(`document.querySelector("#name").value = "Double"`)
	second.press("#create", "double is created", "Your other Apps", "drover-acme", "mine")
	second.press("#installed", "not installed on acme yet")
	second.audit("setup-install")
	h.line.down.Store(true)
	second.do(chromedp.Reload())
	second.await("body", "GitHub is not answering", "double is created")
	h.line.down.Store(false)

	b.press("#install", "Install on acme")
	b.press("#install-acme", "Get started", "Operator")
	saved := must(h.vault().Load(h.Context()))
	if saved.Slug != "drover-acme" || saved.Provisional || len(saved.Spares) != 2 || slices.ContainsFunc(saved.Spares, func(c setup.Credentials) bool { return c.PrivateKey == "" }) {
		h.Errorf("the vault has %s, provisional: %v, with %d spares", saved.Slug, saved.Provisional, len(saved.Spares))
	}
	second.do(chromedp.Reload())
	second.await("body", "Get started")
	second.do(chromedp.Navigate(h.link))
	second.await("body", "Get started")
	check(chromedp.Cancel(second.ctx))
	h.visitor().open(h.link, nil, http.StatusGone, "Setup is finished", `href="/start"`)
}

func (h firstHour) tickTheChecklistOff() {
	b := h.browser
	b.await("#step-app.done", "3 repositories")
	b.await("#ticked", "1 of 4")
	b.audit("start")
	for _, name := range []string{repo, "acme/lib", "acme/site"} {
		h.until(name+" has the label ready", func() bool {
			return slices.ContainsFunc(h.hub.Calls(), func(c hub.Call) bool {
				return c.Path == "/repos/"+name+"/labels" && strings.Contains(c.Body, `"name":"ready"`)
			})
		})
	}
	b.expect(`document.querySelector("#new-issue").href`, h.hub.URL()+"/acme/app/issues/new?labels=ready")

	b.follow("#new-token")
	b.do(chromedp.SendKeys(chromedp.ID("name"), "laptop"))
	b.follow("#create")
	printed := b.eval(`document.querySelector("#line").textContent`)
	b.follow("#checklist")
	env, words, err := shellwords.ParseWithEnvs(strings.Replace(printed, "claude", "'"+h.coder(h.recording())+"'", 1))
	if err != nil || words[0] != "drover" {
		h.Fatalf("the runner's line is %q: %v", printed, err)
	}
	start(h.T, append(env, "DROVER_SHARE="+h.shared), words[1:]...)
	b.await("#step-coder:not(.done)", "has not answered a prompt yet")
	number := h.file("a.txt")
	b.await("#step-card.done", "Add a.txt")
	b.await("#ticked", "4 of 4")
	check(h.maintainer.Merge(repo, h.awaitPull(number).GetNumber(), "squash"))
	h.expectDoneOnce(number)
}

func (h firstHour) serveASecondOrganisation() {
	b := h.browser
	b.follow("#accounts")
	b.press("#make-public", "Advanced settings of Drover acme")
	b.press("#make-public", "This App is public")
	b.do(chromedp.Navigate(h.url + "/accounts"))
	b.press("#install", "Install on globex")
	b.press("#install-globex", "globex waits to be served")
	b.follow("#accounts")
	b.do(chromedp.SendKeys(chromedp.ID("name"), "acme/app"), chromedp.Click(chromedp.CSS("#add button")))
	b.await("#add .problem", "is a repository")
	b.eval(`document.querySelector("#name").value = " @Initech"`)
	b.do(chromedp.Click(chromedp.CSS("#add button")))
	b.await("#account-initech", "not installed")

	b.do(chromedp.Navigate(h.url))
	b.audit("needs-account")
	b.press("#dismiss-globex button", "Nothing needs you")
	b.do(chromedp.Navigate(h.url + "/accounts"))
	b.audit("accounts")
	b.press("#dismissed #open-serve-globex", "run code on your runners")
	b.press("#dismissed [popover] .primary", "Serving globex")
	b.do(chromedp.Navigate(h.url + "/repos"))
	b.await("#rows", "globex/app")
}

// signInTwiceAtOnce does so under the name that setup did not run under.
func (h firstHour) signInTwiceAtOnce() {
	b := h.browser
	local := strings.Replace(h.url, "127.0.0.1", "localhost", 1)
	b.do(chromedp.Navigate(local + "/board"))
	b.await("body", "other name: "+h.url)
	h.line.down.Store(true)
	b.press("#github", "Authorize as maintainer")
	b.press("#as-maintainer", "GitHub is not answering")
	h.line.down.Store(false)
	b.do(chromedp.Reload())
	b.await("body", "GitHub refused the sign-in") // The browser still has the attempt, but its code is spent.

	b.press("#github", "Authorize as maintainer")
	second := b.another(local + "/runners")
	second.press("#github", "Authorize as maintainer")
	b.press("#as-maintainer", "Sign out")
	b.expect("location.href", local+"/board")
	second.press("#as-maintainer", "Sign out")
	second.expect("location.href", local+"/runners")

	person := h.signedInAs("maintainer")
	h.line.down.Store(true)
	person.open(h.url+"/repos/acme/app/policy", nil, http.StatusFailedDependency, "GitHub is not answering")
	person.age()
	person.open(h.url, nil, http.StatusFailedDependency, "GitHub is not answering", "Drover itself is running")
	h.line.down.Store(false)
	person.open(h.url+"/start", nil, http.StatusOK, "<h1>Needs you")
}
