package e2e

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/session"
	"github.com/drover/drover/infra/sim/hub"
)

// leaveForGitHub begins a sign-in, and gives the address of GitHub's page.
func (v visitor) leaveForGitHub(base, next string) string {
	request := must(http.NewRequestWithContext(v.Context(), http.MethodGet, base+"/signin/github?next="+url.QueryEscape(next), nil))
	response, err := v.client.Do(request)
	check(err)
	check(response.Body.Close())
	return response.Request.URL.String()
}

func (w *world) signedInAs(login string) visitor {
	v := w.visitor()
	v.open(v.leaveForGitHub(w.url, "//"+strings.TrimPrefix(w.hub.URL(), "http://")+"/../.."), url.Values{"login": {login}}, http.StatusOK, `id="viewer">`+login)
	return v
}

// age has the next request ask GitHub again what a visitor may see.
func (v visitor) age() {
	for _, cookie := range v.client.Jar.Cookies(must(url.Parse(v.url))) {
		if cookie.Name != "drover_session" {
			continue
		}
		stored := must(v.db.Session(v.Context(), access.HashOf(cookie.Value)))
		stored.CheckedAt = time.Now().Add(-session.Recheck)
		check(v.db.UpdateSession(v.Context(), stored))
	}
}

// notForReaders finds the other account, the count of its card that needs a person, and any button.
var notForReaders = regexp.MustCompile(`globex|secret|class="badge"|data-act`)

func TestWhoMaySeeAndDoWhatInTheConsole(t *testing.T) {
	onBothStores(t, func(w *world) {
		must(w.hub.AddRepo(hub.Repo{Name: "globex/secret", Files: hub.Files{"README.md": "\n"}}))
		check(w.hub.Grant("globex/secret", "maintainer", hub.Write))
		must(w.hub.Install("globex"))
		w.serveWithSignIn()
		must(w.maintainer.OpenIssue("globex/secret", "A secret plan", "Depends on #99", "ready"))
		number := w.file("a.txt", "backlog")
		w.settle()
		card, block := w.url+"/cards/acme/app/1", url.Values{"verb": {"block"}, "text": {"Not yet."}}

		stranger := w.visitor()
		stranger.open(card, nil, http.StatusOK, "Sign in with GitHub")
		stranger.open(card, block, http.StatusUnauthorized, "You are signed out", "Not yet.")
		stranger.open(stranger.leaveForGitHub(w.url, ""), url.Values{"login": {"outsider"}}, http.StatusForbidden, "access to no repository")
		stranger.open(stranger.leaveForGitHub(w.url, ""), url.Values{}, http.StatusForbidden, "not completed")
		stranger.open(w.visitor().leaveForGitHub(w.url, ""), url.Values{"login": {"maintainer"}}, http.StatusForbidden, "does not belong to a sign-in")

		reader := w.signedInAs("triager")
		for _, path := range []string{"/", "/board", "/board?view=list", "/portfolio", "/runners", "/repos", "/cards/acme/app/1"} {
			if trace := notForReaders.FindString(reader.open(w.url+path, nil, http.StatusOK)); trace != "" {
				w.Errorf("%s shows a reader %q", path, trace)
			}
		}
		for _, path := range []string{"/cards/globex/secret/1", "/cards/globex/secret/1/transcript", "/repos/globex/secret", "/repos/globex/secret/doctor", "/board?repo=globex/secret"} {
			reader.open(w.url+path, nil, http.StatusNotFound)
		}
		reader.open(card, block, http.StatusForbidden, "write access")
		reader.open(w.url+"/pause", url.Values{"repo": {repo}}, http.StatusForbidden, "write access")

		writer := w.signedInAs("maintainer")
		writer.open(w.url, nil, http.StatusOK, "A secret plan", `class="badge"`, "No runner is online")
		writer.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		writer.open(w.url+"/repos/acme/app/policy", nil, http.StatusSeeOther, w.hub.URL()+"/acme/app/edit/main/"+policyPath)
		writer.open(w.url+"/repos/globex/secret/policy", nil, http.StatusSeeOther, "/globex/secret/new/main?filename="+policyPath)
		writer.client.CheckRedirect = nil
		writer.open(w.url+"/pause", url.Values{}, http.StatusForbidden, "Only the operator")
		writer.open(w.url+"/runners/new", url.Values{"name": {"mine"}}, http.StatusForbidden, "Only the operator")
		writer.open(w.url+"/pause", url.Values{"repo": {repo}}, http.StatusOK, "acme/app is paused")
		writer.open(card, url.Values{"verb": {"block"}}, http.StatusConflict, "Say why")
		writer.open(card, url.Values{"verb": {"fix"}, "text": {strings.Repeat("x", 300<<10)}}, http.StatusBadRequest, "too long")
		writer.expectCrossSiteRefusal(card)
		if blocked := w.card(number).Blocked; blocked != nil {
			w.Errorf("a refused request has blocked the card: %v", blocked)
		}
		writer.open(card, block, http.StatusOK)
		w.awaitBlock(number, rule.BlockManual)

		check(w.hub.Grant(repo, "maintainer", hub.Read))
		writer.age()
		writer.open(card, block, http.StatusForbidden, "write access")
		w.hub.RevokeAuthorization("maintainer")
		writer.age()
		writer.open(card, nil, http.StatusOK, "Sign in with GitHub")

		w.signInAsOperator()
		reader.open(card, nil, http.StatusOK, "Sign in with GitHub")
	})
}

