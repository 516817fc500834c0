package github

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/infra/sim/hub"
)

func TestTheReadyLabelGoesAheadOfOtherRepositoriesLabels(t *testing.T) {
	const count = 30
	apps, github, id := replicas(t, t.TempDir()+"/drover.db")
	for n := range count {
		if _, err := github.AddRepo(hub.Repo{Name: fmt.Sprint("acme/new-", n)}); err != nil {
			t.Fatal(err)
		}
	}
	repos, err := apps[0].Repositories(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	for _, repo := range repos {
		_ = apps[0].CreateMissingLabels(t.Context(), repo, board.LabelDefinitions(policy.Default())) // Most are told to come again.
	}
	var ready, all int
	for _, call := range github.Calls() {
		if call.Write && strings.HasSuffix(call.Path, "/labels") {
			all++
			ready += strings.Count(call.Body, `"name":"ready"`)
		}
	}
	if len(repos) < count || ready != len(repos) || all > urgentChoreBurst {
		t.Errorf("%d repositories got %d ready labels, and %d labels in all", len(repos), ready, all)
	}
}
