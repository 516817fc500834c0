package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

func (w *world) policyChecks(head string) []*github.CheckRun {
	return w.checkRuns(head, "Drover policy")
}

// awaitPolicyCheck gives the annotations of a head's check as "path:line: message".
func (w *world) awaitPolicyCheck(head, conclusion string) (annotations string) {
	w.Helper()
	w.until("the head has a policy check", func() bool { return len(w.policyChecks(head)) > 0 })
	run := w.policyChecks(head)[0]
	if run.GetConclusion() != conclusion {
		w.Errorf("the check is %v, want %s", run, conclusion)
	}
	var listed []*github.CheckRunAnnotation
	check(w.maintainer.Do(http.MethodGet, fmt.Sprintf("/repos/%s/check-runs/%d/annotations", repo, run.GetID()), nil, &listed))
	for _, annotation := range listed {
		annotations += fmt.Sprintf("%s:%d: %s\n", annotation.GetPath(), annotation.GetStartLine(), annotation.GetMessage())
	}
	return annotations
}

func TestPolicyCheck(t *testing.T) {
	story := func(w *world, args ...string) {
		w.serve(args...)
		push := func(branch string, files hub.Files) string {
			w.later()
			return must(w.maintainer.Push(repo, branch, "Change it", files))
		}
		harmless := push("docs", hub.Files{"docs.md": "One\n"})
		other := must(w.maintainer.OpenPull(repo, "docs", "main", "Add docs", ""))
		reads := mentioning(fmt.Sprintf("/pulls/%d/", other))
		w.until("its files are read", func() bool { return w.countCalls(reads) > 0 })
		w.later()
		must(w.outsider.Comment(repo, other, "Looks fine."))
		check(w.maintainer.Label(repo, other, "docs"))

		head := push("rules", hub.Files{policyPath: "gate: false\r\nmerge:\r\n  atuo: true\r\n"})
		pull := must(w.maintainer.OpenPull(repo, "rules", "main", "Change the policy", ""))
		w.expectText("the annotations", w.awaitPolicyCheck(head, "failure"), policyPath+":1: gate must be", policyPath+`:3: unknown key "atuo"`)
		w.later()
		must(w.maintainer.Comment(repo, pull, "Oops."))
		head = push("rules", hub.Files{policyPath: "labels:\n  backlog: later\n"})
		if annotations := w.awaitPolicyCheck(head, "success"); annotations != "" {
			w.Errorf("a valid policy has the annotations %s", annotations)
		}

		check(w.maintainer.Merge(repo, pull, "squash"))
		w.awaitLane(must(w.maintainer.OpenIssue(repo, "Some day", "", "later")), board.Backlog)
		if posted := w.countCalls(mentioning("/check-runs")); posted != 2 || len(w.policyChecks(harmless)) != 0 || w.countCalls(reads) != 1 {
			w.Errorf("%d checks were posted, want 2; the other pull request cost %d reads, want 1", posted, w.countCalls(reads))
		}
	}
	t.Run("webhooks", func(t *testing.T) { onBothStores(t, func(w *world) { story(w) }) })
	t.Run("polling", func(t *testing.T) {
		w := newWorld(t)
		w.hub.SetWebhookURL("")
		story(w, "--webhook-secret", "", "--poll", "200ms")
	})
}

func TestPolicyCheckOnDroversOwnPull(t *testing.T) {
	w := newWorld(t)
	w.up(coder.Script{{Steps: []coder.Step{{Write: &coder.File{Path: policyPath, Content: "gaet: make\n"}}, {Improvise: true}}}})
	head := w.awaitPull(w.file("notes.md")).GetHead().GetSHA()
	w.expectText("the annotations", w.awaitPolicyCheck(head, "failure"), `:1: unknown key "gaet"`)
}

func TestAccountDefaultsApplyWithoutRestart(t *testing.T) {
	w := newWorld(t)
	w.addRepo("acme/.github", hub.Files{policyPath: "labels:\n  backlog: later\n"})
	w.serve()
	w.awaitLane(must(w.maintainer.OpenIssue(repo, "By the defaults", "", "later")), board.Backlog)

	waiting := must(w.maintainer.OpenIssue(repo, "By the new defaults", "", "someday"))
	must(w.maintainer.Push("acme/.github", "main", "Rename the label", hub.Files{policyPath: "labels:\n  backlog: someday\n"}))
	w.awaitLane(waiting, board.Backlog)

	// It is valid by itself, and not over the defaults.
	head := must(w.maintainer.Push(repo, "rules", "Rename a label", hub.Files{policyPath: "labels:\n  ready: someday\n"}))
	must(w.maintainer.OpenPull(repo, "rules", "main", "Rename a label", ""))
	w.expectText("the annotations", w.awaitPolicyCheck(head, "failure"), ":2:", "both name the label")

	w.setPolicy("labels:\n  backlog: icebox\n")
	w.awaitLane(must(w.maintainer.OpenIssue(repo, "By its own policy", "", "icebox")), board.Backlog)
}
