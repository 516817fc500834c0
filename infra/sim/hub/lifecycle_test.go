package hub_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"testing"
	"time"

	"github.com/drover/drover/infra/sim/hub"
)

func TestRepositoryLifecycle(t *testing.T) {
	w := newWorld(t)
	must(w.AddRepo(hub.Repo{Name: "other/x"}))
	must(w.Install("other"))
	heard := w.listen(http.StatusAccepted)
	check(w.RenameRepo(app, "web"))
	w.bot.get(w.bot.do(301, "GET R", "").header.Get("Location")).has("full_name", "acme/web")
	w.bot.do(201, "POST "+w.bot.do(307, "POST R/issues", `{"title":"x"}`).header.Get("Location"), `{"title":"x"}`)
	w.bot.ask("nameWithOwner").has("", "acme/web")
	must(git(t.TempDir(), "ls-remote", w.bot.remote()))
	check(w.RenameRepo(app, "app"))
	heard()

	check(w.SetArchived(app, true))
	w.bot.do(403, "POST R/issues", `{"title":"x"}`).says("archived")
	check(w.SetArchived(app, false))
	check(w.RemoveFromInstallation(app))
	w.bot.do(404, "GET R", "")
	must(w.maintainer.OpenIssue(app, "Unheard", ""))
	check(w.AddToInstallation(app))
	w.bot.get("R")
	check(w.TransferRepo(app, "other"))
	w.bot.do(404, "GET R", "")
	check(w.DeleteRepo("other/app"))
	w.as(w.maintainer).do(404, "GET R", "")
	w.equal("events", heard(), "[repository.archived repository.unarchived installation_repositories.removed "+
		"installation_repositories.added repository.transferred installation_repositories.removed]")
}

func TestInstallationLifecycle(t *testing.T) {
	w := newWorld(t)
	heard := w.listen(http.StatusAccepted)
	check(w.Suspend("acme"))
	w.bot.do(403, "GET R", "").says("suspended")
	w.asApp().do(403, w.tokenRoute(), "")
	must(w.maintainer.OpenIssue(app, "Unheard", ""))
	check(w.Unsuspend("acme"))
	w.bot.get("R/issues")
	check(w.SetPermissions("acme", hub.Permissions{"contents": "read"}))
	w.bot.do(403, "GET R/issues", "")
	check(w.Uninstall("acme"))
	w.bot.do(401, "GET R", "")
	must(w.Install("acme"))
	w.asApp().do(404, w.tokenRoute(), "")
	w.equal("events", heard(), "[installation.suspend installation.unsuspend installation.new_permissions_accepted installation.deleted installation.created]")
}

func TestIssueTransferAndDeletion(t *testing.T) {
	w := newWorld(t)
	must(w.AddRepo(hub.Repo{Name: "acme/lib"}))
	w.bot.do(201, "POST /repos/acme/lib/issues", `{"title":"x","labels":["shared"]}`)
	n := must(w.maintainer.OpenIssue(app, "Moving", "", "shared", "local"))
	w.equal("new number", must(w.TransferIssue(app, n, "acme/lib")), 2)
	w.bot.get(w.bot.do(301, "GET R/issues/1", "").header.Get("Location")).has("title", "Moving", "labels.*.name", "shared")
	w.as(w.maintainer).do(404, "GET R/issues/1", "")
	check(w.DeleteIssue(app, must(w.maintainer.OpenIssue(app, "Going", ""))))
	w.bot.do(410, "GET R/issues/2", "")
	w.bot.attempt(`{repository(owner:"acme",name:"app"){issue(number:2){id}}}`).has("errors.*.type", "NOT_FOUND")
	w.bot.get("R/issues?state=all").has("#", "0")
}

func TestDependencies(t *testing.T) {
	w := newWorld(t)
	must(w.AddRepo(hub.Repo{Name: "other/secret"}))
	check(w.Grant("other/secret", "maintainer", hub.Write))
	blocked, blocker := must(w.maintainer.OpenIssue(app, "Blocked", "")), must(w.maintainer.OpenIssue(app, "Blocker", ""))
	check(w.maintainer.AddBlocker(app, blocked, app, blocker))
	check(w.maintainer.AddBlocker(app, blocked, "other/secret", must(w.maintainer.OpenIssue("other/secret", "Hidden", ""))))
	w.fails(w.maintainer.AddBlocker(app, blocker, app, blocked), "cycle")
	check(w.maintainer.Close(app, blocker))
	w.bot.ask(`issue(number:1){blockedBy(first:9){nodes{number state}} issueDependenciesSummary{blockedBy totalBlockedBy}}`).
		has("blockedBy.nodes.*.state", "CLOSED", "issueDependenciesSummary", `{"blockedBy":1,"totalBlockedBy":2}`)
	w.bot.get("R/issues/2/dependencies/blocking").has("*.number", "1")
	id := w.bot.get("R/issues/1/dependencies/blocked_by").has("*.number", "2").at("0.id")
	w.bot.do(200, "DELETE R/issues/1/dependencies/blocked_by/"+id, "").has("issue_dependencies_summary.total_blocked_by", "1")
}

