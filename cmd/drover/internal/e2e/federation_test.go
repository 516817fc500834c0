package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/session"
	"github.com/drover/drover/infra/testenv"
)

func TestTwoDroversFederate(t *testing.T) {
	w := newWorld(t)
	far := newWorldOn(t, t.TempDir()+"/drover.db")
	far.serve()
	far.shelve(repo, "Far first", "a.txt")
	far.shelve(repo, "Far second", "b.txt")
	far.shelve(repo, "Far alone", "c.txt")
	farManager := far.manager()
	farManager.do("portfolio", "link", "acme/app#2", "acme/app#1")
	w.serve("--poll", "1s")
	m := w.manager()
	m.refused("does not take this token", "portfolio", "remote", "add", "ghes", far.url, "--remote-token", "drv_wrong")
	w.expectText("the remote", m.do("portfolio", "remote", "add", "GHES", far.url+"/", "--remote-token", far.apiToken), "up")
	farManager.do("portfolio", "remote", "add", "back", w.url, "--remote-token", w.apiToken)

	m.do("dispatch", repo, "Follow", "--ready", "--spec", issueText("a.txt"), "--idempotency-key", "follow", "--after", "ghes:acme/app#2,ghes:ACME/app#3")
	w.awaitEdge("acme/app@follow", "ghes:acme/app#3", portfolio.Blocking)
	w.expectText("the plan", m.do("portfolio", "plan"), "Far alone", "Critical path: ghes:acme/app#1 → ghes:acme/app#2 → acme/app@follow")
	w.expectText("the rollup", m.do("portfolio", "rollup"), "ghes:acme/app  3", "Far first")
	m.refused("still waits", "portfolio", "remote", "remove", "ghes")

	// The remote goes away, and what it would say once it is back changes.
	far.service.stop()
	check(errors.Join(far.maintainer.Close(repo, 1), far.maintainer.Close(repo, 2), far.maintainer.Close(repo, 3)))
	w.awaitEdge("acme/app@follow", "ghes:acme/app#2", portfolio.Unknown)
	w.awaitEdge("ghes:acme/app#2", "ghes:acme/app#1", portfolio.Unknown)
	w.expectText("the rollup", m.do("portfolio", "rollup"), "unknown", "The remote ghes does not answer")
	w.expectText("other work", m.do("dispatch", repo, "Meanwhile"), "Dispatched acme/app#1")

	far.startService()
	if card := w.awaitLane(2, board.Ready); card.Title != "Follow" {
		t.Errorf("the second issue is %q", card.Title)
	}
	check(far.db.RevokeToken(t.Context(), "reader"))
	w.until("the rollup tells of the refusal", func() bool {
		return strings.Contains(m.do("portfolio", "rollup"), "The remote ghes does not take this Drover's token")
	})
	m.do("portfolio", "remote", "remove", "ghes")

	asked := make(chan struct{}, 1)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case asked <- struct{}{}:
		default:
		}
		_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice a hang-up.
		<-r.Context().Done()
	}))
	defer silent.Close()
	defer w.service.kill()
	hanging := commands.NewRemote{RemoteName: commands.RemoteName{Name: "silent"}, URL: silent.URL, Token: "drv_x"}
	check(w.db.SaveRemote(t.Context(), commands.CheckedRemote{NewRemote: hanging}, "operator"))
	w.until("a remote that hangs is asked", func() bool { return len(asked) > 0 })
	w.expectText("work beside it", m.do("dispatch", repo, "Unhindered"), "Dispatched acme/app#3")
	w.expectText("the rollup", m.do("portfolio", "rollup"), "The remote silent has not answered yet")
}

