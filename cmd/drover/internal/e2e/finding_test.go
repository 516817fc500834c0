package e2e

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/drover/drover/app/board"
)

// inView is whether an element lies wholly within the screen.
func inView(selector string) string {
	return fmt.Sprintf("(box => box.width > 0 && box.left >= 0 && box.right <= innerWidth && box.bottom <= innerHeight)"+
		"(document.querySelector(%q).getBoundingClientRect())", selector)
}

func TestFindingThingsInABrowser(t *testing.T) {
	const title = "Don't lose the user's draft (or `notes`) when a very long title, like this one, is pasted!"
	w := newWorld(t)
	w.addNeighbour()
	w.serve()
	review := must(w.maintainer.OpenIssue(repo, "Compare the licences", "Which suits us?", "task", "ready"))
	cancelled := must(w.maintainer.OpenIssue(repo, title, "Later.", "backlog"))
	w.awaitLane(cancelled, board.Backlog)
	w.say(cancelled, "/drover cancel")
	w.awaitLane(cancelled, board.Cancelled)
	w.run(w.recording())
	w.awaitLane(review, board.InReview)
	for i := range 7 {
		must(w.maintainer.OpenIssue(repo, fmt.Sprint("Make it faster, part ", i), "Depends on #99", "ready"))
	}
	w.settle()
	b := w.operatorsTab(w.url)

	b.do(chromedp.Navigate(w.url + "/"))
	b.await("#blocked", "Show all 7")
	b.await("#awaiting", "Compare the licences")
	b.audit("needs-many")
	b.follow("#blocked .rest a")
	b.expect(`[document.querySelectorAll("#blocked li").length, document.querySelector("#awaiting")]`, "7,")
	b.do(chromedp.SendKeys(chromedp.ID("text"), "FASTER #4"))
	b.until(`location.search == "?need=blocked&text=FASTER+%234" && document.querySelectorAll("#blocked li").length == 1`)
	b.follow("#clear")
	b.do(chromedp.SendKeys(chromedp.ID("account"), "globex"))
	b.await("#nothing", "Nothing matches")

	b.do(chromedp.Navigate(w.url + "/board"))
	for _, width := range []int64{1024, 1200, 1280, 1440} {
		b.wear(look{width, 720, "light"})
		screenshot(b.ctx, fmt.Sprint("board-", width))
		b.expect(inView("#lane-done"), "true")
	}
	b.wear(lightPhone)
	screenshot(b.ctx, "board-phone")
	b.expect(inView("#lane-ready .tile"), "true")
	b.do(chromedp.Click(chromedp.CSS(`#jumps [href="#lane-in_review"]`)))
	b.until(inView("#lane-in_review .tile"))

	for _, search := range []string{title, "#2", "ACME/app#2", w.hub.URL() + "/acme/app/issues/2"} {
		b.do(chromedp.Navigate(w.url + "/board?text=" + url.QueryEscape(search)))
		b.expect(`document.querySelectorAll(".tile").length`, "1")
		b.expect(inView("#lane-cancelled .tile"), "true")
	}
	b.do(chromedp.Navigate(w.url + "/board?text=li"))
	b.expect(inView("#lane-cancelled .tile"), "true")
	b.audit("found")
}
