package hub_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/infra/sim/hub"
)

func (w *world) headOf(selection string) answer {
	w.t.Helper()
	return w.bot.ask(`ref(qualifiedName:"work"){target{... on Commit{%s}}}`, selection).only("target")
}

func TestOwnCheckRuns(t *testing.T) {
	w := newWorld(t)
	_, head := w.pull("work", hub.Files{"a": "a"})
	w.bot.get("R/commits/work/check-suites").has("check_suites.*.status", "queued", "check_suites.0.latest_check_runs_count", "0")
	w.headOf("statusCheckRollup{state}").has("", "null")
	w.as(w.maintainer).do(403, "POST R/check-runs", `{"name":"x","head_sha":%q}`, head)
	w.bot.do(422, "POST R/check-runs", `{"name":"x","head_sha":"work"}`)

	id := w.bot.do(201, "POST R/check-runs", `{"name":"review","head_sha":%q}`, head).has("status", "queued", "pull_requests.*.number", "1").at("id")
	run, note := "R/check-runs/"+id, `{"path":"a","start_line":1,"end_line":1,"annotation_level":"warning","message":"m"}`
	w.bot.do(422, "PATCH "+run, `{"output":{"title":"t","summary":%q}}`, strings.Repeat("é", 40000))
	for _, unfit := range []string{`"end_line":2,"start_column":1`, `"end_line":0`, `"end_line":1,"raw_details":"` + strings.Repeat("x", 1<<16) + `"`} {
		w.bot.do(422, "PATCH "+run, `{"output":{"title":"t","summary":"s","annotations":[%s]}}`, strings.Replace(note, `"end_line":1`, unfit, 1))
	}
	w.bot.do(200, "PATCH "+run, `{"output":{"title":"t","summary":"s","text":"long","annotations":[%s]}}`, note)
	w.bot.do(200, "PATCH "+run, `{"conclusion":"neutral","output":{"title":"t","summary":"s","annotations":[%s]},
		"actions":[{"label":"Fix","description":"d","identifier":"fix"}]}`, note)
	w.bot.get(run).has("status", "completed", "output.text", "null")
	w.bot.get(run+"/annotations").has("#", "2")
	w.headOf("statusCheckRollup{state}").has("state", "SUCCESS")
	check(w.PressButton(app, must(strconv.ParseInt(id, 10, 64)), "fix", "maintainer"))
}

func TestActions(t *testing.T) {
	w := newWorld(t)
	_, head := w.pull("work", hub.Files{"a": "a"})
	check(w.HoldWorkflow(app, head, ""))
	w.headOf("checkSuites(first:9){nodes{conclusion app{slug}}}").has("nodes.*.conclusion", "null,ACTION_REQUIRED", "nodes.1.app.slug", "github-actions")
	run := "R/actions/runs/" + w.bot.get("R/actions/runs?status=action_required&head_sha="+head).at("workflow_runs.0.id")
	w.as(w.maintainer).do(201, "POST "+run+"/approve", "")

	check(w.ReportCheck(app, head, hub.Check{Name: "build"}))
	check(w.ReportCheck(app, head, hub.Check{Name: "test", Conclusion: "failure", Log: "boom\n"}))
	w.bot.do(403, "POST "+run+"/rerun-failed-jobs", "").says("already running")
	check(w.ReportCheck(app, head, hub.Check{Name: "build", Conclusion: "success"}))
	id := w.bot.get(run+"/jobs").has("jobs.*.conclusion", "success,failure").at("jobs.1.id")
	job := "R/actions/jobs/" + id
	w.bot.get(job).has("name", "test")
	w.bot.do(403, "PATCH R/check-runs/"+id, `{"conclusion":"success"}`)
	log := w.bot.do(302, "GET "+job+"/logs", "").header.Get("Location")
	w.bot.do(403, "GET "+log, "")
	client{w: w}.get(log).says("Z boom")
	w.pass(time.Minute)
	client{w: w}.do(403, "GET "+log, "")

	w.bot.do(201, "POST "+run+"/rerun-failed-jobs", "")
	w.equal("reruns", must(w.Reruns(app)), []hub.Rerun{{SHA: head, Workflow: "CI", Name: "test"}})
	w.headOf("statusCheckRollup{state}").has("state", "PENDING")
	check(w.ReportCheck(app, head, hub.Check{Name: "test", Conclusion: "success"}))
	w.bot.get(run).has("conclusion", "success", "run_attempt", "2")
	w.bot.get("R/commits/work/check-runs?filter=all").has("total_count", "3")
	latest := must(w.reader.CheckRuns(app, "work"))
	w.bot.do(201, "POST R/actions/jobs/"+strconv.FormatInt(latest[0].GetID(), 10)+"/rerun", "")
	check(w.ReportCheck(app, head, hub.Check{Name: "test", Conclusion: "success"}))
	w.bot.do(201, "POST "+run+"/rerun", "")
	w.equal("reruns", len(must(w.Reruns(app))), 2)
}

func TestStatuses(t *testing.T) {
	w := newWorld(t)
	_, head := w.pull("work", hub.Files{"a": "a"})
	w.bot.get("R/commits/work/status").has("state", "pending", "total_count", "0")
	w.bot.do(403, "POST R/statuses/"+head, `{"state":"success"}`)
	check(w.maintainer.SetStatus(app, head, "ci", "error"))
	w.bot.get("R/commits/work/status").has("state", "failure")
	w.equal("merge state", w.mergeState(1), "UNSTABLE")
	check(w.maintainer.SetStatus(app, head, "CI", "success"))
	w.bot.get("R/commits/work/status").has("state", "success", "total_count", "1")
	w.bot.get("R/commits/work/statuses").has("*.state", "success,error")
}
