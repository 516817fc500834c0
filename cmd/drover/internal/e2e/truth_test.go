package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
)

// reader is a browser on the console of a world.
type reader struct {
	tab
	w *world
}

const repoPage = "/repos/" + repo

func cardPage(number int) string { return fmt.Sprintf("/cards/%s/%d", repo, number) }

func (r reader) open(path string) { r.do(chromedp.Navigate(r.w.url + path)) }

// expectLink checks where the first link that a selector finds leads.
func (r reader) expectLink(selector, want string) {
	r.Helper()
	r.expect(fmt.Sprintf(`document.querySelector(%q)?.getAttribute("href")`, selector), want)
}

func (r reader) expectNone(selector string) {
	r.Helper()
	r.expect(fmt.Sprintf(`document.querySelector(%q)?.outerHTML ?? "none"`, selector), "none")
}

func (r reader) press(selector chromedp.CSS) { r.do(chromedp.Focus(selector), chromedp.KeyEvent("\r")) }

// The parts share a browser and a service, and each leaves the policy valid and nothing paused.
func TestThePagesTellTheTruth(t *testing.T) {
	testenv.Costly(t)
	w := newWorld(t)
	r := reader{newTab(t), w}
	r.wear(lightDesk)
	w.addRepo("acme/.github", nil)
	w.serveWithSignIn()
	r.open("/")
	r.follow("#github")
	r.follow("#as-maintainer")

	r.seeThePolicyMended()
	r.seeInvalidDefaults()
	w.run(coder.Script{
		{Match: "idle.txt", Steps: []coder.Step{{Run: "true", Say: strings.Repeat("Nothing to do here. ", 1500)}, {Say: "\n\nThe first attempt ends."}}},
		{Match: "Murky", Steps: []coder.Step{{Say: "No idea."}}},
	})
	r.seeWhoPaused()
	r.seeRedChecks()
	r.seeARedGate()
	r.seeOneAttempt()
	r.seeAFailedRefinement()
	r.seeAPlan()
	r.seeOnboarding()
	r.seeGitHubFail()
	r.seeTokens()
}

func (r reader) seeThePolicyMended() {
	r.w.setPolicy("atuo: true\n")
	r.w.settle()
	r.open(repoPage)
	r.await("#doctor", "atuo")
	r.w.setPolicy(plainPolicy)
	r.await("#doctor", "the policy is valid")
	r.expect(`document.querySelector("main").textContent.includes("atuo")`, "false")
}

func (r reader) seeInvalidDefaults() {
	file := r.w.hub.URL() + "/acme/.github/blob/HEAD/" + policyPath
	must(r.w.maintainer.Push("acme/.github", "main", "Slip", hub.Files{policyPath: "gaet: make\n"}))
	r.await("#mistakes", "gaet")
	r.expect(`document.querySelector("#mistakes").textContent.includes("repository acme/.github, file .github/drover.yml:1: ")`, "true")
	r.expectLink("#mistakes a", file)
	r.open("/")
	r.await("#setup", "The default policy of acme is invalid")
	r.expect(`[...document.querySelectorAll("#setup li")].filter(row => row.textContent.includes("gaet")).map(row => row.querySelector("a").href)`, file)
	must(r.w.maintainer.Push("acme/.github", "main", "Mend", hub.Files{policyPath: "\n"}))
	r.w.settle()
}

func (r reader) seeWhoPaused() {
	r.w.awaitRunner()
	r.open(repoPage)
	r.await("#preflight", "No runner has reported")
	r.expectNone("#preflight .good")
	r.press(`form[action="/pause"] button`)
	r.await("#paused", "by maintainer")
	number := r.w.file("a.txt")
	r.w.awaitNext(number, "which `maintainer` has paused, in the console or with `drover resume acme/app`")
	r.open("/")
	r.await("#setup", "paused by maintainer")
	r.press(`#setup form[action="/resume"] button`)
	r.w.awaitPull(number)
	r.open(repoPage)
	r.await("#preflight:has(.good)", "test ! -e broken passed on main at")
}

func (r reader) seeRedChecks() {
	number := r.w.file("b.txt")
	pull := r.w.awaitPull(number)
	check(r.w.maintainer.SetStatus(repo, pull.GetBase().GetSHA(), "lint", "failure"))
	check(r.w.maintainer.SetStatus(repo, pull.GetHead().GetSHA(), "lint", "failure"))
	r.await("#preflight", "CI fails on main", "lint")
	r.expectNone("#preflight .good")
	r.await("#doctor", "CI fails on main")
	r.audit("red-ci")
	r.open(cardPage(number))
	r.await("#failed-checks", "lint")
	r.expectLink("#failed-checks", fmt.Sprintf("%s/%s/pull/%d/checks", r.w.hub.URL(), repo, pull.GetNumber()))
	r.open("/repos")
	r.await("#rows", "Red base")
	r.w.say(number, "/drover cancel")
	r.w.awaitLane(number, board.Cancelled)
}