func TestOneDroverDispatchesToAnotherWhoseMergeReleasesACard(t *testing.T) {
	testenv.Costly(t)
	w := newWorld(t)
	far := newWorldOn(t, t.TempDir()+"/drover.db")
	far.setPolicy(plainPolicy + noCI)
	far.serve()
	w.hub.AddCallbackURL(w.url + session.CallbackPath)
	flags := []string{"--poll", "1s", "--client-id", w.hub.App().ClientID, "--client-secret", w.hub.App().ClientSecret}
	w.serve(flags...)
	m := w.manager()
	m.do("portfolio", "remote", "add", "ghes", far.url, "--remote-token", far.newToken("office", access.RoleDispatch, "acme"))
	operator := w.visitor()
	operator.open(strings.TrimSpace(w.operate("console", "--public-url", w.url)), url.Values{}, http.StatusOK)

	// The remote is down at the dispatch, and the sender crashes while it waits.
	far.service.kill()
	w.until("the outage is known", func() bool { return strings.Contains(m.do("portfolio", "remote", "list"), "unknown") })
	dispatch := []string{"dispatch", "ghes:acme/app", "Add " + markup("scopes"), "--spec", issueText("a.txt"), "--idempotency-key", "scopes"}
	w.expectText("the dispatch", m.do(dispatch...), "Waiting for ghes, which does not answer")
	w.shelve(repo, "Use scopes", "b.txt")
	m.do("portfolio", "link", "acme/app#1", "ghes:acme/app@scopes")
	m.do("card", "acme/app#1", "ready")
	w.awaitNext(1, "work planned for another Drover that is out of reach")
	operator.open(w.url+"/portfolio", nil, http.StatusOK, "Not yet taken by ghes", "Add &lt;xmp&gt;scopes", `href="/cards/ghes:acme/app/@scopes"`)
	const waiting = "Waiting for ghes, which does not answer"
	planned := operator.open(w.url+"/cards/ghes:acme/app/@scopes", nil, http.StatusOK, waiting, "Use scopes")
	if strings.Contains(planned, `name="verb"`) {
		t.Error("the page of a dispatch offers a command")
	}
	w.expectText("the dispatch as a card", m.do("card", "ghes:acme/app@scopes"), waiting, "a.txt", "acme/app#1")
	w.expectText("its transcript", m.do("logs", "ghes:acme/app@scopes"), "== Planned. "+waiting)
	for _, transport := range m.transports() {
		w.expectText(transport.name, transport.ask(m, "get_card", `{"card": "ghes:acme/app@scopes"}`), waiting)
	}
	w.service.kill()
	w.startService(flags...)
	far.startService()
	w.awaitEdge("acme/app#1", "ghes:acme/app#1", portfolio.Blocking)
	w.expectText("the same dispatch", m.do(dispatch...), "Dispatched ghes:acme/app#1")

	for _, transport := range m.transports() {
		w.expectText(transport.name, transport.ask(m, "command", `{"card": "ghes:acme/app@scopes", "verb": "help"}`), "ghes:acme/app#1", "/drover retry")
	}

	// An approval is of what was read, and only the operator and tokens reach the remote.
	page := w.url + "/cards/ghes:acme/app/1"
	ready := url.Values{"verb": {"ready"}, "revision": {string(w.cardIn("ghes:acme/app", 1).Revision)}}
	m.refused("has changed since you read it", "card", "ghes:acme/app#1", "ready", "--revision", strings.Repeat("0", 32))
	person := w.signedInAs("maintainer")
	person.open(page, nil, http.StatusNotFound)
	person.open(page, ready, http.StatusForbidden)
	operator.open(w.url+"/board?repo=ghes:acme/app", nil, http.StatusOK, `href="/cards/ghes:acme/app/1"`)
	operator.open(page, nil, http.StatusOK, "Add &lt;xmp&gt;scopes", "Mark ready", ready.Get("revision"))
	operator.open(page, ready, http.StatusOK)

	far.run(far.recording())
	w.run(w.recording())
	merged := far.awaitLane(1, board.Done)
	w.expectText("who approved", string(merged.ApprovedBy), "operator via office[token]")
	w.awaitPull(1)
	w.until("the merge is in the diff", func() bool { return strings.Contains(m.do("portfolio", "diff", "ghes:acme/app"), "merged") })
	w.expectText("the transcript", m.do("logs", "ghes:acme/app@scopes"), "a.txt")

	far.service.kill()
	w.until("the card is an old one", func() bool { return !w.cardIn("ghes:acme/app", 1).Remote.Up })
	w.expectText("the card", m.do("card", "ghes:acme/app#1"), "does not answer. This is the card as it was at", "Done", "manager via office[token]")
	operator.open(page, nil, http.StatusOK, "This is the card as it was", fmt.Sprint(`/acme/app/pull/`, *merged.PR))
	if diff := m.do("portfolio", "diff", "ghes:acme/app"); strings.Count(diff, "merged") != 1 || strings.Count(diff, " new ") != 1 {
		t.Errorf("the diff does not tell of one card and one merge:\n%s", diff)
	}
}
