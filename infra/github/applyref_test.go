package github

import (
	"cmp"
	"path/filepath"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/hub"
)

// The write is sent again when its answer was lost, and by then a person may have used the name.
func TestSettingAsideAgainLeavesANewBranchAlone(t *testing.T) {
	apps, github, id := replicas(t, filepath.Join(t.TempDir(), "drover.db"))
	repos, err := apps[0].Repositories(t.Context(), id)
	if err = cmp.Or(err, github.Grant("acme/app", "maintainer", hub.Write)); err != nil {
		t.Fatal(err)
	}
	person, write := github.As("maintainer"), board.SetAside{Branch: "drover/issue-1", As: "stranded/issue-1-now"}
	pushAndSetAside := func(text string) (pushed string, saved job.SHA) {
		pushed, pushErr := person.Push("acme/app", write.Branch, text, hub.Files{"a.txt": text})
		receipt, err := apps[0].Apply(t.Context(), repos[0], board.Key{Repo: repos[0].ID, Number: 1}, write)
		if err = cmp.Or(pushErr, err); err != nil {
			t.Fatal(err)
		}
		return pushed, receipt.Commit
	}
	old, _ := pushAndSetAside("old")
	if _, saved := pushAndSetAside("new"); string(saved) != old {
		t.Errorf("it has saved %s, want %s", saved, old)
	}
	for branch, want := range map[string]string{write.As: "old", write.Branch: "new"} {
		if got, err := person.File("acme/app", branch, "a.txt"); got != want {
			t.Errorf("%s has %q (%v), want %q", branch, got, err, want)
		}
	}
}
