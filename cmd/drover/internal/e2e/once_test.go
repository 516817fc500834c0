package e2e

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/session"
)

// badNetwork lies between a browser and the service. While it is losing, a form
// is carried out, and the connection breaks before any of the answer is sent.
type badNetwork struct {
	url    string
	losing atomic.Bool
}

func (w *world) badNetwork() *badNetwork {
	network := &badNetwork{}
	service := httputil.NewSingleHostReverseProxy(must(url.Parse(w.url)))
	server := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && network.losing.Load() {
			service.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		service.ServeHTTP(answer, r)
	}))
	w.Cleanup(server.Close)
	network.url = server.URL
	return network
}

// operatorsTab is signed in to the console at base.
func (w *world) operatorsTab(base string) tab {
	b := newTab(w.T)
	b.wear(lightDesk)
	b.do(chromedp.Navigate(must((&session.Sessions{Store: w.db, Now: time.Now}).NewLink(w.Context(), base))))
	b.follow("#operator")
	return b
}

// clicker tries the ways in which one wish could become two actions.
type clicker struct {
	*world
	b       tab
	network *badNetwork
}

func (c clicker) open(path string) { c.b.do(chromedp.Navigate(c.network.url + path)) }

func TestEveryActionHappensOnce(t *testing.T) {
	w := newWorld(t)
	w.serve()
	network := w.badNetwork()
	c := clicker{w, w.operatorsTab(network.url), network}
	for _, name := range []string{"a.txt", "b.txt", "c.txt"} {
		number := w.file(name)
		w.awaitLane(number, board.Ready)
		w.say(number, "/drover block Not yet.")
		w.await(number, "it is blocked", func(card query.Card) bool { return card.Blocked != nil })
		w.settle()
	}

	c.retryOneRow()
	c.pauseOnce()
	c.resendAFix()
	c.pressWhatNoLongerFits()
	c.keepOvertakenText()
	c.goBackAndForward("scripted")
	c.createATokenWithoutScript()
}

func (c clicker) retryOneRow() {
	c.open("/")
	retry := c.b.pointAt(`#blocked [action$="/3"] button`)
	retry.click(1)
	retry.awaitOver(`[action$="/2"] button:not([aria-disabled])`)
	retry.expectIgnored(2)

	// Someone else deals with that row. The page's clock is slowed, so that the click surely comes just after.
	c.b.eval(`(wait => window.setTimeout = (run, ms) => wait(run, ms < 1000 ? 100 * ms : ms))(setTimeout)`)
	c.say(2, "/drover cancel")
	retry.awaitOver(`[action$="/1"] button`)
	retry.expectIgnored(1)
	if c.card(1).Blocked == nil || c.card(3).Blocked != nil {
		c.Errorf("the first card has the block %v, and the third %v", c.card(1).Blocked, c.card(3).Blocked)
	}
}

func (c clicker) pauseOnce() {
	c.open("/runners")
	toggle := c.b.pointAt("#switch")
	toggle.click(1)
	toggle.awaitOver(`[action="/resume"] button:not([aria-disabled])`)
	toggle.expectIgnored(2)

	// The same wishes again are new actions, and the keyboard stays on the button.
	for _, next := range []string{"/pause", "/resume", "/pause"} {
		c.b.do(chromedp.KeyEvent("\r"))
		toggle.awaitOver(`[action="` + next + `"] button:not([aria-disabled])`)
	}
}

func (c clicker) resendAFix() {
	c.run(c.recording())
	pull := c.awaitPull(3)
	jobs := count(c.card(3), board.EventQueued)
	c.open("/cards/acme/app/3")
	c.network.losing.Store(true)
	c.b.do(chromedp.Click(chromedp.CSS(`[id^="open-fix"]`)), chromedp.KeyEvent("Add `d.txt` too."))
	c.b.pointAt(":popover-open .primary").click(1)
	c.b.await(":popover-open .problem", "did not answer")
	c.awaitNewHead(pull)
	c.network.losing.Store(false)

	c.b.pointAt(":popover-open .primary").click(1)
	c.b.await("#toast", "acme/app#3")
	c.expectJobs(3, jobs+1)
	if said := c.botComments(3, "Add `d.txt` too."); len(said) != 1 {
		c.Errorf("the request is on GitHub %d times: %q", len(said), said)
	}
}

