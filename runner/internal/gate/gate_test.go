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
	plan := Resolve(auto, Files{"package.json": scripts(`"gate": "npm run inner", "inner": "grep -q 'new-de[p]' package.json"`)})
	for work, want := range map[string]job.Verdict{
		`{"scripts": {"gate": "npm run inner", "inner": "true"}}`:         job.Failed,
		`{"scripts": {"gate": "true"}, "dependencies": {"new-dep": "1"}}`: job.Passed,
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "package.json"), []byte(work), 0o644); err != nil {
			t.Fatal(err)
		}
		env := append(process.Environment(), "HOME="+t.TempDir(), "npm_config_update_notifier=false", "npm_config_offline=true")
		got, err := plan.Judge(t.Context(), Shell{Dir: dir, Env: env, Start: process.Start, Secrets: new(secret.Set), Timeout: time.Minute}, Files{"package.json": []byte(work)})
		if err != nil || got.Verdict != want || !strings.Contains(got.Output, "changes package.json") {
			t.Errorf("%s gave %+v, %v", work, got, err)
		}
		if after, _ := os.ReadFile(filepath.Join(dir, "package.json")); string(after) != work {
			t.Errorf("the work became %s", after)
		}
	}
}
