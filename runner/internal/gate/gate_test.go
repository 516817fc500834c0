package gate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/secret"
)

var auto = job.Commands{Setup: job.Auto, Gate: job.Auto}

func scripts(list string) []byte { return []byte(`{"scripts": {` + list + `}}`) }

func TestResolve(t *testing.T) {
	for _, c := range []struct {
		base        Files
		setup, gate string
	}{
		{Files{"README.md": nil}, "", ""},
		{Files{manifest: scripts(`"verify": "x", "ci": "x"`), "pnpm-lock.yaml": nil, "Makefile": []byte("gate:")}, "pnpm install --frozen-lockfile", "pnpm run ci"},
		{Files{manifest: scripts(`"test": "x"`), "package-lock.json": nil, "Makefile": []byte("check:\nlint ci: a\r\n")}, "npm ci", "make ci"},
		{Files{manifest: scripts(`"test": "x", "typecheck": "x"`), "yarn.lock": nil, "go.mod": nil}, "yarn install --frozen-lockfile", "yarn run typecheck && yarn run test"},
		{Files{manifest: append([]byte("\ufeff"), scripts(`"//": [], "check": "x"`)...), "yarn.lock": nil, ".yarnrc.yml": nil}, "yarn install --immutable", "yarn run check"},
		{Files{manifest: scripts(`"build": "x"`), "bun.lock": nil, "uv.lock": nil}, "bun install --frozen-lockfile && uv sync --frozen", "bun run build"},
		{Files{manifest: scripts(`"test": "echo \"Error: no test specified\" && exit 1"`)}, "", ""},
		{Files{manifest: []byte("{"), "Cargo.toml": nil}, "", "cargo check --all-targets && cargo test"},
		{Files{"Makefile": []byte(".PHONY: ci\ngate := 1\nci ::= 2\n# check:\npre-check: check\n\techo check: x\n"), "go.mod": nil}, "", "go vet ./... && go test ./..."},
		{Files{"justfile": []byte("gate := 'x'\nbuild ci:\n@check mode='all': build\n")}, "", "just check"},
	} {
		if plan := Resolve(auto, c.base); plan.setup != c.setup || plan.gate != c.gate {
			t.Errorf("%q gave setup %q and gate %q, want %q and %q", c.base, plan.setup, plan.gate, c.setup, c.gate)
		}
	}
}

func TestVerdicts(t *testing.T) {
	for line, want := range map[job.Command]job.Verdict{
		"true": job.Passed, "sleep 200 & true": job.Passed, "seq 100000; false": job.Failed, "exit 139": job.Failed,
		"exit 137": job.NoVerdict, "kill $$": job.NoVerdict, "sleep 200": job.NoVerdict,
	} {
		t.Run(string(line), func(t *testing.T) {
			t.Parallel()
			sh := Shell{Dir: t.TempDir(), Env: process.Environment(), Start: process.Start, Secrets: new(secret.Set), Timeout: time.Minute}
			if line == "sleep 200" {
				sh.Timeout = 50 * time.Millisecond
			}
			got, err := Resolve(job.Commands{Gate: line}, nil).Judge(t.Context(), sh, nil)
			if err != nil || got.Verdict != want || len(got.Output) > job.MaxOutput {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

func TestRewrittenScriptMustAlsoPassAsTheBaseHasIt(t *testing.T) {
	testenv.Program(t, "npm", "apt-get install npm")
	// The base's gate passes if it sees the dependency that the work added.
	plan := Resolve(auto, Files{manifest: scripts(`"gate": "npm run inner", "inner": "grep -q 'new-de[p]' package.json"`)})
	for work, want := range map[string]job.Verdict{
		`{"scripts": {"gate": "npm run inner", "inner": "true"}}`:         job.Failed,
		`{"scripts": {"gate": "true"}, "dependencies": {"new-dep": "1"}}`: job.Passed,
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, manifest), []byte(work), 0o644); err != nil {
			t.Fatal(err)
		}
		env := append(process.Environment(), "HOME="+t.TempDir(), "npm_config_update_notifier=false", "npm_config_offline=true")
		got, err := plan.Judge(t.Context(), Shell{Dir: dir, Env: env, Start: process.Start, Secrets: new(secret.Set), Timeout: time.Minute}, Files{manifest: []byte(work)})
		if err != nil || got.Verdict != want || !strings.Contains(got.Output, "changes package.json") {
			t.Errorf("%s gave %+v, %v", work, got, err)
		}
		if after, _ := os.ReadFile(filepath.Join(dir, manifest)); string(after) != work {
			t.Errorf("the work became %s", after)
		}
	}
}
