package testenv

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
)

func inNamespaces(ctx context.Context, command ...string) *exec.Cmd {
	args := []string{"--dev-bind", "/", "/", "--proc", "/proc", "--unshare-net", "--unshare-pid", "--die-with-parent", "--"}
	return exec.CommandContext(ctx, "bwrap", append(args, command...)...)
}

// bubblewrapProblem is found out at its first use, which must have the usual PATH.
var bubblewrapProblem = sync.OnceValue(func() error {
	if output, err := inNamespaces(context.Background(), "true").CombinedOutput(); err != nil {
		return fmt.Errorf("%w %s", err, bytes.TrimSpace(output))
	}
	return nil
})

// NeedSandbox marks t as costly, and skips it where bubblewrap does not start.
func NeedSandbox(t *testing.T) {
	t.Helper()
	Costly(t)
	if err := bubblewrapProblem(); err != nil {
		Missing(t, "a bubblewrap that starts", fmt.Sprintf("install it, and allow user namespaces (Linux only; %v)", err))
	}
}

// SandboxMode is the --sandbox of the tests' runners: the backend that
// DROVER_TEST_SANDBOX names, or bubblewrap, or off where there is none. It is also
// off where costly tests are left out, because every job then takes much less time.
func SandboxMode() string {
	if !RunsCostly() || bubblewrapProblem() != nil {
		return "off"
	}
	return cmp.Or(os.Getenv("DROVER_TEST_SANDBOX"), "bubblewrap")
}
