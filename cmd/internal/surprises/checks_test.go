package surprises

import (
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/infra/sim/hub"
)

func TestRunsThatHoldAMerge(t *testing.T) {
	job := func(event, conclusion string) hub.Check {
		return hub.Check{Name: "lint", Event: event, Conclusion: conclusion}
	}
	for name, c := range map[string]struct {
		cause func(*world)
		says  string
	}{
		"a red push run beside a skipped pull_request run": {func(w *world) {
			w.report(job("push", "failure"), job("pull_request", "skipped"))
		}, "`lint`"},
		"a red workflow beside a green one of the same name": {func(w *world) {
			w.report(job("push", "failure"), hub.Check{Name: "lint", File: "other.yml", Conclusion: "success"})
		}, "`lint`"},
		"a red run before one that was skipped whole": {func(w *world) {
			w.report(job("pull_request", "failure"))
			check(w.hub.StartRun(repo, w.head, hub.Run{Event: "pull_request"}))
			w.report(job("pull_request", "skipped"))
		}, "`lint`"},
		"a green run before one that has no jobs yet": {func(w *world) {
			w.green()
			check(w.hub.StartRun(repo, w.head, hub.Run{}))
		}, "`CI` to finish"},
		"a workflow that failed to start": {func(w *world) {
			w.green()
			check(w.hub.StartRun(repo, w.head, hub.Run{Workflow: "Lint", Broken: true}))
		}, "runner"},
		"a private App's red check": {func(w *world) {
			w.green()
			check(w.hub.ReportPrivateCheck(repo, w.head, "audit", "failure"))
		}, "runner"},
		"a status that the App may not read": {func(w *world) {
			w.green()
			check(w.maintainer.SetStatus(repo, w.head, "audit", "failure"))
			w.revoke("statuses")
		}, "statusCheckRollup"},
		"a check that classic protection requires": {func(w *world) {
			check(w.hub.SetRules(repo, "main", hub.Rules{Classic: true, RequiredChecks: []string{"audit"}}))
			w.green()
		}, "`audit` to finish"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, autoMerge)
			w.propose()
			c.cause(w)
			w.expectHeld(c.says)
		})
	}
}

func TestRunsThatHoldNothing(t *testing.T) {
	for name, cause := range map[string]func(*world){
		"a cancelled run whose jobs have other names": func(w *world) {
			w.report(hub.Check{Name: "test (${{ matrix.os }})", Conclusion: "cancelled"})
			check(w.hub.StartRun(repo, w.head, hub.Run{}))
		},
		"a private App's green check": func(w *world) { check(w.hub.ReportPrivateCheck(repo, w.head, "audit", "success")) },
		"a run that a bot's review left unapproved": func(w *world) {
			check(w.hub.StartRun(repo, w.head, hub.Run{Workflow: "Label", Event: "pull_request_review", Held: true}))
		},
		"runs that the App may not read": func(w *world) { w.revoke("actions") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, autoMerge)
			w.propose()
			cause(w)
			w.green()
			w.expectMerged()
		})
	}
}

func TestHiddenChecksDoNotHideAMergeByHand(t *testing.T) {
	w := newWorld(t, autoMerge+"ci: false\n")
	w.propose()
	w.status(w.head, "audit")
	w.revoke("statuses")
	w.expectHeld("statusCheckRollup")
	check(w.maintainer.Merge(repo, w.pull, "squash"))
	w.expectMerged()
}

// mergeAnother merges a pull request that is no card's, on which these statuses have passed.
func (w *world) mergeAnother(statuses ...string) {
	must(w.maintainer.Push(repo, "other", "Other", hub.Files{"other.md": "\n"}))
	for _, name := range statuses {
		w.status("other", name)
	}
	check(w.maintainer.Merge(repo, must(w.maintainer.OpenPull(repo, "other", "main", "Other", "")), "squash"))
}

func TestAQuickCheckDoesNotStandForCI(t *testing.T) {
	for name, precedent := range map[string]func(*world){
		"on the base":              func(w *world) { w.status("main", "ci") },
		"on the last pull request": func(w *world) { w.mergeAnother("ci") },
		"on the base before its last push": func(w *world) {
			w.status("main", "ci")
			must(w.maintainer.Push(repo, "main", "More", hub.Files{"more.md": "\n"}))
		},
		"added since the last pull request": func(w *world) {
			w.mergeAnother("license/cla")
			w.status(must(w.maintainer.Push(repo, "main", "Add CI", hub.Files{"ci.yml": "\n"})), "ci")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, autoMerge)
			precedent(w)
			w.propose()
			w.status(w.head, "license/cla")
			w.expectHeld("`ci` to start")
			w.status(w.head, "ci")
			w.expectMerged()

			surveys := 0
			for _, call := range w.hub.Calls() {
				if strings.Contains(call.Body, "states: [MERGED]") {
					surveys++
				}
			}
			if surveys != 1 {
				t.Errorf("it took %d calls to learn what to expect", surveys)
			}
		})
	}
}

