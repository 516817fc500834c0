package site_test

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/sim/site"
)

func TestPages(t *testing.T) {
	t.Parallel()
	h, err := hub.Start(hub.Config{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = h.Close() })
	if _, err := h.AddRepo(hub.Repo{Name: "acme/app", Files: hub.Files{"README.md": "Hello\n"}}); err != nil {
		t.Fatal(err)
	}
	if err := h.Grant("acme/app", "maintainer", hub.Admin); err != nil {
		t.Fatal(err)
	}
	h.SetPages(site.New(h.As("maintainer"), []string{"acme/app"}))

	// Each step sees what those before it have done.
	for _, step := range []struct {
		path   string
		form   url.Values
		from   string
		status int
		shows  string
	}{
		{path: "/acme/app/issues", form: url.Values{"title": {"<b>Bold</b>"}, "body": {"See #1, not lib#1 <script>"}}, status: 200, shows: `See <a href="/acme/app/issues/1">#1</a>, not lib#1 <!-- raw HTML omitted -->`},
		{path: "/acme/app", status: 200, shows: "#1: &lt;b&gt;Bold&lt;/b&gt;"},
		{path: "/acme/app/issues/1", form: url.Values{"do": {"label"}, "label": {"ready"}}, status: 200, shows: "ready ×"},
		{path: "/acme/app/issues/1", form: url.Values{"do": {"unlabel"}, "label": {"ready"}}, status: 200, shows: "<option>ready</option>"},
		{path: "/acme/app/issues/1", form: url.Values{"do": {"comment"}, "body": {"From elsewhere"}}, from: "cross-site", status: 403},
		{path: "/acme/app/issues/1", form: url.Values{"do": {"merge"}}, status: 404, shows: "Not Found"},
		{path: "/acme/app/issues/2", status: 404, shows: "Not Found"},
		{path: "/acme/app/commit/abc", status: 404, shows: "only for issues and pull requests"},
	} {
		method := http.MethodGet
		if step.form != nil {
			method = http.MethodPost
		}
		request, _ := http.NewRequestWithContext(t.Context(), method, h.URL()+step.path, strings.NewReader(step.form.Encode()))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		request.Header.Set("Sec-Fetch-Site", step.from)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		page, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if response.StatusCode != step.status || !strings.Contains(string(page), step.shows) {
			t.Errorf("%s %s %v gave %d, want %d and %q:\n%s", method, step.path, step.form, response.StatusCode, step.status, step.shows, page)
		}
	}
}
