package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/drover/drover/infra/testenv"
)

func TestSetupLeadsOnAfterEachMishap(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w := newBareWorld(t, scratchStore(t))
	operator := w.visitor()
	operator.open(w.serveBare("--poll", "500ms"), nil, http.StatusOK)
	create := func(name string) string {
		callback, _ := operator.createAppAt(w.url+"/setup/review?organization=acme", name)
		return callback
	}
	deleteApp := func(slug string) {
		operator.open(w.hub.URL()+"/organizations/acme/settings/apps/"+slug+"/advanced", url.Values{"change": {"delete"}}, http.StatusOK)
	}

	operator.open(create("Deleted"), nil, http.StatusOK, "<b>deleted</b> is created")
	deleteApp("deleted")
	if page := operator.open(w.url+"/setup", nil, http.StatusOK, "no longer accepts", `id="start-over"`); strings.Contains(page, "/installations/new") {
		t.Error("the page offers to install a deleted App")
	}

	operator.open(create("Our Drover"), nil, http.StatusOK)
	operator.open(create("Double"), nil, http.StatusOK, "<b>double</b> is created")
	deleteApp("double")
	operator.open(w.url+"/setup", nil, http.StatusOK, "<b>our-drover</b> is created", "deleted on GitHub")

	operator.open(w.url+"/setup?setup_action=request", nil, http.StatusOK, "asked an owner")
	operator.install("acme", "Get started")
	w.visitor().open(w.url+"/setup?setup_action=request", nil, http.StatusOK, "An owner has to approve")
}

func TestAnAppThatIsAtWorkKeepsItsPlace(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w := newBareWorld(t, scratchStore(t))
	operator := w.visitor()
	operator.open(w.serveBare(), nil, http.StatusOK)
	callback, _ := operator.createApp(w.url, url.Values{"organization": {"acme"}})
	late, _ := operator.createAppAt(w.url+"/setup/review", "Late")
	operator.open(callback, nil, http.StatusOK)

	// An owner installs it in a browser of their own, so setup stays open.
	w.visitor().open(w.hub.URL()+"/apps/our-drover/installations/new", url.Values{"account": {"acme"}}, http.StatusForbidden)
	w.visitor().open(late, nil, http.StatusForbidden, "needs its link")
	if saved := must(w.vault().Load(t.Context())); saved.Slug != "our-drover" || len(saved.Spares) != 1 {
		t.Errorf("the vault has %s in use, and %d spares", saved.Slug, len(saved.Spares))
	}
}