func TestTheChecksOfAnEarlierHeadAreExpected(t *testing.T) {
	for name, end := range map[string]func(*world){
		"it passes":       func(w *world) { w.status(w.head, "ci") },
		"it never starts": func(w *world) { w.pass(5 * time.Minute) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, autoMerge)
			w.propose()
			check(w.maintainer.SetStatus(repo, w.head, "ci", "failure"))
			w.poll(1)
			w.head = must(w.maintainer.Push(repo, board.Key{Number: w.issue}.Branch(), "More", hub.Files{"more.md": "\n"}))
			w.status(w.head, "license/cla")
			w.expectHeld("`ci` to start, as on an earlier commit")
			end(w)
			w.expectMerged()
		})
	}
}

func TestChecksOfTheBaseAloneAreNotWaitedFor(t *testing.T) {
	workflows := hub.Files{
		".github/workflows/deploy.yml": "on:\n  push:\n    branches: [main]\n",
		".github/workflows/go.yml":     "on:\n  pull_request:\n    paths: ['**.go']\n  push:\n    branches: [main]\n",
	}
	onBase := func(job hub.Check) func(*world) {
		job.Name, job.Conclusion = "job", "success"
		return func(w *world) { check(w.hub.ReportCheck(repo, "main", job)) }
	}
	for name, precedent := range map[string]func(*world){
		"a schedule":                  onBase(hub.Check{Workflow: "Nightly", Event: "schedule"}),
		"a workflow for pushes to it": onBase(hub.Check{Workflow: "Deploy"}),
		"a workflow for other paths":  onBase(hub.Check{Workflow: "Go"}),
		"a status that follows merges": func(w *world) {
			w.mergeAnother("ci")
			w.status("main", "deploy")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, autoMerge, workflows)
			precedent(w)
			w.propose()
			w.status(w.head, "ci")
			w.expectMerged()
		})
	}
}

func TestBothRunsOfAWorkflowAreExpected(t *testing.T) {
	w := newWorld(t, autoMerge, hub.Files{".github/workflows/ci.yml": "on: [push, pull_request]\n"})
	check(w.hub.ReportCheck(repo, "main", hub.Check{Name: "test (old matrix)", Conclusion: "success"}))
	w.propose()
	w.report(hub.Check{Name: "test", Event: "pull_request", Conclusion: "skipped"})
	w.expectHeld("`CI` to start")
	w.green()
	w.expectMerged()
}

func TestACheckThatNeverStartsIsNamed(t *testing.T) {
	w := newWorld(t, autoMerge)
	w.mergeAnother("ci", "coverage")
	w.propose()
	check(w.maintainer.SetStatus(repo, w.head, "ci", "pending"))
	w.poll(1)
	w.pass(20 * time.Minute)
	w.status(w.head, "ci")
	w.expectHeld("`coverage` to start")
	w.pass(5 * time.Minute)
	w.expectMerged()
	w.expectComments("`coverage` did not start", 1)
}

func TestAUsualLicenceCheckDoesNotStandForCIThatIsDown(t *testing.T) {
	w := newWorld(t, autoMerge)
	w.mergeAnother("ci", "license/cla")
	w.status("main", "ci")
	w.propose()
	w.status(w.head, "license/cla")
	w.poll(1)
	w.pass(5 * time.Minute)
	w.expectHeld("has started: `ci`")
	w.status(w.head, "ci")
	w.expectMerged()
}

func TestAPersonIsToldIfNoExpectedCheckStarts(t *testing.T) {
	w := newWorld(t, autoMerge)
	w.status("main", "ci")
	w.propose()
	w.status(w.head, "license/cla")
	w.poll(1)
	w.pass(5 * time.Minute)
	w.expectHeld("After 5 minutes, none of the checks that `main` usually gets has started: `ci`")
	w.expectComments("@maintainer", 1)
	w.status(w.head, "ci")
	w.expectMerged()
}
