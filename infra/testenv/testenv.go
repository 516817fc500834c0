// Package testenv gives tests the real things they run against, and skips
// them, saying what to install, where one is missing.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Missing skips t for want of something. With DROVER_TEST_ALL=1 it fails t
// instead, so that CI cannot go green by skipping.
func Missing(t testing.TB, what, install string) {
	t.Helper()
	if runsAll() {
		t.Fatalf("needs %s: %s", what, install)
	}
	t.Skipf("needs %s: %s", what, install)
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name, install string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name, install)
	}
	return path
}

// NPM returns the path of a file below node_modules of the pinned npm test
// dependencies.
func NPM(t testing.TB, file string) string {
	t.Helper()
	path := filepath.Join(Root(), "testdata", "npm", "node_modules", filepath.FromSlash(file))
	if _, err := os.Stat(path); err != nil {
		Missing(t, file, "run `npm install --no-save --ignore-scripts` in testdata/npm")
	}
	return path
}

// root is found at the start, while a test still stands in its package's folder.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Root returns the top folder of the source tree.
func Root() string { return root }

// patience is generous, because it is spent only by a test that fails. On a busy
// machine, the demo's whole story takes over three minutes under the race detector.
const patience = 8 * time.Minute

// Eventually waits until holds reports true, and fails t if it never does.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := 2 * time.Millisecond; !holds(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(pause)
	}
}
