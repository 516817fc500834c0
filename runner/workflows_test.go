package runner_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
)

const ciFile = ".github/workflows/ci.yml"

// withoutWorkflowsPermission has the origin refuse a ref whose workflows differ from
// main's, as GitHub does. Its first answer is that it ran out of time.
func (w *world) withoutWorkflowsPermission() {
	w.commit(map[string]string{ciFile: "uses: v1\n"})
	hook := filepath.Join(w.origin, ".git", "hooks", "pre-receive")
	w.write(hook, `#!/bin/sh
read old new ref
if mkdir timed-out 2>/dev/null; then
	echo 'Unable to determine if workflow can be created or updated due to timeout'; exit 1
fi
git diff --quiet main "$new" -- .github/workflows && exit
echo 'refusing to allow a GitHub App to create or update workflow ci.yml without `+"`workflows`"+` permission'; exit 1
`)
	if err := os.Chmod(hook, 0o700); err != nil {
		w.t.Fatal(err)
	}
}

// whileCoding runs a build, and commits to main before the coder has finished.
func (w *world) whileCoding(onMain map[string]string) job.Result {
	w.script(writes("README.md", "# Mine\n"), coder.Step{Record: w.file("started")}, coder.Step{WaitFor: w.file("go")})
	w.start()
	w.offers <- w.assignment(1)
	w.await("started")
	w.commit(onMain)
	w.write(w.file("go"), "")
	return w.result()
}

func TestABuildOutlastsABumpOfTheBasesWorkflows(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w := newWorld(t)
	w.withoutWorkflowsPermission()
	result := w.whileCoding(map[string]string{ciFile: "uses: v2\n"})
	w.wantPushed(result, "M README.md")
	wantIn(t, strings.Join(result.Notes, "\n"), "workflows")
}

func TestABuildThatConflictsTakesTheBasesWorkflowsAlone(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w := newWorld(t)
	w.withoutWorkflowsPermission()
	w.wantPushed(w.whileCoding(map[string]string{ciFile: "uses: v2\n", "README.md": "# Theirs\n"}), "M "+ciFile, "M README.md")
	wantEqual(t, "the file", w.git("show", "drover/issue-1:README.md"), "# Mine")
}

func TestACodersOwnChangeToAWorkflowIsStillRefused(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w := newWorld(t)
	w.withoutWorkflowsPermission()
	w.script(writes(ciFile, "uses: mine\n"))
	w.wantFailure(w.build(w.assignment(1)), job.Unpublishable, "`workflows` permission")
}

func TestACheckpointOutlastsABumpOfTheBasesWorkflows(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w := newWorld(t)
	w.withoutWorkflowsPermission()
	w.config.CheckpointEvery = 50 * time.Millisecond
	w.script(coder.Step{Record: w.file("started")}, coder.Step{WaitFor: w.file("go")}, writes("half.txt", "half"), coder.Step{Hang: true})
	stop := w.start()
	w.offers <- w.assignment(1)
	w.await("started")
	w.commit(map[string]string{ciFile: "uses: v2\n"})
	w.write(w.file("go"), "")
	testenv.Eventually(t, "there is a checkpoint", func() bool { return w.checkpointed() == "half.txt" })
	stop()

	w.config.Dir = t.TempDir()
	w.rules()
	a := w.assignment(1)
	a.Checkpoints = []job.SHA{job.SHA(w.git("rev-parse", job.CheckpointRef(1)))}
	w.wantPushed(w.build(a), "A half.txt", "A hello.txt")
}
