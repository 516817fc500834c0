package runner_test

import (
	"fmt"
	"testing"

	"github.com/drover/drover/app/job"
)

// grantedWorld has an install script that notes who ran it with the grant, and then does as told.
func grantedWorld(t *testing.T, install string) (*world, job.Commands) {
	w := newWorld(t)
	note := fmt.Sprintf(`test -z "$REGISTRY_LOGIN" || git grep --untracked -l 'by the code[r]' >>%q || true`, w.file("granted"))
	w.commit(map[string]string{"install": note + "\n" + install + "\n", "app": "one\n", "obsolete": ""})
	w.withSettings("grants: [{for: acme, only: setup, env: [REGISTRY_LOGIN=planted]}]")
	return w, job.Commands{Setup: "sh -e install", Gate: "test -e private.log"}
}

func TestNoJobGivesTheGrantOfSetupToACodersFiles(t *testing.T) {
	t.Parallel()
	const edit = "echo 'cp app built.log # by the coder' >>install; echo two >app; rm -f obsolete"
	onBranch := func(w *world) {
		w.git("switch", "--quiet", "--create", "drover/issue-1")
		w.run("sh", "-c", edit)
		w.commit(nil)
		w.git("switch", "--quiet", "main")
	}
	for name, prepare := range map[string]func(*world) job.Assignment{
		"a build": func(w *world) job.Assignment {
			w.script(runs(edit))
			return w.assignment(1)
		},
		"a resumed build": func(w *world) job.Assignment {
			onBranch(w)
			checkpoint := w.git("rev-parse", "drover/issue-1")
			w.git("update-ref", job.CheckpointRef(1), checkpoint)
			w.git("branch", "--quiet", "-D", "drover/issue-1")
			a := w.assignment(1)
			a.Attempt.Number = 2
			a.Checkpoints = []job.SHA{job.SHA(checkpoint)}
			return a
		},
		"a fix": func(w *world) job.Assignment {
			onBranch(w)
			w.script(runs("test -e private.log && touch fixed"))
			return w.round(job.Fix)
		},
		"a verification": func(w *world) job.Assignment {
			onBranch(w)
			w.commit(map[string]string{"other": ""})
			return w.round(job.Verify)
		},
		"a resolution": func(w *world) job.Assignment {
			onBranch(w)
			w.commit(map[string]string{"app": "three\n"})
			w.rules(on("conflict", runs("test -e private.log && echo two >app")))
			return w.round(job.Resolve)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, commands := grantedWorld(t, `test -e private.log || { test -n "$REGISTRY_LOGIN"; touch private.log; }`)
			a := prepare(w)
			a.Order.Commands = commands
			a.Order.Commands.Gate += `; grep two built.log; test ! -e obsolete; test -z "$(git status --short)"`
			result := w.build(a)
			if result.Failure != nil || result.Gate.Verdict != job.Passed {
				t.Errorf("got %+v and %+v", result.Failure, result.Gate)
			}
			wantEqual(t, "the coder's files that met the grant", w.read("granted"), "")
		})
	}
}

func TestAForeignPullRequestGetsNoGrant(t *testing.T) {
	t.Parallel()
	for foreign, want := range map[bool]string{false: "setup mint\ngate mint\n", true: "setup\ngate\n"} {
		w := newWorld(t)
		w.withSettings("grants: [{for: acme, env: [FLAVOUR=mint]}]")
		w.git("switch", "--quiet", "--create", "drover/issue-1")
		w.commit(map[string]string{"theirs": ""})
		w.git("switch", "--quiet", "main")
		look := func(name string) job.Command {
			return job.Command(fmt.Sprintf("echo %s $FLAVOUR >>%q", name, w.file("seen")))
		}
		a := w.round(job.Verify)
		a.Order.Guest = &job.Guest{Author: "pat", Foreign: foreign}
		a.Order.Commands = job.Commands{Setup: look("setup"), Gate: look("gate")}
		w.build(a)
		wantEqual(t, fmt.Sprint("what is seen when foreign is ", foreign), w.read("seen"), want)
	}
}

func TestSecretThatSetupSavesIsErased(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.needSandbox()
	w.withSettings("grants: [{for: acme, only: setup, env: [NPM_TOKEN=npm_planted0123456789]}]")
	w.commit(map[string]string{".npmrc": "fund=false\n"})
	w.script(runs(fmt.Sprintf("cat .npmrc ~/.cache/login >%q", w.file("seen"))), writes("hello.txt", "hello"))
	a := w.gated("true")
	a.Order.Commands.Setup = `test -z "$NPM_TOKEN" || printf 'audit=false\n_authToken=%s\n' "$NPM_TOKEN" | tee -a .npmrc >~/.cache/login`
	w.wantPushed(w.build(a), "A hello.txt")
	wantEqual(t, "what the coder read", w.read("seen"), "fund=false\naudit=false\naudit=false\n")
}

func TestWorkThatBreaksAGrantedSetupIsRed(t *testing.T) {
	t.Parallel()
	w, commands := grantedWorld(t, "test ! -e broken; touch private.log")
	w.script(writes("broken", "x"))
	a := w.assignment(1)
	a.Order.Commands = commands
	wantEqual(t, "gate", w.build(a).Gate, job.Gate{Verdict: job.Failed, Command: "sh -e install"})
}

func TestSetupThatAlwaysNeedsItsGrant(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		coder string
		want  job.Verdict
		words string
	}{
		"stands for work that it does not read": {"echo 'by the coder' | tee -a README.md db/notes.md", job.Passed, "it ran on the base and not on this work"},
		"is not given a changed script":         {"echo '# by the coder' >>install", job.NoVerdict, "no such grant is given to `install`"},
		"does not pass off the base's build":    {"echo 'by the coder' >app", job.NoVerdict, "no such grant is given to `app`"},
		"would read a new file like the others": {"echo two >db/2.sql", job.NoVerdict, "no such grant is given to `db/2.sql`"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.commit(map[string]string{"app": "one\n", "db/1.sql": "one\n", "install": `rm -f private.log; test -n "$REGISTRY_LOGIN"; cat app db/*.sql >private.log` + "\n"})
			w.withSettings("grants: [{for: acme, only: setup, env: [REGISTRY_LOGIN=planted]}]")
			w.script(runs(c.coder))
			a := w.gated("test -e private.log")
			a.Order.Commands.Setup = "sh -e install"
			result := w.build(a)
			wantEqual(t, "verdict", result.Gate.Verdict, c.want)
			wantIn(t, fmt.Sprint(result.Gate.Output, result.Notes), c.words)
		})
	}
}
