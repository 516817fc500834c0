package e2e

import (
	"database/sql"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/store"
)

// lastRelease is the commit whose stores have format 7.
const lastRelease = "88c6f9e"

// buildLastRelease takes the source from this clone's history.
func buildLastRelease(t *testing.T) string {
	dir := t.TempDir()
	archive := exec.CommandContext(t.Context(), "git", "-C", testenv.Root(), "archive", "--output", filepath.Join(dir, "source.tar"), lastRelease)
	if said, err := archive.CombinedOutput(); err != nil {
		t.Skipf("this needs the commit %s, so run it in a full clone: %s", lastRelease, said)
	}
	// Its own packages are not optimised, which makes the build much cheaper.
	build := exec.CommandContext(t.Context(), "sh", "-c",
		`tar xf source.tar && go build -trimpath -gcflags="$(go list -m)/...=-N -l -dwarf=false" -ldflags=-w -o drover ./cmd/drover`)
	build.Dir = dir
	if said, err := build.CombinedOutput(); err != nil {
		t.Fatalf("build %s: %v\n%s", lastRelease, err, said)
	}
	return filepath.Join(dir, "drover")
}

var printedToken = regexp.MustCompile(`drv_\S+`)

// tokenFrom has the world's own program make a token, since opening the store here would migrate it.
func (w *world) tokenFrom(role string) string {
	p := startProgram(w.T, w.program, w.serviceEnv(), "token", "create", role, "--role", role)
	p.wait(w.T)
	return printedToken.FindString(p.stdout.String())
}

func (w *world) storeFormat() (format int) {
	db := must(sql.Open("sqlite", w.store))
	defer db.Close()
	check(db.QueryRowContext(w.Context(), `SELECT version FROM schema_migrations`).Scan(&format))
	return format
}

// To try a release's archive, unpack it and name its program in E2E_DROVER.
func TestCardsOfTheLastReleaseGoOnToTheirMerge(t *testing.T) {
	testenv.Costly(t)
	w := newWorld(t)
	w.program = buildLastRelease(t)
	w.store = filepath.Join(t.TempDir(), "drover.db")
	w.runnerToken = w.tokenFrom("runner")
	w.apiToken = w.tokenFrom("read")
	w.setPolicy(autoMerge + "solve: false\n")
	w.startService()
	w.run(coder.Script{
		{Match: "blocked.txt", Steps: []coder.Step{{Say: "I will not."}}},
		{Match: "building.txt", Steps: w.held()[0].Steps},
	}, "--slots", "1", "--sandbox", "auto")

	inReview := w.file("review.txt")
	w.awaitNext(inReview, "Waiting for CI")
	blocked := w.file("blocked.txt")
	w.awaitBlock(blocked, rule.BlockNoDiff)
	building := w.file("building.txt")
	w.awaitPrompt("building.txt")
	w.awaitLane(building, board.InProgress)
	ready := w.file("ready.txt")
	w.awaitNext(ready, "runner")
	w.awaitLane(ready, board.Ready)
	w.service.stop()
	if format := w.storeFormat(); format != 7 {
		t.Fatalf("the store has format %d", format)
	}

	// The service is upgraded first, and the old runner finishes its job.
	w.program = ""
	w.startService()
	check(w.db.Close())
	w.db = must(store.Open(t.Context(), w.store, time.Now))
	w.awaitBlock(blocked, rule.BlockNoDiff)
	w.release()
	w.awaitLane(building, board.InReview)
	w.awaitNext(ready, "upgrade")
	w.runner.stop()
	w.run(w.recording())
	w.say(blocked, "/drover retry")

	for file, number := range map[string]int{"review.txt": inReview, "blocked.txt": blocked, "building.txt": building, "ready.txt": ready} {
		w.report(w.awaitPull(number).GetHead().GetSHA(), "success")
		w.expectDone(number)
		must(w.maintainer.File(repo, "main", file))
		if builds := count(w.card(number), board.EventBuilt); builds != 1 {
			t.Errorf("%s was built %d times", file, builds)
		}
	}
}
