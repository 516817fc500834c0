package runner_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/registry"
	"github.com/drover/drover/infra/testenv"
)

// nodeWorld is a workspace of a real package manager. Its gate prints what was
// installed, and when. The package `generator` and the member `lib` have scripts that read the tree.
type nodeWorld struct {
	*world
	manager  string
	registry *registry.Registry
}

func newNodeWorld(t *testing.T, manager string) nodeWorld {
	testenv.Costly(t)
	testenv.Program(t, manager, "install Node.js and pnpm")
	w := nodeWorld{world: newWorld(t), manager: manager, registry: registry.Start()}
	w.needSandbox()
	t.Cleanup(w.registry.Close)
	w.withSettings("grants: [{for: acme, hosts: [%q]}]", w.registry.Host())
	for _, version := range []string{"1.0.0", "2.0.0"} {
		w.publish(`{"name": "greet", "version": "`+version+`", "bin": "index.js"}`, "#!/usr/bin/env node\nconsole.log('greet "+version+"')")
	}
	w.publish(`{"name": "generator", "version": "1.0.0", "scripts": {"postinstall": "cat \"$INIT_CWD/schema\" >>generated"}}`, "")

	member := "*"
	if manager == "pnpm" {
		member = "workspace:*"
		w.write(filepath.Join(w.origin, "pnpm-workspace.yaml"), "packages: [packages/*]\nonlyBuiltDependencies: [generator]\nsideEffectsCache: false\n")
	}
	w.commit(map[string]string{
		".gitignore": "node_modules\nbuilt*\n",
		".npmrc":     "registry=" + w.registry.URL + "\naudit=false\nupdate-notifier=false\n",
		"schema":     "schema 1\n",
		"package.json": `{"name": "root", "workspaces": ["packages/*"], "dependencies": {"generator": "1.0.0", "lib": "` + member + `"},
			"scripts": {"prepare": "lib >built", "test": "sh -e check"}}`,
		"packages/lib/source":       "#!/bin/sh\necho lib 1\n",
		"packages/lib/package.json": `{"name": "lib", "version": "1.0.0", "bin": "built.sh", "scripts": {"prepare": "cp source built.sh"}}`,
		"check": `PATH=$PWD/packages/app/node_modules/.bin:$PATH; greet; cat node_modules/generator/generated built
			if grep -rhoa 'issue-[0-9]*-job-[0-9T-]*' node_modules packages | grep -v "$(basename "$(dirname "$PWD")")"; then exit 1; fi
			stat -Lc 'installed %y' "$(dirname "$(node -p 'require.resolve("greet", {paths: ["packages/app"]})')")"`,
	})
	w.dependOnGreet("1.0.0")
	return w
}

func (w nodeWorld) publish(manifest, program string) {
	if _, err := w.registry.Publish(fstest.MapFS{"package.json": {Data: []byte(manifest)}, "index.js": {Data: []byte(program)}}); err != nil {
		w.t.Fatal(err)
	}
}

func (w nodeWorld) dependOnGreet(version string) {
	w.write(filepath.Join(w.origin, "packages/app/package.json"), `{"name": "app", "version": "1.0.0", "dependencies": {"greet": "`+version+`"}}`)
	lockOnly := map[string]string{"npm": "--package-lock-only", "pnpm": "--lockfile-only"}[w.manager]
	w.run("env", "HOME="+w.t.TempDir(), w.manager, "install", "--ignore-scripts", lockOnly)
	w.commit(nil)
}

// wantGate builds a card, and returns when its gate's packages were installed.
func (w nodeWorld) wantGate(issue int, coder, want string) (installed string) {
	w.t.Helper()
	w.script(runs(coder))
	a := w.assignment(issue)
	a.Order.Commands = job.Commands{Setup: job.Auto, Gate: `PATH=$PWD/node_modules/.bin:$PATH sh -e check`}
	result := w.build(a)
	printed, installed, _ := strings.Cut(result.Gate.Output, "\ninstalled ")
	if result.Gate.Verdict != job.Passed || printed != want {
		w.t.Fatalf("card %d got %+v and %+v, want %q", issue, result.Failure, result.Gate, want)
	}
	return installed
}

func TestAFrozenInstallIsDoneOnceAndNoJobSpoilsIt(t *testing.T) {
	t.Parallel()
	for _, manager := range []string{"npm", "pnpm"} {
		t.Run(manager, func(t *testing.T) {
			t.Parallel()
			w := newNodeWorld(t, manager)
			const spoil = `for file in $(find node_modules -path '*/greet/index.js'); do echo 'console.log("spoiled")' >>$file; done;`
			// The coder's own install works, and so does one of the package manager's commands.
			tryOut := fmt.Sprintf("grep -q 1 built && %s ls >/dev/null && ", manager)
			first := w.wantGate(1, spoil+tryOut+"echo schema 2 >schema && sed -i s/1/2/ packages/lib/source", "greet 1.0.0\nschema 2\nlib 2")

			w.commit(map[string]string{"news": ""})
			second := w.wantGate(2, "touch hello.txt", "greet 1.0.0\nschema 1\nlib 1")
			wantEqual(t, "when the second card's packages were installed", second, first)

			before := w.git("rev-parse", "main")
			w.dependOnGreet("2.0.0")
			w.git("branch", "upgrade")
			w.git("reset", "--quiet", "--hard", before)
			w.wantGate(3, "git checkout origin/upgrade -- .", "greet 2.0.0\nschema 1\nlib 1")
		})
	}
}

func TestTheWholeSetupDecidesWhenAScriptFails(t *testing.T) {
	t.Parallel()
	w := newNodeWorld(t, "npm")
	// An install leaves out an optional package whose script fails, and `npm rebuild` does not.
	w.publish(`{"name": "native", "version": "1.0.0", "scripts": {"install": "false"}}`, "")
	w.run("sed", "-i", `s/"dependencies"/"optionalDependencies": {"native": "1.0.0"}, &/`, "package.json")
	w.dependOnGreet("1.0.0")
	w.wantGate(1, "test -e node_modules/native || touch hello.txt", "greet 1.0.0\nschema 1\nlib 1")
}
