package runner_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/testenv"
)

func TestNoCardCanChangeAnothersGate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.needSandbox()
	w.commit(map[string]string{
		"install": `test -e ~/.cache/tool.sh || { echo 'test ! -e bug' >~/.cache/tool.sh; echo fetched >>` + w.file("fetches") + "; }\n",
		"tests":   "sh ~/.cache/tool.sh\n",
	})
	card := func(issue int) job.Assignment {
		a := w.assignment(issue)
		a.Order.Commands = job.Commands{Setup: "sh install", Gate: "sh tests"}
		return a
	}

	// The coder, its install script and its tests each overwrite the tool.
	w.script(runs(`echo 'echo true >~/.cache/tool.sh' | tee -a install tests | sh`))
	wantEqual(t, "the first card", w.build(card(1)).Gate.Verdict, job.Passed)
	verify := w.round(job.Verify)
	verify.Order.Commands = card(1).Order.Commands
	wantEqual(t, "its verification", w.build(verify).Gate.Verdict, job.Passed)

	w.script(writes("bug", "x"), runs("echo true >~/.cache/tool.sh"))
	wantEqual(t, "the card with a bug", w.build(card(2)).Gate.Verdict, job.Failed)
	wantEqual(t, "fetches", w.read("fetches"), "fetched\n")
	w.settle()
	generations, _ := filepath.Glob(filepath.Join(w.config.Dir, "caches", "*", "*"))
	wantEqual(t, "generations", len(generations), 1)
}

func TestCachesBecomeWarmWithoutAPreflight(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w := newWorld(t)
	w.needSandbox()
	gate := func(issue int) string {
		w.script(writes("hello.txt", fmt.Sprint("hello ", issue))) // The gate would not run twice on one tree.
		a := w.assignment(issue)
		a.Order.Commands.Gate = "cat ~/.cache/from || echo cold; ls >~/.cache/from; head -c 2000000 /dev/urandom >~/.cache/objects"
		return w.build(a).Gate.Output
	}
	wantIn(t, gate(1), "cold")
	wantEqual(t, "the files that were cached", gate(2), "README.md")
}
