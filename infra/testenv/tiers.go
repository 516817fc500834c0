package testenv

import (
	"flag"
	"os"
	"runtime"
	"strconv"
	"testing"
)

// runsAll is true in CI, which leaves no test out.
func runsAll() bool { return os.Getenv("DROVER_TEST_ALL") == "1" }

// Slow leaves t out of -short. CI still runs it there, with the race detector.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() && !runsAll() {
		t.Skip("-short leaves out slow tests")
	}
}

// RunsCostly reports whether the costliest tests are wanted: by CI, or by someone
// who has chosen tests with -run.
func RunsCostly() bool {
	return runsAll() || flag.Lookup("test.run").Value.String() != ""
}

// Costly leaves t out of a plain `go test`, which has to stay quick enough to run before each push.
func Costly(t testing.TB) {
	t.Helper()
	Slow(t)
	if !RunsCostly() {
		t.Skip("it is costly: name it with -run, or set DROVER_TEST_ALL=1")
	}
}

// WaitSideBySide is for the TestMain of a package whose tests wait for other processes.
// It runs more of them at once than there are cores, unless -parallel is given. It must
// come before the flags are parsed.
func WaitSideBySide() error {
	const testsPerCore = 3
	return flag.Set("test.parallel", strconv.Itoa(testsPerCore*runtime.GOMAXPROCS(0)))
}
