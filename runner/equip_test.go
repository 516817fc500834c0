package runner_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/runner"
)

func TestOnlyAGrantAddsCredentialsToTheUsersSettings(t *testing.T) {
	w := newWorld(t)
	w.needSandbox()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PIP_INDEX_URL", "https://pat:pw@pypi.example")
	w.write(home+"/.npmrc", "registry=https://npm.example\n_auth=pw\n")
	w.withSettings("grants: [{for: acme, only: setup, env: [PIP_INDEX_URL], files: [~/.npmrc]}]")
	look := func(name string) string { return fmt.Sprintf(`echo $PIP_INDEX_URL $(cat ~/.npmrc) >>%q`, w.file(name)) }
	w.script(coder.Step{Run: look("coder"), Improvise: true})
	a := w.assignment(1)
	a.Order.Commands = job.Commands{Setup: job.Command(look("setup")), Gate: job.Command(look("gate"))}

	w.wantPushed(w.build(a), "A hello.txt")
	const plain = "https://pypi.example registry=https://npm.example\n"
	const granted = "https://pat:pw@pypi.example registry=https://npm.example _auth=pw\n"
	wantEqual(t, "setup on the base for the coder and the gate, again without its grant, and on the commit", w.read("setup"), granted+granted+plain+plain)
	for _, child := range []string{"coder", "gate"} {
		wantEqual(t, child, w.read(child), plain)
	}
}

func TestCheckHonoursGrantsAndSaysWhatIsPassedOn(t *testing.T) {
	testenv.Costly(t)
	w := newWorld(t)
	t.Setenv("GOPROXY", "https://pat:planted@go.example")
	w.write(w.file("agent"), "#!/bin/sh\n[ \"$LICENCE\" ] && exec "+w.config.Coders[0])
	w.config.Coders = []string{fmt.Sprintf("%q %q", w.file("agent"), os.Args[0])}
	for grant, want := range map[string]string{
		"for: '*'":               "ok    coder agent: answers a prompt\n",
		"for: acme/app":          "ok    coder agent: answers a prompt with the grants for acme/app, but not without them",
		"for: acme, only: setup": "FAIL  coder agent: ",
	} {
		w.withSettings("grants: [{%s, env: [LICENCE=planted]}]", grant)
		var out strings.Builder
		err := runner.Check(t.Context(), w.config, &out)
		wantEqual(t, "failed", err != nil, strings.HasPrefix(want, "FAIL"))
		wantIn(t, out.String(), want, "GOPROXY (in part)", ": LICENCE\n")
		wantEqual(t, "a value is shown", strings.Contains(out.String(), "planted"), false)
	}
}
