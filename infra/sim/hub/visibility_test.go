package hub_test

import (
	"testing"

	"github.com/drover/drover/infra/sim/hub"
)

func TestWhoReadsARepository(t *testing.T) {
	w := newWorld(t)
	const lib, path = "acme/lib", "/repos/acme/lib"
	must(w.AddRepo(hub.Repo{Name: lib}))
	check(w.Grant(lib, "contractor", hub.Read))
	check(w.AddTeam(lib, "core", "ada"))
	w.JoinEnterprise("colleague")
	colleague := w.as(w.As("colleague"))

	w.as(w.As("ada")).get(path).has("visibility", "private")
	colleague.do(404, "GET "+path, "")

	check(w.SetVisibility(lib, hub.Internal))
	colleague.get(path).has("visibility", "internal", "private", "true")
	w.as(w.As("stranger")).do(404, "GET "+path, "")
	w.bot.get(path+"/collaborators/colleague/permission").has("permission", "read")
	w.bot.get(path+"/collaborators").has("#", "2", "0.login", "contractor", "1.login", "ada")
	w.mint(`{"permissions":{"contents":"read"}}`).get(path+"/collaborators").has("#", "1", "0.login", "contractor")
	w.mint(`{"repositories":["app"]}`).do(404, "GET "+path, "")

	check(w.SetVisibility(lib, hub.Public))
	w.mint(`{"repositories":["app"]}`).get(path).has("visibility", "public", "private", "false")
	w.mint(`{"repositories":["app"]}`).do(403, "GET "+path+"/collaborators", "")
}
