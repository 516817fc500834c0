package github

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/infra/sim/hub"
)

func TestSomeoneElsesBranchIsNotMovedIfItIsDefaultOrProtected(t *testing.T) {
	const repo = "acme/app"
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
	push := func(branch string) job.SHA {
		sha, err := person.Push(repo, branch, "Change", hub.Files{"file": branch})
		ok(err)
		return job.SHA(sha)
	}
	w := writer{client: apps[0].clientFor(id), repo: repos[0], owner: "acme", name: "app"}
	from := push("main")
	round := push("staged")
	ok(w.moveBranch(t.Context(), "topic", "", from))
	ok(w.moveBranch(t.Context(), "release/1", "", from))
	// This rule forbids no push, so any refusal is Drover's own.
	ok(github.SetRules(repo, "release/*", hub.Rules{}))

	for branch, want := range map[string]job.SHA{"topic": round, "main": from, "release/1": from} {
		write := forge.PublishCommit{Commit: round, Branch: branch, From: from, Guest: true}
		_, err := apps[0].Apply(t.Context(), repos[0], board.Key{Repo: repos[0].ID, Number: 1}, write)
		if _, refused := errors.AsType[*reconcile.Refusal](err); refused != (want == from) {
			t.Errorf("the write to %s is answered with %v", branch, err)
		}
		head, err := w.headOf(t.Context(), branch)
		ok(err)
		if head != want {
			t.Errorf("%s is at %s, want %s", branch, head, want)
		}
	}
}
