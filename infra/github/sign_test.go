package github

import (
	"errors"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/hub"
)

func TestARewordingIsSignedAndReplacesOnlyTheHeadThatTheJobFound(t *testing.T) {
	const repo, branch = "acme/app", "drover/issue-1"
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	apps, github, id := replicas(t, filepath.Join(t.TempDir(), "drover.db"))
	repos, err := apps[0].Repositories(t.Context(), id)
	ok(err)
	ok(github.Grant(repo, "maintainer", hub.Write))
	person := github.As("maintainer")
	push := func(branch, message, file string) job.SHA {
		sha, err := person.Push(repo, branch, message, hub.Files{file: file})
		ok(err)
		return job.SHA(sha)
	}
	base := push("main", "Start", "base.txt")
	push(branch, "Bad one", "a.txt")
	old := push(branch, "Bad two", "b.txt")
	push("staged", "feat: one", "a.txt")
	write := forge.PublishCommit{Commit: push("staged", "fix: two", "b.txt"), From: old, Onto: base, Branch: branch, Sign: true}
	apply := func() job.SHA {
		result, err := apps[0].Apply(t.Context(), repos[0], board.Key{Repo: repos[0].ID, Number: 1}, write)
		ok(err)
		return result.Commit
	}

	theirs := push(branch, "A person's", "c.txt")
	if signed := apply(); signed != "" {
		t.Errorf("over a person's commit it has signed %s", signed)
	}
	// The branch may also move between the last read and the update.
	w := writer{client: apps[0].clientFor(id), repo: repos[0], owner: "acme", name: "app"}
	if err := w.swapHead(t.Context(), branch, old, write.Commit, true); !errors.Is(err, errOvertaken) {
		t.Errorf("replacing a head that has moved gives %v", err)
	}
	if head, _ := w.headOf(t.Context(), branch); head != theirs {
		t.Fatalf("the branch is at %s, want the person's %s", head, theirs)
	}

	ok(person.Do(http.MethodPatch, "/repos/acme/app/git/refs/heads/"+branch, map[string]any{"sha": old, "force": true}, nil))
	signed := apply()
	if again := apply(); signed == "" || again != signed {
		t.Errorf("it has signed %q, and on a second try %q", signed, again)
	}
	ref := branch
	for _, message := range []string{"fix: two", "feat: one"} {
		commit, err := person.Commit(repo, ref)
		ok(err)
		if got := commit.GetCommit(); got.GetMessage() != message || !got.GetVerification().GetVerified() {
			t.Errorf("in place of a signed %q there is %v", message, got)
		}
		ref = commit.Parents[0].GetSHA()
	}
	if job.SHA(ref) != base {
		t.Errorf("the copies are on %s, want %s", ref, base)
	}
}
