package e2e

import (
	"testing"

	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/infra/sim/hub"
)

func TestDoctorTriesTheQueryOfACard(t *testing.T) {
	w := newWorld(t)
	expect := func(verdict doctor.Verdict, texts ...string) {
		t.Helper()
		w.expectFinding(w.examine(w.serviceEnv(), repo), verdict, doctor.Card, repo, texts...)
	}
	expect(doctor.OK, "no pull request")

	head := must(w.maintainer.Push(repo, "work", "Work", hub.Files{"a": "\n"}))
	must(w.maintainer.OpenPull(repo, "work", "main", "Work", ""))
	check(w.hub.ReportPrivateCheck(repo, head, "audit", "success"))
	expect(doctor.OK, "#1", "checkSuites.nodes.1.app")

	w.hub.SetQuirks(hub.Quirks{Forbidden: "repository.pullRequest.reviews"})
	expect(doctor.Problem, "`repository.pullRequest.reviews`")
	w.hub.SetQuirks(hub.Quirks{Forbidden: "repository.pullRequest.commits.nodes.*.commit.statusCheckRollup"})
	expect(doctor.Problem, "hides checks", "/acme/app/pull/1")

	w.hub.SetQuirks(hub.Quirks{})
	w.setPolicy(autoMerge)
	check(w.hub.SetRules(repo, "main", hub.Rules{Classic: true, Restricted: true}))
	expect(doctor.Warning, "restricts who can push to main")
	if writes := w.hub.Counts().Writes; writes != countTokens(w.hub.Calls()) {
		t.Errorf("the doctor made %d writes, not all of them for tokens", writes)
	}
}

func countTokens(calls []hub.Call) (count int) {
	for _, call := range calls {
		if call.Route == "/app/installations/{installation_id}/access_tokens" {
			count++
		}
	}
	return count
}
