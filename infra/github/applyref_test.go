package github

import (
	"cmp"
	"net/http"
	"path/filepath"
	"testing"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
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
	person, write := github.As("maintainer"), forge.SetAside{Branch: "drover/issue-1", As: "stranded/issue-1-now"}
	pushAndSetAside := func(text string) (pushed string, saved job.SHA) {
		pushed, pushErr := person.Push("acme/app", write.Branch, text, hub.Files{"a.txt": text})
		result, err := apps[0].Apply(t.Context(), repos[0], board.Key{Repo: repos[0].ID, Number: 1}, write)
		if err = cmp.Or(pushErr, err); err != nil {
			t.Fatal(err)
		}
		return pushed, result.Commit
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

func TestAScratchRefIsKeptAsABranchBeforeItIsDeleted(t *testing.T) {
	apps, github, id := replicas(t, filepath.Join(t.TempDir(), "drover.db"))
	repos, err := apps[0].Repositories(t.Context(), id)
	if err = cmp.Or(err, github.Grant("acme/app", "maintainer", hub.Write)); err != nil {
		t.Fatal(err)
	}
	person := github.As("maintainer")
	commit, err := person.Push("acme/app", "work", "Work", hub.Files{"a.txt": "unfinished"})
	if err != nil {
		t.Fatal(err)
	}
	write := forge.DeleteRef{Name: job.CheckpointRef(1), KeepAs: "stranded/issue-1-now"}
	git := apps[0].clientFor(id).Git
	if _, _, err := git.CreateRef(t.Context(), "acme", "app", &rest.Reference{Ref: &write.Name, Object: &rest.GitObject{SHA: &commit}}); err != nil {
		t.Fatal(err)
	}
	for range 2 { // The first answer may be lost.
		if _, err := apps[0].Apply(t.Context(), repos[0], board.Key{Repo: repos[0].ID, Number: 1}, write); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := person.File("acme/app", write.KeepAs, "a.txt"); got != "unfinished" {
		t.Errorf("the branch has %q (%v)", got, err)
	}
	if _, _, err := git.GetRef(t.Context(), "acme", "app", write.Name); !hasStatus(err, http.StatusNotFound) {
		t.Errorf("reading the ref gives %v", err)
	}
}
