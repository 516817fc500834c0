package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
)

func TestAccountsChangeWithoutARestart(t *testing.T) {
	testenv.Costly(t)
	onBothStores(t, func(w *world) {
		w.addRepo("initech/app", nil)
		w.addRepo("hooli/app", nil)
		w.serveWithSignIn()
		admin := w.newToken("admin", access.RoleAdmin, "*")
		remotely := func(args ...string) string {
			return w.operate(slices.Concat([]string{"accounts"}, args, []string{"--server", w.url, "--token", admin})...)
		}
		awaitWaiting := func(name string) {
			w.until(name+" waits", func() bool {
				var list query.AccountList
				w.get("/api/v1/accounts", admin, &list)
				return slices.ContainsFunc(list.Waiting, func(a query.WaitingAccount) bool { return string(a.Name) == name })
			})
		}

		must(w.hub.Install("initech"))
		must(w.hub.Install("hooli"))
		awaitWaiting("initech")
		awaitWaiting("hooli")
		for _, token := range []string{w.apiToken, w.newToken("acme-admin", access.RoleAdmin, "acme")} {
			if status := w.get("/api/v1/accounts", token, nil); status != http.StatusForbidden {
				w.Errorf("a lesser token got %d", status)
			}
		}
		writer := w.signedInAs("maintainer")
		if strings.Contains(writer.open(w.url, nil, http.StatusOK), "initech") {
			w.Error("a waiting account is shown to someone other than the operator")
		}
		writer.open(w.url+"/accounts", nil, http.StatusForbidden)
		writer.open(w.url+"/accounts/add", url.Values{"name": {"initech"}}, http.StatusForbidden)

		w.expectText("dismiss", remotely("dismiss", "@Hooli"), "Dismissed hooli")
		w.expectText("list", strings.Join(strings.Fields(remotely("list")), " "), "hooli dismissed")
		w.expectText("add", w.operate("accounts", "add", "https://github.com/Initech"), "Serving initech")
		w.expectText("add", remotely("add", "umbrella"), "/settings/apps/drover/advanced", "/apps/drover/installations/new")
		w.until("initech is read", func() bool { return len(must(w.db.Repos(w.Context()))) == 2 })
		w.settle()
		later := must(w.maintainer.OpenIssue("initech/app", "Later", issueText("later.md"), "backlog"))
		w.awaitIn("initech/app", later, "is heard of by its webhook", inLane(board.Backlog))

		number := w.file("a.txt")
		w.awaitLane(number, board.Ready)
		remotely("remove", "ACME")
		w.awaitBlock(number, rule.BlockInstallation)
		w.expectText("list", strings.Join(strings.Fields(w.operate("accounts", "list")), " "), "acme removed", "globex not installed the service's settings", "initech served")
		remotely("add", "acme")
		w.awaitIn(repo, number, "goes on", func(card query.Card) bool { return card.Blocked == nil })

		// The name changes hands.
		check(w.hub.RenameAccount("acme", "acme-inc"))
		w.addRepo(repo, nil)
		check(w.hub.Grant(repo, "outsider", hub.Write))
		must(w.hub.Install("acme"))
		awaitWaiting("acme")
		awaitWaiting("acme-inc")
		w.expectText("list", remotely("list"), "it was served as acme", "not the account that was served")
		w.expectFinding(w.examine(w.serviceEnv()), doctor.Warning, doctor.Installation, "acme", "--id")
		stranger := w.visitor()
		stranger.open(stranger.leaveForGitHub(w.url, ""), url.Values{"login": {"outsider"}}, http.StatusForbidden, "access to no repository")
		remotely("add", "acme-inc")
		w.awaitIn("acme-inc/app", number, "goes on", func(card query.Card) bool { return card.Lane == board.Ready && card.Blocked == nil })
		if slices.ContainsFunc(must(w.db.Repos(w.Context())), func(r board.Repo) bool { return r.Name == repo }) {
			w.Error("the namesake's repository is known")
		}
	})
}

func TestADecisionOvertakesTheReadingOfAnAccount(t *testing.T) {
	testenv.Costly(t)
	w := newWorld(t)
	w.serve()
	// overtake makes the second decision while the first is being carried out.
	overtake := func(account, first, second string, want board.Standing) {
		reading := w.hub.Inject(hub.Fault{Block: true, Times: 1, Match: func(c hub.Call) bool { return c.Path == "/installation/repositories" }})
		w.operate("accounts", first, account)
		<-reading.Reached()
		before := len(w.hub.Calls())
		w.operate("accounts", second, account)
		w.until("the second decision is looked at", func() bool {
			return slices.ContainsFunc(w.hub.Calls()[before:], func(c hub.Call) bool { return c.Path == "/app/installations" })
		})
		reading.Release()
		w.settle()
		for _, installation := range must(w.db.Installations(w.Context())) {
			if string(installation.Account) == account && installation.Standing != want {
				t.Errorf("after %s and %s, %s is %s", first, second, account, installation.Standing)
			}
		}
	}
	overtake("acme", "remove", "add", board.Active)
	w.addRepo("initech/app", nil)
	must(w.hub.Install("initech"))
	w.settle()
	overtake("initech", "add", "remove", board.Unserved)
}