func TestSubIssuesAndAssignees(t *testing.T) {
	w := newWorld(t)
	parent, child := must(w.maintainer.OpenIssue(app, "Parent", "")), must(w.maintainer.OpenIssue(app, "Child", ""))
	check(w.maintainer.AddSubIssue(app, parent, child))
	w.fails(w.maintainer.AddSubIssue(app, child, parent), "ancestor")
	w.bot.do(201, "POST R/issues", `{"title":"Born below","parent_issue_id":%s}`, w.bot.get("R/issues/1").at("id"))
	w.bot.do(404, "POST R/issues", `{"title":"Orphan","parent_issue_id":1234567890}`)
	check(w.maintainer.Close(app, child))
	w.bot.get("R/issues/1/sub_issues").has("0.number", "2", "1.number", "3")

	w.bot.do(201, "POST R/issues/1/assignees", `{"assignees":["maintainer","outsider"]}`).has("assignees.*.login", "maintainer")
	w.bot.ask(`issue(number:1){assignees(first:9){nodes{login}} subIssues(first:9){totalCount} subIssuesSummary{total completed}}`).
		has("assignees.nodes.*.login", "maintainer", "subIssues.totalCount", "2", "subIssuesSummary", `{"completed":1,"total":2}`)
	w.bot.do(200, "DELETE R/issues/1/assignees", `{"assignees":["maintainer"]}`).has("assignees.#", "0")

	check(w.maintainer.RemoveSubIssue(app, parent, child))
	w.fails(w.maintainer.RemoveSubIssue(app, parent, child), "Not Found")
	w.bot.get("R/issues/1/sub_issues").has("*.number", "3")
}

func TestManifestFlow(t *testing.T) {
	w := startHub(t, hub.Config{NoApp: true})
	must(w.AddRepo(hub.Repo{Name: "other/x"}))
	browser := client{w: w}.with("Content-Type", "application/x-www-form-urlencoded")
	w.SignIn("ada")
	browser.do(200, "POST "+w.URL()+"/settings/apps/new", "%s", url.Values{"manifest": {`{"url":"http://x.test"}`}}.Encode()).says("App for ada")
	create := "POST " + w.URL() + "/organizations/acme/settings/apps/new?state=s%261"
	for manifest, want := range map[string]string{
		`{"name":"x"}`: "url", `{"url":"http://x.test","hook_attributes":{"url":"http://localhost/webhook"}}`: "Hook url",
		`{"url":"http://x.test","default_events":["issues"]}`: "issues", `{"url":"http://x.test","default_events":["installation"]}`: "installation",
	} {
		browser.do(422, create, "%s", url.Values{"manifest": {manifest}}.Encode()).says(want)
	}
	confirm := browser.do(200, create, "%s", url.Values{"manifest": {`{"name":"<Mine>","url":"http://x.test","redirect_url":"http://x.test/back?k=1",
		"setup_url":"http://x.test/done","default_permissions":{"issues":"write"},"default_events":["issues"]}`}}.Encode()).says("&lt;Mine&gt;")
	carried := html.UnescapeString(regexp.MustCompile(`name="manifest" value="([^"]*)"`).FindStringSubmatch(confirm.body)[1])
	back := must(url.Parse(browser.do(302, create, "%s", url.Values{"manifest": {carried}, "name": {"My Drover"}}.Encode()).header.Get("Location"))).Query()
	w.equal("what comes back", back.Get("k")+back.Get("state"), "1s&1")

	convert := "POST /app-manifests/" + back.Get("code") + "/conversions"
	w.pass(61 * time.Minute)
	browser.do(404, convert, "")
	w.pass(-2 * time.Minute)
	made := browser.do(201, convert, "").has("slug", "my-drover", "owner.login", "acme", "webhook_secret", "null", "pem", string(w.App().PrivateKey))
	browser.do(404, convert, "")

	install := made.at("html_url") + "/installations/new"
	browser.get(install).says("Install on acme")
	browser.do(422, "POST "+install, "account=other")
	done := must(url.Parse(browser.do(302, "POST "+install, "account=acme").header.Get("Location")))
	w.asApp().get("/app/installations").has("*.id", done.Query().Get("installation_id"), "0.permissions", `{"issues":"write","metadata":"read"}`)
}
