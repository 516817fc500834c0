package testenv

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

const isolatedTest = "DROVER_TEST_ISOLATED"

// Isolated runs the calling top-level test again in namespaces of its own, where
// the only network is loopback and no process outlives the test. It returns true
// in there, and false out here once that run has passed:
//
//	if !testenv.Isolated(t) {
//		return
//	}
func Isolated(t *testing.T) bool {
	t.Helper()
	if strings.Contains(t.Name(), "/") {
		t.Fatal("Isolated must be called by a top-level test")
	}
	if os.Getenv(isolatedTest) == t.Name() {
		return true
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	NeedSandbox(t)
	args := []string{self, "-test.v", "-test.run=^" + regexp.QuoteMeta(t.Name()) + "$"}
	if deadline, ok := t.Deadline(); ok { // The inner run's stacks are the useful ones.
		args = append(args, "-test.timeout="+(time.Until(deadline)*9/10).String())
	}
	inner := inNamespaces(t.Context(), args...)
	// A PostgreSQL server out here cannot be reached from in there.
	inner.Env = append(os.Environ(), isolatedTest+"="+t.Name(), "DROVER_TEST_POSTGRES=")
	output, err := inner.CombinedOutput()
	verdict := func(word string) bool { return bytes.Contains(output, []byte("\n--- "+word+": "+t.Name()+" (")) }
	switch {
	case err == nil && verdict("SKIP"):
		t.Skipf("skipped in isolation:\n%s", output)
	case err != nil || !verdict("PASS"):
		t.Fatalf("failed in isolation (%v):\n%s", err, output)
	}
	t.Logf("in isolation:\n%s", output)
	return false
}