// A retry makes Drover forget what holds builds back, which says nothing of the base.
func (r reader) seeARedGate() {
	r.w.setPolicy("gate: test -e mended\n")
	r.w.settle()
	r.open(repoPage)
	r.await("#preflight", "No runner has reported")
	number := r.w.file("c.txt")
	r.w.awaitBlock(number, rule.BlockPreflight)
	r.await("#preflight", "fails on main")
	r.w.say(number, "/drover retry\n/drover cancel")
	r.await("#preflight", "test -e mended failed on main")
	r.expectNone("#preflight .good")
	r.w.setPolicy(plainPolicy)
	r.w.settle()
}

func (r reader) seeOneAttempt() {
	number := r.w.file("idle.txt")
	r.w.awaitBlock(number, rule.BlockNoDiff)
	r.open("/")
	r.await("#blocked", "Retry", "with a note on the card")
	r.expect(`document.querySelector("#blocked").textContent.includes("/drover")`, "false")
	r.press("#blocked button")
	r.w.await(number, "a second attempt has ended", func(card query.Card) bool { return len(card.Attempts) == 2 && card.Blocked != nil })

	r.open(cardPage(number))
	r.open(r.eval(`document.querySelector("#attempts details:last-child a").getAttribute("href")`))
	const attempt = `document.querySelector("#transcript li").id.replace(/-\d+$/, "")`
	first := r.eval(attempt)
	r.await(`[rel="next"]`, "Next page")
	r.follow(`[rel="next"]`)
	for r.eval(`document.querySelector('[rel="next"]')`) != "null" {
		r.follow(`[rel="next"]`)
	}
	r.expect(attempt, first)

	r.open(cardPage(number))
	r.eval(`(form => { form.text.value = "Not now."; form.requestSubmit() })(document.querySelector('#commands form[id^="block"]'))`)
	r.await("#toast", "“Retry”")
}

func (r reader) seeAFailedRefinement() {
	number := must(r.w.maintainer.OpenIssue(repo, "Murky", "Something.", "backlog"))
	r.w.awaitLane(number, board.Backlog)
	r.open(cardPage(number))
	r.press(`#commands form[id^="refine"] button`)
	r.await("#next", "No draft was made")
}

func (r reader) seeAPlan() {
	idea := must(r.w.maintainer.OpenIssue(repo, "Keep notes", "We should keep notes.", "plan"))
	r.w.awaitNext(idea, "`/drover approve` on")
	r.w.awaitPull(idea)
	epic := r.w.subIssues(idea)[0]
	outline := r.w.card(idea).Outline
	feature := outline.Features()[0]
	details := []string{outline.Decisions[0].Because, feature.Criteria[0], feature.Files[0].Path}
	r.open(cardPage(idea))
	r.await("#outline", details...)
	r.expectLink("#act-on", cardPage(epic))
	r.audit("plan")
	r.w.expectText("drover card", r.w.operate("card", fmt.Sprint(repo, "#", idea)), details...)
	r.w.expectText("the outline's comment", r.w.botComments(idea, "### Outline")[0], feature.Title+": "+feature.Spec)

	r.open("/")
	r.await("#awaiting", fmt.Sprint("press “Approve” on #", epic))
	r.expectLink(fmt.Sprintf(`#awaiting li[id$="-%d"] .actions a`, idea), cardPage(epic))
}

func (r reader) seeOnboarding() {
	r.open(repoPage)
	r.press("#onboard button")
	r.await(`#onboarding a[href^="/cards/"]`, "Onboard this repository")
	r.follow("#onboarding a")
	r.await("#checkup", "Gate")
}

func (r reader) seeGitHubFail() {
	r.w.addRepo("acme/lib", nil)
	r.w.setPolicy(plainPolicy + "siblings: [lib]\n")
	r.w.settle()
	fault := r.w.hub.Inject(hub.Fault{Status: http.StatusInternalServerError, Match: func(call hub.Call) bool { return call.Path == "/repos/acme/lib" }})
	number := r.w.file("d.txt")
	r.w.awaitNext(number, "Waiting for GitHub")
	r.open(cardPage(number))
	r.await("#next", "looked up the repositories under siblings")
	fault.Release()
	r.w.awaitPull(number)
}

func (r reader) seeTokens() {
	r.w.runnerToken = r.w.newToken("slip", access.RoleRunner, "acmee")
	r.w.runAs("stray", nil)
	r.do(chromedp.Navigate(strings.TrimSpace(r.w.operate("console", "--public-url", r.w.url))))
	r.follow("#operator")
	r.await("#setup", "Runner stray serves no repository", "acmee")
	r.open("/runners")
	r.await("#online", "Token runner · Every account", "Token slip", "names acmee, where Drover has no repository")
	r.await("#token-slip", "used by stray", "where Drover has no repository")
	r.audit("tokens")
	r.follow("#new-token")
	r.do(chromedp.SendKeys(chromedp.ID("name"), "laptop"), chromedp.SendKeys(chromedp.ID("scope"), "acme/app acme/ap"))
	r.follow("#create")
	r.await("#main", "names acme/ap, where")

	listing := start(r.T, r.w.serviceEnv(), "token", "list")
	listing.wait(r.T)
	r.w.expectText("token list", listing.stderr.String(), `"slip" names acmee`)
	r.w.expectFinding(r.w.examine(r.w.serviceEnv()), doctor.Warning, doctor.Runners, "", "acmee")
}
