package console

import (
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/query"
)

func TestARepositorysPageSaysWhichMergesAreHeld(t *testing.T) {
	framed := frame[repoPage]{Page: repoPage{Routines: query.Routines{Repo: "acme/app", RedBases: []query.RedBase{
		{Branch: "main", NextAction: "Waiting for #4 to mend `main`.", Number: 4},
		{Branch: "release", NextAction: "Waiting for a second try."},
	}}}}
	var page strings.Builder
	pages := parseTemplates((&Console{Now: time.Now, Health: &health.Health{GitHub: someGitHub{}}}).functions())
	if err := pages["repo"].Execute(&page, framed); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{
		"<code>main</code> are held.</b> Waiting for #4 to mend <code>main</code>.": 1,
		"<code>release</code> are held.":                                            1,
		`href="/cards/acme/app/4"`:                                                  1,
		"See #":                                                                     1,
	} {
		if got := strings.Count(page.String(), text); got != want {
			t.Errorf("the page has %q %d times, want %d", text, got, want)
		}
	}
}
