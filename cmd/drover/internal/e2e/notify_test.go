package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/notify"
)

// inbox is a destination. Once it has a secret, it takes only what the library of Standard Webhooks verifies.
type inbox struct {
	url      string
	verifier atomic.Pointer[standardwebhooks.Webhook]
	// refusal is the status of every answer, unless it is zero.
	refusal, refused atomic.Int32
	mu               sync.Mutex
	taken            []string
}

// hush is the secret in each inbox's URL.
const hush = "hush4hush"

func newInbox(t *testing.T) *inbox {
	box := &inbox{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		if verifier := box.verifier.Load(); verifier != nil {
			if err := verifier.Verify(body, r.Header); err != nil {
				t.Errorf("%s does not verify: %v", body, err)
			}
		}
		if status := box.refusal.Load(); status != 0 {
			http.Error(w, r.URL.Path, int(status))
			box.refused.Add(1)
			return
		}
		var chat struct{ Text string }
		check(json.Unmarshal(body, &chat))
		box.mu.Lock()
		defer box.mu.Unlock()
		box.taken = append(box.taken, cmp.Or(chat.Text, string(body)))
	}))
	t.Cleanup(server.Close)
	box.url = server.URL + "/services/" + hush
	return box
}

func (box *inbox) count(text string) int {
	box.mu.Lock()
	defer box.mu.Unlock()
	return strings.Count(strings.Join(box.taken, "\n"), text)
}

func (w *world) awaitMessage(box *inbox, text string) {
	w.Helper()
	w.until("a destination is told "+text, func() bool { return box.count(text) > 0 })
}

var signingSecret = regexp.MustCompile(`whsec_\S+`)

// notifying adds a signed destination from the command line.
func (m manager) notifying(name string, args ...string) *inbox {
	box := newInbox(m.T)
	add := start(m.T, append(m.env(), "DROVER_NOTIFY_URL="+box.url), append([]string{"notify", "add", name}, args...)...)
	if add.wait(m.T) != 0 {
		m.Fatal("drover notify add failed")
	}
	box.verifier.Store(must(standardwebhooks.NewWebhook(signingSecret.FindString(add.stdout.String()))))
	return box
}

func TestNotificationsFromTheCommandLineAndTheConsole(t *testing.T) {
	w := newWorld(t)
	b := newTab(t)
	w.serveWithSignIn()
	w.run(nil)
	m := w.manager()
	signed := m.notifying("ci", "--events", "default,merged")
	w.expectText("a test by the service", m.do("notify", "test", "ci"), "delivered")
	w.expectText("a test from the store", w.operate("notify", "test", "ci"), "delivered")

	chat := newInbox(t)
	b.do(chromedp.Navigate(strings.TrimSpace(w.operate("console", "--public-url", w.url))))
	b.follow("#operator")
	b.follow(`nav [href="/notifications"]`)
	b.follow("#new-destination")
	b.do(chromedp.SendKeys(chromedp.ID("name"), "team"), chromedp.SendKeys(chromedp.ID("url"), chat.url), chromedp.SendKeys(chromedp.ID("digest"), "25"))
	b.eval(`document.querySelector("#format").value = "slack"`)
	b.follow("#add")
	b.await("#destination", "a time of day")
	b.expect(fmt.Sprintf("document.documentElement.outerHTML.includes(%q)", hush), "false")
	b.audit("destination")
	b.eval(`document.querySelector("#digest").value = "8:30"`)
	b.do(chromedp.SendKeys(chromedp.ID("url"), chat.url))
	b.follow("#add")
	b.follow("#done")
	b.do(chromedp.Click(chromedp.CSS("#test-team button")))
	b.await("#destination-team", "Delivering", "Digest at 08:30 UTC", "Events: default")

	// The service is killed while a message is pending.
	signed.refusal.Store(http.StatusServiceUnavailable)
	number := must(w.maintainer.OpenIssue(repo, "Add <!channel> *now*", issueText("a.txt"), "ready"))
	w.awaitMessage(chat, fmt.Sprintf("*Yours to merge* · <%s|acme/app#1> Add &lt;!channel&gt; ∗now∗", w.awaitPull(number).GetHTMLURL()))
	w.until("a delivery fails", func() bool { return signed.refused.Load() > 0 })
	w.settle() // A kill before the chat's delivery is recorded would double it.
	w.service.kill()
	logged := w.service.stderr.String()
	signed.refusal.Store(0)
	w.serveWithSignIn()
	w.awaitMessage(signed, `"type":"needs_merge"`)
	w.land(number)
	w.awaitMessage(signed, `"type":"merged"`)
	if calls := signed.count("needs_merge") + chat.count("Yours to merge"); calls != 2 {
		t.Errorf("two destinations were called %d times in all", calls)
	}

	chat.refusal.Store(http.StatusGone)
	must(w.maintainer.OpenIssue(repo, "Vague", "", "ready"))
	b.follow(`nav [href="/"]`)
	b.await("#main", "Notifications have not reached team", "410 Gone")
	b.follow(`#main [href="/notifications"]`)
	b.audit("notifications")
	findings := w.examine(w.serviceEnv())
	w.expectFinding(findings, doctor.Problem, doctor.Notifications, "team", "410 Gone", "drover notify test team")
	list := m.do("notify", "list")
	w.expectText("the list", list, string(notify.Stopped), "410 Gone")
	metrics := w.visitor().open(w.url+"/metrics", nil, http.StatusOK)
	shown := fmt.Sprint(list, findings, metrics, logged, w.service.stderr.String(), b.eval("document.documentElement.outerHTML"))
	if strings.Contains(shown, hush) || strings.Contains(shown, "whsec_") {
		t.Errorf("a secret is shown in:\n%s", shown)
	}

	maintainer := w.signedInAs("maintainer")
	maintainer.open(w.url+"/notifications", nil, http.StatusForbidden)
	for _, action := range []string{"new", "test", "remove"} {
		maintainer.open(w.url+"/notifications/"+action, url.Values{"name": {"team"}, "url": {chat.url}}, http.StatusForbidden)
	}
	b.do(chromedp.Click(chromedp.CSS(`#destination-team [popovertarget]`)), chromedp.Click(chromedp.CSS(":popover-open .danger")))
	b.await("#toast", "Removed team.")
	m.do("notify", "remove", "ci")
	b.await("#main", "Nobody is told")
}
