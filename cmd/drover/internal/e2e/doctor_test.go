package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/hub"
)

// examine runs the doctor, and checks that its exit code follows its findings.
func (w *world) examine(env []string, args ...string) doctor.Findings {
	w.Helper()
	p := start(w.T, env, append([]string{"doctor", "--json"}, args...)...)
	code := p.wait(w.T)
	var report struct {
		OK       bool
		Findings doctor.Findings
	}
	check(json.Unmarshal([]byte(p.stdout.String()), &report))
	if healthy := report.Findings.Healthy(); report.OK != healthy || healthy && code != 0 || !healthy && code != 1 {
		w.Errorf("the doctor exited with %d after %+v", code, report)
	}
	return report.Findings
}

// expectFinding looks for the texts in a finding's message, fix and URL.
func (w *world) expectFinding(findings doctor.Findings, verdict doctor.Verdict, check doctor.Check, subject string, texts ...string) {
	w.Helper()
	if !slices.ContainsFunc(findings, func(f doctor.Finding) bool {
		return f.Verdict == verdict && f.Check == check && f.Subject == subject && (verdict == doctor.OK || f.Fix != "") &&
			!slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(f.Message+f.Fix+f.URL, text) })
	}) {
		w.Errorf("no %s of %s %s with %q in %+v", verdict, subject, check, texts, findings)
	}
}

func (w *world) awaitRunner() {
	w.until("a runner is online", func() bool { return len(must(w.db.OnlineRunners(w.Context()))) > 0 })
}

func TestDoctorOnRunnersAndPolicies(t *testing.T) {
	w := newWorld(t)
	w.serve()
	w.expectFinding(w.examine(w.serviceEnv()), doctor.Problem, doctor.Runners, repo, "no runner is online")

	w.runnerToken = w.newToken("narrow", access.RoleRunner, repo)
	w.run(w.recording())
	w.awaitRunner()
	w.setPolicy("gate: make\n")
	w.settle()
	if findings := w.examine(w.serviceEnv(), "--accounts", "acme"); !findings.Healthy() {
		t.Errorf("a sound service has %+v", findings)
	}

	w.setPolicy("runs_on: [gpu]\n")
	w.expectFinding(w.examine(w.serviceEnv()), doctor.Problem, doctor.Runners, repo, "labelled `gpu`")
	w.setPolicy("gate: exit 3\n")
	w.awaitBlock(w.file("notes.md"), rule.BlockPreflight)
	w.expectFinding(w.examine(w.serviceEnv()), doctor.Problem, doctor.Runners, repo, "No runner can build on the base")
	w.setPolicy("preflight: false\n")

	w.addRepo("acme/lib", hub.Files{policyPath: "merge:\n  atuo: true\n"})
	findings := w.examine(w.serviceEnv())
	w.expectFinding(findings, doctor.OK, doctor.Runners, repo, "box", "no coder there has answered", "drover runner --check")
	w.expectFinding(findings, doctor.Problem, doctor.Runners, "acme/lib", "token", "--scope acme/lib")
	w.expectFinding(findings, doctor.Problem, doctor.Policy, "acme/lib", "drover.yml:2", "atuo", "/acme/lib/blob/HEAD/"+policyPath)

	w.addRepo("acme/.github", hub.Files{policyPath: "gaet: make\n"})
	w.expectFinding(w.examine(w.serviceEnv(), "Acme/App"), doctor.Problem, doctor.Policy, repo, "gaet", "/acme/.github/blob/")
}

func TestDoctorOnInstallations(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"initech/app", "hooli/in", "hooli/out"} {
		w.addRepo(name, nil)
	}
	must(w.hub.Install("initech"))
	must(w.hub.Install("hooli", "hooli/in"))
	granted := hub.DefaultPermissions()
	granted["contents"] = "read"
	delete(granted, "workflows")
	delete(granted, "statuses")
	check(w.hub.SetPermissions("acme", granted))

	env := append(w.serviceEnv(), "DROVER_ACCOUNTS=acme,globex,hooli")
	findings := w.examine(env)
	w.expectFinding(findings, doctor.Problem, doctor.Permissions, "acme", "contents: write", "/settings/apps/drover/permissions", "/organizations/acme/settings/installations/")
	w.expectFinding(findings, doctor.Warning, doctor.Permissions, "acme", "workflows")
	w.expectFinding(findings, doctor.Problem, doctor.Events, "acme", "send status")
	w.expectFinding(findings, doctor.OK, doctor.Permissions, "hooli")
	w.expectFinding(findings, doctor.Problem, doctor.Installation, "globex", "not installed", "/apps/drover/installations/new")
	w.expectFinding(findings, doctor.Warning, doctor.Installation, "initech", "drover accounts add initech")

	w.expectFinding(w.examine(env, "hooli/out"), doctor.Problem, doctor.Repository, "hooli/out",
		"the App is installed, but not on this repository", "/organizations/hooli/settings/installations/")
	w.expectFinding(w.examine(env, "initech/app"), doctor.Problem, doctor.Installation, "initech", "drover accounts add initech")
	check(w.hub.Suspend("hooli"))
	w.expectFinding(w.examine(env, "hooli/in"), doctor.Problem, doctor.Installation, "hooli", "suspended")
	w.expectFinding(w.examine(env, "--app-id", "1"), doctor.Problem, doctor.Key, "", "does not accept")
}

func TestDoctorOnDeliveries(t *testing.T) {
	w := newWorld(t)
	expect := func(verdict doctor.Verdict, text string, args ...string) {
		t.Helper()
		must(w.maintainer.OpenIssue(repo, "Knock", ""))
		check(w.hub.AwaitDeliveries(w.Context()))
		w.expectFinding(w.examine(w.serviceEnv(), args...), verdict, doctor.Deliveries, "", text, "/settings/apps/drover")
	}
	expect(doctor.Problem, "Start the service")
	w.serve("--webhook-secret", "another")
	expect(doctor.Problem, "the webhook secret is wrong")
	w.service.stop()
	w.serve()
	expect(doctor.Warning, "though the newest arrived")
	expect(doctor.Problem, publicURL+"/webhook", "--public-url", publicURL)
	expect(doctor.Warning, "no webhook secret", "--webhook-secret", "")
	w.hub.SetWebhookURL(w.url + "/hook")
	expect(doctor.Problem, "the wrong URL")
	w.hub.SetWebhookURL("")
	expect(doctor.Problem, "no webhook URL")
}
