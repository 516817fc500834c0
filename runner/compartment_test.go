package runner_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
)

// found runs the gate on a pull request, and returns the private things that it comes by.
func (w *world) found(setup job.Command, adapt func(*job.Assignment)) string {
	a := w.round(job.Verify)
	// A gate that passed would not be run again.
	look := fmt.Sprintf("cat installed ~/.cache/private 2>/dev/null | xargs >%q; false", w.file("found"))
	a.Order.Commands = job.Commands{Setup: setup, Gate: job.Command(look)}
	adapt(&a)
	w.build(a)
	return strings.TrimSpace(w.read("found"))
}

func TestAStrangersCodeReadsNoPackageThatAGrantHasFetched(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.needSandbox()
	w.withSettings("grants: [{for: acme, only: setup, env: [REGISTRY_LOGIN=planted]}]")
	w.onBranch(map[string]string{"theirs": ""})
	const setup = `test -z "$REGISTRY_LOGIN" || { echo package >installed; echo tarball >~/.cache/private; }`
	by := func(guest job.Guest) func(*job.Assignment) {
		return func(a *job.Assignment) { a.Order.Guest = &guest }
	}
	wantEqual(t, "a colleague finds", w.found(setup, by(job.Guest{})), "package tarball")
	wantEqual(t, "a stranger finds", w.found(setup, by(job.Guest{Foreign: true})), "")
	wantIn(t, w.transcribed(), "setup ran without the runner's grants")
	wantEqual(t, "a bot's update finds", w.found(setup, by(job.Guest{Foreign: true, BotsUpdate: true})), "package tarball")
}

func TestWhatIsCachedOfAPrivateSiblingIsOnlyForJobsThatHaveIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.needSandbox()
	with := func(a *job.Assignment) { a.Siblings.Given = privateLib(w) }
	preflight := w.assignment(2)
	preflight.Order.Kind = job.Preflight
	preflight.Order.Commands = job.Commands{Setup: "echo compiled >~/.cache/private", Gate: "true"}
	with(&preflight)
	w.build(preflight)
	w.onBranch(map[string]string{"theirs": ""})
	wantEqual(t, "a job with the sibling finds", w.found("", with), "compiled")
	wantEqual(t, "a job without it finds", w.found("", func(*job.Assignment) {}), "")
}

func TestWorkThatHasReadAPrivateSiblingIsInNoOtherJobsMirror(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.needSandbox()
	search := fmt.Sprintf("git cat-file --batch --batch-all-objects | grep -ac 'copied tex[t]' >>%q; touch looked", w.file("found"))
	w.script(runs(search + "; echo copied text >copy"))
	w.setIntercept(func(rw http.ResponseWriter, r *http.Request) bool {
		isPush := strings.HasSuffix(r.URL.Path, "/git-receive-pack")
		if isPush {
			http.Error(rw, "no", http.StatusForbidden)
		}
		return isPush
	})
	for issue, siblings := range [][]job.Sibling{privateLib(w), privateLib(w), nil} {
		a := w.assignment(issue + 1)
		a.Siblings.Given = siblings
		w.wantFailure(w.build(a), job.Unpublishable, "refused")
	}
	wantEqual(t, "copies that the first job finds, one with the sibling, and one without", w.read("found"), "0\n1\n0\n")
}

func privateLib(w *world) []job.Sibling {
	return []job.Sibling{{Repository: job.Repository{ID: 7, Name: "acme/lib", CloneURL: w.URL + "/app.git"}, Private: true}}
}

func TestAJobThatLacksASubmoduleDoesNotCallTheBaseRed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.withSubmodules()
	w.script(writes("hello.txt", "hello"))
	a := w.gated("test -e private/README.md")
	a.Order.Preflight = true
	a.Siblings = job.Siblings{Withheld: true, Refusals: []string{"The job did without it."}}
	result := w.build(a)
	if result.Failure != nil || result.Gate.Verdict != job.Failed {
		t.Errorf("got %+v and %+v", result.Failure, result.Gate)
	}
	wantIn(t, fmt.Sprint(result.Notes), "The job did without it.")
}
