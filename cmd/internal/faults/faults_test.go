package faults

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/drover/drover/store"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	seeds     = flag.Uint64("seeds", 50, "how many seeds to play")
	traces    = flag.Bool("steps", false, "print the trace of every history, not only of the first that fails")
)

func TestHistories(t *testing.T) {
	playSeeds(t, *seeds, (*world).play, "restores", "console commands", "remarks in prompts", "questions", "answers", "notes to running coders",
		"merges", "issues filed", "fix jobs", "prove jobs", "failing old tests", "task jobs", "ask jobs", "cards ended", "cards waiting")
}

// playSeeds plays a story with this many seeds. Each thing that is wanted must happen in one of them.
func playSeeds(t *testing.T, count uint64, story func(*world), wanted ...string) {
	if testing.Short() {
		t.Skip("-short leaves out random histories")
	}
	stage := newStage(t)
	tally := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		w := stage.enact(t, seed, story)
		for what, times := range w.oracle.tally {
			tally[what] += times
		}
		if *traces || w.violation != "" && !t.Failed() {
			t.Logf("seed %d:\n%s", seed, strings.Join(w.trace, "\n"))
		}
		if w.violation == "" {
			continue
		}
		t.Errorf("seed %d: %s\nreplay: go test ./cmd/internal/faults -run '%s$' -seed %[1]d -seeds 1", seed, w.violation, t.Name())
		if flag.Lookup("test.failfast").Value.String() == "true" {
			return
		}
	}
	t.Logf("%d seeds: %v", count, tally)
	for _, what := range wanted {
		if tally[what] == 0 && *seeds >= 50 {
			t.Errorf("the histories have no %s, so they prove little", what)
		}
	}
}

// seedsAtCost is how many seeds to play of a story that costs so many times the usual.
func seedsAtCost(cost uint64) uint64 { return (*seeds + cost - 1) / cost }

func TestASeedIsOneHistory(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out random histories")
	}
	stage := newStage(t)
	for seed := *firstSeed; seed <= *firstSeed+*seeds/20; seed++ {
		if first, second := stage.play(t, seed).trace, stage.play(t, seed).trace; !slices.Equal(first, second) {
			t.Fatalf("seed %d gives\n%s\nand then\n%s", seed, strings.Join(first, "\n"), strings.Join(second, "\n"))
		}
	}
}

// stage gives each history a copy of one migrated store.
type stage struct {
	dir   string
	empty []byte
}

func newStage(t *testing.T) stage {
	// In memory where there is such a folder, since a history is a thousand commits.
	dir, err := os.MkdirTemp("/dev/shm", "drover-faults-") //nolint:usetesting // t.TempDir is on a disk.
	if err != nil {
		dir = t.TempDir()
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	path := filepath.Join(dir, "empty.db")
	db, err := store.Open(context.Background(), path, now)
	check(t, err)
	check(t, db.Close())
	empty, err := os.ReadFile(path)
	check(t, err)
	return stage{dir: dir, empty: empty}
}

func (s stage) play(t *testing.T, seed uint64) *world { return s.enact(t, seed, (*world).play) }

func (s stage) enact(t *testing.T, seed uint64, story func(*world)) (w *world) {
	path := filepath.Join(s.dir, fmt.Sprint(seed, ".db"))
	check(t, os.WriteFile(path, s.empty, 0o600))
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(24*time.Hour - storm/2) // The daily cap is renewed in the middle of the storm.
		db, err := store.New(path, now)
		check(t, err)
		w = newWorld(seed, db, path)
		story(w)
		w.end()
		check(t, db.Close())
		if w.store != db {
			check(t, w.store.Close())
		}
	})
	check(t, os.Remove(path))
	check(t, os.RemoveAll(path+".backup"))
	return w
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
