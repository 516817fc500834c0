package github

import (
	"net/http"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/job/workflow"
	"github.com/drover/drover/infra/sim/hub"
)

func TestWorkOnNoBranchIsReadAndPublished(t *testing.T) {
	const repo, ci = "acme/app", workflow.Folder + "ci.yml"
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	apps, github, id := replicas(t, filepath.Join(t.TempDir(), "drover.db"))
	permissions := hub.DefaultPermissions()
	delete(permissions, "workflows")
	ok(github.SetPermissions("acme", permissions))
	repos, err := apps[0].Repositories(t.Context(), id)
	ok(err)
	ok(github.Grant(repo, "maintainer", hub.Write))
	person := github.As("maintainer")
	push := func(branch string, files hub.Files) job.SHA {
		sha, err := person.Push(repo, branch, "Change", files)
		ok(err)
		return job.SHA(sha)
	}
	stage := func(files hub.Files) job.SHA {
		defer func() { ok(person.Do(http.MethodDelete, "/repos/acme/app/git/refs/heads/work", nil, nil)) }()
		return push("work", files)
	}
	publish := func(commit job.SHA) job.SHA {
		result, err := apps[0].Apply(t.Context(), repos[0], board.Key{Number: 1}, forge.PublishCommit{Commit: commit, Branch: "drover/issue-1"})
		ok(err)
		return result.Commit
	}
	push("main", hub.Files{ci: "on: push"})
	lagging := stage(hub.Files{"a.txt": "a"})
	base := push("main", hub.Files{ci: "on: create", workflow.Folder + "long.yml": strings.Repeat("#", 600<<10)})

	work, err := apps[0].Work(t.Context(), repos[0], base, lagging)
	ok(err)
	onBase := workflow.Files{"ci.yml": "on: create", "long.yml": workflow.Unreadable}
	want := forge.Work{Changed: forge.ChangedFiles{Paths: []string{"a.txt"}}, Own: workflow.Files{"ci.yml": "on: push"}, OnBase: onBase, OnDefault: onBase}
	if !reflect.DeepEqual(work, want) {
		t.Errorf("the work is %.200v, want %v", work, want)
	}
	work, err = apps[0].Work(t.Context(), repos[0], base, job.SHA(strings.Repeat("a", 40)))
	if err != nil || !work.Missing {
		t.Errorf("a commit that GitHub lacks gives %.200v and %v", work, err)
	}

	if head := publish(lagging); head != "" {
		t.Errorf("a commit that lags behind the workflows is published as %s", head)
	}
	current := stage(hub.Files{"a.txt": "a"})
	if first, second := publish(current), publish(current); first != current || second != current {
		t.Errorf("%s is published as %q, and on a second try as %q", current, first, second)
	}
}
