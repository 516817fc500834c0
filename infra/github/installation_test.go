package github

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover/drover/infra/sim/hub"
)

// shortPages asks for one entry a page, and calls between before the second.
type shortPages struct{ between func() }

func (s shortPages) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Query().Get("page") == "2" {
		s.between()
	}
	request.URL.RawQuery = strings.Replace(request.URL.RawQuery, "per_page=100", "per_page=1", 1)
	return http.DefaultTransport.RoundTrip(request)
}

func TestAListThatShrinksBetweenPagesIsNotBelieved(t *testing.T) {
	apps, github, id := replicas(t, filepath.Join(t.TempDir(), "drover.db"))
	for _, name := range []string{"acme/lib", "acme/web"} {
		if _, err := github.AddRepo(hub.Repo{Name: name}); err != nil {
			t.Fatal(err)
		}
	}
	apps[0].network = shortPages{between: func() { _ = github.DeleteRepo("acme/app") }}
	if repos, err := apps[0].Repositories(t.Context(), id); err == nil {
		t.Errorf("the list is %+v, with no error", repos)
	}
	if repos, err := apps[0].Repositories(t.Context(), id); err != nil || len(repos) != 2 {
		t.Errorf("the next list has %d repositories: %v", len(repos), err)
	}
}
