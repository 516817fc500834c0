package console

import (
	"testing"

	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/job"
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
