package hub_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v4"

	"github.com/drover/drover/infra/sim/hub"
)

func TestAppAndInstallations(t *testing.T) {
	w := newWorld(t)
	self, id := w.asApp(), fmt.Sprint(w.installation)
	must(w.AddRepo(hub.Repo{Name: "ada/notes", Personal: true}))
	must(w.Install("ada", "ada/notes"))
	self.get("/app").has("slug", "drover", "installations_count", "2")
	self.get("/app/installations").has("*.target_type", "Organization,User", "*.repository_selection", "all,selected")
	for _, path := range []string{"/app/installations/" + id, "R/installation", "/orgs/acme/installation", "/users/acme/installation"} {
		self.get(path).has("id", id, "permissions.issues", "write", "created_at", "2026-01-01T00:00:00Z")
	}
	w.bot.get("/installation/repositories").has("repositories.*.full_name", app)
	w.bot.get("/users/drover%5Bbot%5D").has("type", "Bot", "id", fmt.Sprint(w.App().BotID))
	w.bot.do(404, "GET /repos/ada/notes", "")
	w.bot.do(401, "GET /app", "")
	w.bot.do(403, "GET /user", "")
	self.do(401, "GET R", "")
	w.as(w.reader).get("/user").has("login", "reader")
	w.as(w.reader).get("/user/repos").has("*.name", "app")
	if w.installation <= 1<<31 || len(w.bot.token) < 500 || strings.Count(w.bot.token, ".") != 2 {
		t.Errorf("id %d or token %q is tamer than GitHub's", w.installation, w.bot.token)
	}
}

func TestJWTsAreVerified(t *testing.T) {
	w := newWorld(t)
	now, id := w.clock().Unix(), w.App().ID
	w.signed(jwt.MapClaims{"iss": id, "iat": now - 60, "exp": now + 60}).get("/app")
	for want, claims := range map[string]jwt.MapClaims{
		"could not be decoded":  {"iss": id + 1, "iat": now - 60, "exp": now + 60},
		"'iat'":                 {"iss": id, "iat": now + 300, "exp": now + 400},
		"the future time":       {"iss": id, "iat": now - 600, "exp": now - 1},
		"too far in the future": {"iss": id, "iat": now - 60, "exp": now + 900},
	} {
		w.signed(claims).do(401, "GET /app", "").says(want)
	}
	damaged := w.asApp()
	damaged.token = damaged.token[:len(damaged.token)-8] + "AAAAAAAA"
	damaged.do(401, "GET /app", "")
}

func TestTokensAreNarrowedAndEnd(t *testing.T) {
	w := newWorld(t)
	must(w.AddRepo(hub.Repo{Name: "acme/other"}))
	narrow := w.mint(`{"repositories":["app"],"permissions":{"contents":"read"}}`)
	narrow.get("R/branches")
	narrow.do(404, "GET /repos/acme/other", "")
	narrow.do(403, "GET R/issues", "").says("Resource not accessible by integration")
	narrow.attempt(`{repository(owner:"acme",name:"app"){name issues(first:1){totalCount}}}`).has("errors.*.type", "FORBIDDEN")
	w.asApp().do(422, w.tokenRoute(), `{"permissions":{"administration":"read"}}`)
	w.asApp().do(422, w.tokenRoute(), `{"repository_ids":[1]}`)
	narrow.do(204, "DELETE /installation/token", "")
	narrow.do(401, "GET R", "").says("Bad credentials")
	w.bot.get("R").has("private", "true")
	w.ExpireTokens()
	w.bot.do(401, "GET R", "")
}

func TestRoles(t *testing.T) {
	w := newWorld(t)
	w.bot.get("R/collaborators/triager/permission").has("permission", "read", "role_name", "triage")
	w.bot.get("R/collaborators/maintainer/permission").has("permission", "write", "role_name", "maintain")
	w.bot.get("R/collaborators/drover[bot]/permission").has("permission", "none")
	w.as(w.As("stranger")).do(404, "GET R", "")

	own := must(w.reader.OpenIssue(app, "Mine", "", "ready"))
	other := must(w.maintainer.OpenIssue(app, "Theirs", "", "ready"))
	w.equal("a reader's labels", must(w.reader.Labels(app, own)), "[]")
	check(w.reader.Edit(app, own, "changed"))
	w.fails(w.reader.Label(app, own, "ready"), "403")
	w.fails(w.reader.Close(app, other), "403")
	w.fails(w.triager.Edit(app, other, "changed"), "403")
	w.fails(w.reader.EditComment(app, must(w.triager.Comment(app, own, "hello")), "bye"), "403")
	check(w.triager.Label(app, own, "ready"))
	check(w.triager.Close(app, other))
	form := must(w.FileForm(app, "reader", "By form", "", "ready", "unknown"))
	w.equal("a form's labels", must(w.reader.Labels(app, form)), "[ready]")

	must(w.AddRepo(hub.Repo{Name: "acme/site", Public: true}))
	must(w.As("stranger").OpenIssue("acme/site", "Hello", ""))
	w.bot.get("/repos/acme/site/collaborators/stranger/permission").has("permission", "read")
	client{w: w}.get("/repos/acme/site/issues").has("0.author_association", "NONE")
	client{w: w}.do(401, "POST /repos/acme/site/issues", `{"title":"x"}`)
}