// pressWhatNoLongerFits sends Reject, as a page that is out of date would.
func (c clicker) pressWhatNoLongerFits() {
	c.b.eval(`(form => { form.verb.value = "reject"; form.text.value = "No."; form.requestSubmit() })(document.querySelector('form[id^="block"]'))`)
	c.b.await("#toast", "to reject")
	c.b.expect(`document.querySelector("#toast").textContent.split(". ")[1]`, "For a change to a pull request, press “Request a fix”.")
}

func (c clicker) keepOvertakenText() {
	c.open("/cards/acme/app/3")
	c.b.do(chromedp.Click(chromedp.CSS(`[id^="open-fix"]`)), chromedp.KeyEvent("Half "))
	c.say(3, "/drover block Wait.")
	c.b.await("#status", "Wait.")
	c.b.do(chromedp.KeyEvent("a "))
	c.say(3, "/drover cancel")
	c.b.await("#unsent", "Your text is kept")
	c.b.do(chromedp.KeyEvent("thought."))
	c.open("/board")
	c.b.expect(`document.querySelector("#unsent").childElementCount`, "0")
	c.open("/cards/acme/app/3")
	c.b.expect(`document.querySelector("#unsent").childElementCount`, "1")
	c.b.pointAt("#unsent .primary").click(1)
	c.b.await("#unsent .problem", "is closed")
	c.b.expect(`document.querySelector("#unsent textarea").value`, "Half a thought.")
	c.b.audit("unsent")
	c.b.pointAt("#unsent .discard").click(1)
	c.open("/cards/acme/app/3")
	c.b.expect(`document.querySelector("#unsent").childElementCount`, "0")
}

// goBackAndForward passes over a form that was refused, and over the page with the secret.
func (c clicker) goBackAndForward(name string) {
	create := func(name string) {
		c.b.eval(`document.querySelector("#name").value = "` + name + `"`)
		c.b.until("document.getAnimations().length === 0")
		c.b.follow("#create")
	}
	c.open("/runners/new")
	create("no spaces")
	create(name)
	secret := c.b.eval(`document.querySelector("#line").textContent`)
	// chromedp's own Back and Forward wait for ever for a page that the browser has kept.
	c.b.eval("history.back()")
	c.b.await("main", "Token name")
	c.b.eval("history.forward()")
	c.b.await("main", secret)
	c.b.do(chromedp.Reload())
	c.b.await("main", secret)
}

var tokenSecret = regexp.MustCompile(`drv_\w+`)

func (c clicker) createATokenWithoutScript() {
	c.b.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
		return err
	}))
	create := func(name string) pointer {
		c.open("/runners/new")
		c.b.do(chromedp.SendKeys(chromedp.ID("name"), name))
		c.b.expect(`getComputedStyle(document.querySelector("#create")).animationName`, "hold")
		c.b.until("document.getAnimations().length === 0")
		return c.b.pointAt("#create")
	}
	expectSecretOf := func(name string) {
		c.Helper()
		c.b.until(`document.querySelector("#line")`)
		line := c.b.eval(`document.querySelector("#line").textContent`)
		if token, err := c.db.Token(c.Context(), access.HashOf(tokenSecret.FindString(line))); err != nil || token.Name != name {
			c.Errorf("the page of %s shows the secret of %q, %v", name, token.Name, err)
		}
	}

	c.goBackAndForward("plain")

	button := create("twice")
	button.click(1)
	button.click(2)
	expectSecretOf("twice")

	loseAnswer := func(name string) {
		button := create(name)
		c.network.losing.Store(true)
		button.click(1)
		c.b.until(`location.protocol == "chrome-error:"`)
		c.network.losing.Store(false)
	}
	loseAnswer("reloaded")
	c.b.do(chromedp.Reload())
	expectSecretOf("reloaded")

	// Back fetches the form anew, since no page is cached.
	loseAnswer("retyped")
	create("retyped").click(1)
	expectSecretOf("retyped")

	// Once the answer has come, the same form is a new one.
	create("retyped").click(1)
	c.b.until(`document.querySelector(".callout").textContent.includes("exists")`)

	var names []string
	for _, token := range must(c.db.Tokens(c.Context())) {
		names = append(names, token.Name)
	}
	if want := []string{"plain", "reader", "reloaded", "retyped", "runner", "scripted", "twice"}; !slices.Equal(slices.Sorted(slices.Values(names)), want) {
		c.Errorf("the tokens are %q, want %q", names, want)
	}
}
