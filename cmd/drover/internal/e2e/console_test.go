package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/session"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
)

// serveWithSignIn starts a service that people can sign in to with GitHub.
func (w *world) serveWithSignIn() {
	w.hub.AddCallbackURL(w.url + session.CallbackPath)
	w.serve("--client-id", w.hub.App().ClientID, "--client-secret", w.hub.App().ClientSecret)
}

// markup is also a name that git takes for a branch.
func markup(word string) string { return "<xmp>" + word + "</xmp>" }

func TestConsoleInABrowser(t *testing.T) {
	w := newWorld(t)
	b := newTab(t)
	b.wear(look{1440, 420, "light"})
	w.setPolicy("gate: echo '" + markup("log") + "'\n")
	w.serveWithSignIn()

	b.do(chromedp.Navigate(w.url + "/board?text=add"))
	b.follow("#github")
	b.follow("#as-maintainer")
	b.expect("location.search", "?text=add")
	b.await("#nothing", "No card matches")
	b.eval("window.loadedOnce = true")

	for i := range 4 {
		must(w.maintainer.OpenIssue(repo, fmt.Sprint("Add more, part ", i), "Later.", "backlog"))
	}
	w.settle()
	number := must(w.maintainer.OpenIssue(repo, "Add "+markup("title"), markup("spec")+" "+issueText("a.txt"), "ready"))
	b.await("#lane-ready", markup("title"))
	b.eval(`(document.querySelector("#lane-ready a").focus(), document.querySelector("#lane-backlog ul").scrollTop = 30)`)

	w.run(coder.Script{{Match: "a.txt", Steps: []coder.Step{
		{Plan: []string{markup("plan")}, Write: &coder.File{Path: "README.md", Content: markup("diff") + "\n"}, Run: "echo '" + markup("tool") + "'"},
		{Say: "I **begin** with " + markup("message") + " and go on from there.\n\n", WaitFor: filepath.Join(w.shared, "go")},
		{Say: "Now I finish.\n\n"}, {Improvise: true, Cost: 0.25},
	}}})
	b.await("#lane-in_progress", markup("title"))
	b.expect(`[window.loadedOnce, document.activeElement.textContent, document.querySelector("#lane-backlog ul").scrollTop]`, "true,Add "+markup("title")+",30")

	b.wear(lightDesk)
	b.follow("#lane-in_progress a")
	b.await("#spec", markup("spec"))
	b.await("#transcript", "Live", markup("plan"), markup("tool"), "I begin with "+markup("message"), "-# App", "+"+markup("diff"))
	b.do(chromedp.Click(chromedp.CSS(`[id^="open-block"]`)), chromedp.KeyEvent("Half a "))
	w.release()
	b.await("#transcript", "Now I finish.", markup("log"))
	b.await("#attempts", "Gate passed", "$0.25", markup("log"))
	b.await("#ledger", "Reported done")
	b.await("#status", "In review")
	b.expect(`document.querySelectorAll("xmp").length`, "0")

	b.do(chromedp.KeyEvent("thought."))
	b.audit("command")
	b.do(chromedp.Click(chromedp.CSS(":popover-open .primary")))
	b.await("#status", "Blocked by maintainer: Half a thought.")

	b.follow(`nav [href="/"]`)
	b.await("#blocked", markup("title"), "Half a thought.")
	b.do(chromedp.Focus(chromedp.CSS("#blocked button")), chromedp.KeyEvent("\r"))
	b.await("#awaiting", markup("title"), "Open pull request")
	w.land(number)
	b.await("#main", "Nothing needs you")
	b.audit("empty")

	w.setPolicy("base: " + markup("branch") + "\n")
	b.do(chromedp.Navigate(w.url + "/repos/" + repo))
	b.await("#given", markup("branch"), policyPath+":1")
	must(w.maintainer.Push(repo, "main", "Slip", hub.Files{policyPath: "atuo: true\n"}))
	b.follow(`nav [href="/"]`)
	b.await("#setup", "The policy of acme/app is invalid", "atuo", "Edit policy")

	w.service.stop()
	b.await("#offline", "does not answer")
}

func TestTheDemosConsoleHasSomethingInEveryView(t *testing.T) {
	t.Parallel()
	b := newTab(t)
	demo := start(t, nil, "demo", "--keep", "--json")
	testenv.Eventually(t, "the story is over", func() bool { return strings.Contains(demo.stdout.String(), "stays up") })
	var handout struct{ Service, Console string }
	check(json.NewDecoder(strings.NewReader(demo.stdout.String())).Decode(&handout))
	open := func(path string) { b.do(chromedp.Navigate(handout.Service + path)) }

	open("/")
	b.audit("signin")
	b.do(chromedp.Navigate(handout.Console))
	b.follow("#operator")
	b.await("#blocked", "Make it faster", "Add a licence", "Retry")
	b.await("#awaiting", "Print the version", "Compare MIT", "Read it")
	b.audit("needs")
	b.follow(`#awaiting .button[href^="/cards/"]`)
	b.await("#deliverable table", "patent")
	b.audit("task")
	b.do(chromedp.Click(chromedp.CSS("#commands > form:not([popover]) .primary")))
	b.await("#status", "Done", "Task")

	open("/board")
	for lane, title := range map[board.Lane]string{board.Backlog: "Add colour", board.Ready: "Translate", board.InProgress: "own language", board.InReview: "version", board.Done: "Say goodbye"} {
		b.await("#lane-"+string(lane), title)
	}
	b.await("#lane-done", "Bump frames", "Adopted")
	b.audit("board")
	b.picture("board", 1440, 900)
	b.follow("#lane-in_progress a")
	b.await("#transcript", "Live", "Bonjour")
	b.await("#blocks", "Translate the farewell")
	b.audit("card")

	open("/board?view=list")
	b.audit("list")
	b.eval(`document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "/", bubbles: true}))`)
	b.do(chromedp.KeyEvent("GOODBYE"))
	testenv.Eventually(t, "the list is filtered by the whole word", func() bool {
		return b.eval(`[location.search, document.querySelectorAll("#rows > li").length]`) == "?view=list&text=GOODBYE,1"
	})
	b.expect("document.activeElement.id", "text")
	b.follow("#rows a")
	b.do(chromedp.Click(chromedp.CSS("#attempts summary")))
	b.audit("done")
	b.follow("#attempts [open] a")
	b.await("#result", "ok   tests/greet.sh")
	b.audit("attempt")

	open("/portfolio")
	b.await("#dependencies", "critical path has 3 cards", "Pass the guest's language on")
	b.expect(`[".edge.satisfied[marker-end]", ".edge.critical[marker-end]"].every(edge => document.querySelector(edge)) && document.querySelectorAll(".chart:has(rect)").length`, "3")
	b.audit("portfolio")

	open("/runners")
	b.follow("#new-token")
	b.do(chromedp.SendKeys(chromedp.ID("name"), "laptop"))
	b.audit("token")
	b.follow("#create")
	b.await("#line", "DROVER_TOKEN=drv_")
	open("/runners")
	b.await("#online", "1 of 2 slots", "own language")
	b.audit("runners")
	b.do(chromedp.Click(chromedp.CSS("#token-laptop > button")), chromedp.Click(chromedp.CSS(":popover-open .danger")))
	b.await("#toast", "Revoked laptop.")

	open("/repos")
	b.audit("repos")
	b.follow("#rows a")
	b.await("#doctor", "Permissions")
	b.audit("repo")
}
