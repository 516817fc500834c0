package console

import (
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
)

func TestOnlyACoderThatHasAnsweredIsTicked(t *testing.T) {
	for name, c := range map[string]struct {
		coders []job.Coder
		ticked bool
	}{
		"untried, or back from a rest":  {coders: []job.Coder{{}}},
		"logged out":                    {coders: []job.Coder{{Rest: &job.Rest{Cause: job.LoggedOut}}}},
		"limited from the start":        {coders: []job.Coder{{Rest: &job.Rest{Cause: job.RateLimited}}}},
		"one of two has answered":       {coders: []job.Coder{{Answered: true}, {}}, ticked: true},
		"limited after it has answered": {coders: []job.Coder{{Answered: true, Rest: &job.Rest{Cause: job.RateLimited}}}, ticked: true},
		"logged out in another job":     {coders: []job.Coder{{Answered: true, Rest: &job.Rest{Cause: job.LoggedOut}}}},
	} {
		var page startPage
		page.meet([]health.Runner{{Runner: job.Runner{Name: "box", Coders: c.coders}}})
		if ticked := page.Coder != nil; ticked != c.ticked {
			t.Errorf("%s: ticked is %v", name, ticked)
		}
	}
}

// A coder that cannot start blocks the first card, and the doctor finds nothing wrong.
func TestTheChecklistPointsToABlockedCard(t *testing.T) {
	start := parseTemplates((&Console{Now: time.Now}).functions())["start"]
	for want, card := range map[string]*query.Row{
		"Your next issue will show":                    nil,
		"Your issue is blocked, and its card says why": {Card: "acme/app#1", Blocked: &query.Blocked{}},
	} {
		var page strings.Builder
		err := start.ExecuteTemplate(&page, "main", frame[startPage]{Page: startPage{Untried: &placedCoder{}, Card: card}})
		if err != nil || !strings.Contains(page.String(), want) {
			t.Errorf("want %q, got %s, %v", want, &page, err)
		}
		if namesDoctor := strings.Contains(page.String(), "drover doctor"); namesDoctor != (card == nil) {
			t.Errorf("beside %q, naming the doctor is %v", want, namesDoctor)
		}
	}
}
