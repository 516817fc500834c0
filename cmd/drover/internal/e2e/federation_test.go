package e2e

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/portfolio"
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
	w.expectText("a wrong token", m.do("portfolio", "remote", "add", "ghes", far.url, "--remote-token", "drv_wrong"), "unknown or revoked")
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
	check(w.db.SaveRemote(t.Context(), commands.NewRemote{RemoteName: commands.RemoteName{Name: "silent"}, URL: silent.URL, Token: "drv_x"}, "operator"))
	w.until("a remote that hangs is asked", func() bool { return len(asked) > 0 })
	w.expectText("work beside it", m.do("dispatch", repo, "Unhindered"), "Dispatched acme/app#3")
	w.expectText("the rollup", m.do("portfolio", "rollup"), "The remote silent does not answer")
}