func TestAPersonIsToldOfAProblemThatOnlyTheOperatorMaySee(t *testing.T) {
	w := newWorld(t)
	w.serveWithSignIn()
	w.settle()
	w.hub.SetWebhookURL("")
	page := w.signedInAs("triager").open(w.url+"/repos/acme/app/doctor", nil, http.StatusOK, "Deliveries", "only the operator may see")
	if strings.Contains(page, "webhook URL") {
		w.Errorf("a reader is shown the details:\n%s", page)
	}
}

func (v visitor) expectCrossSiteRefusal(address string) {
	request := must(http.NewRequestWithContext(v.Context(), http.MethodPost, address+"?verb=block&text=forged", nil))
	request.Header.Set("Sec-Fetch-Site", "same-site")
	response, err := v.client.Do(request)
	check(err)
	check(response.Body.Close())
	if policy := response.Header.Get("Content-Security-Policy"); response.StatusCode != http.StatusForbidden || !strings.Contains(policy, "default-src 'none'") {
		v.Errorf("a request from another origin got %d, with the policy %q", response.StatusCode, policy)
	}
}

var consoleLink = regexp.MustCompile(session.LinkPath + `\S+`)

// signInAsOperator signs everyone else out on the way.
func (w *world) signInAsOperator() {
	printed := consoleLink.FindString(w.service.stdout.String())
	if isSingleBox := !strings.Contains(w.store, "://"); (printed != "") != isSingleBox {
		w.Errorf("the service on %s printed the link %q", w.store, printed)
	}
	operator, link := w.visitor(), strings.TrimSpace(w.operate("console", "--public-url", w.url, "--sign-out-all"))
	w.visitor().open(link, nil, http.StatusOK, "Sign in as the operator")
	// The first answer never reaches the operator's browser.
	form := url.Values{"once": {"the page's key"}}
	w.visitor().open(link, form, http.StatusOK, `id="viewer">Operator`)
	operator.open(link, form, http.StatusOK, `id="viewer">Operator`)
	w.visitor().open(link, url.Values{"once": {"another page's key"}}, http.StatusGone, "has been used")
	w.visitor().open(link, nil, http.StatusGone, "has been used")

	operator.open(w.url+"/pause", url.Values{}, http.StatusOK, "The service is paused")
	operator.open(w.url+"/runners/new", url.Values{"name": {"laptop"}, "scope": {"not/a/scope"}}, http.StatusOK, "neither an account", `value="laptop"`)
	operator.open(w.url+"/runners/new", url.Values{"name": {"laptop"}, "scope": {"@"}}, http.StatusOK, "names no account")
	own, _, err := access.NewLocalToken(time.Now())
	check(errors.Join(err, w.db.AddToken(w.Context(), own)))
	operator.open(w.url+"/runners", nil, http.StatusOK, "The service's own")
	operator.open(w.url+"/runners/revoke", url.Values{"name": {own.Name}}, http.StatusConflict, "would stop the service")
	operator.open(w.url+"/signout", url.Values{}, http.StatusOK, "Sign in")
	operator.open(w.url+"/runners", nil, http.StatusOK, "Sign in with GitHub")
}
