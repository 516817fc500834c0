package github

import (
	"fmt"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/hub"
)

func TestAPageOfChecksThatIsNullIsNotTheEnd(t *testing.T) {
	s := newStage(t)
	person := s.hub.As("maintainer")
	commit := need(person.Push("acme/app", "many", "Many", hub.Files{"c": "c\n"}))
	for n := range 100 {
		sure(person.SetStatus("acme/app", commit, fmt.Sprint("green", n), "success"))
	}
	sure(person.SetStatus("acme/app", commit, "red", "failure"))
	for _, field := range []string{"", "alias0", "alias0.statusCheckRollup", "alias0.statusCheckRollup.contexts.nodes.*"} {
		s.hub.SetQuirks(hub.Quirks{Null: field})
		checks, err := s.ChecksOn(t.Context(), s.repo, job.SHA(commit))
		if unpassed(checks) == 0 && (err == nil || field == "") {
			t.Errorf("with %q null, all %d checks are green (%v)", field, len(checks), err)
		}
	}
}
