package testenv

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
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
	if output, err := inNamespaces(t, "true").CombinedOutput(); err != nil {
		Missing(t, "network and PID namespaces", fmt.Sprintf("allow user namespaces (%s)", bytes.TrimSpace(output)))
	}
	args := []string{self, "-test.v", "-test.run=^" + regexp.QuoteMeta(t.Name()) + "$"}
	if deadline, ok := t.Deadline(); ok { // The inner run's stacks are the useful ones.
		args = append(args, "-test.timeout="+(time.Until(deadline)*9/10).String())
	}
	inner := inNamespaces(t, args...)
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

func inNamespaces(t *testing.T, command ...string) *exec.Cmd {
	t.Helper()
	bwrap := Program(t, "bwrap", "install bubblewrap (Linux only)")
	args := []string{"--dev-bind", "/", "/", "--proc", "/proc", "--unshare-net", "--unshare-pid", "--die-with-parent", "--"}
	return exec.CommandContext(t.Context(), bwrap, append(args, command...)...)
}

const openCodeConfig = `{"autoupdate":false,"share":"disabled","model":"mock/m1","enabled_providers":["mock"],` +
	`"permission":{"edit":"ask","bash":"ask"},` +
	`"provider":{"mock":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":%q,"apiKey":"dummy"},` +
	`"models":{"m1":{"tool_call":true,"limit":{"context":100000,"output":4000},"cost":{"input":3,"output":15}}}}}}`

// OpenCode returns the command line of the pinned OpenCode as an ACP agent,
// quoted as for a shell, and the whole environment that makes it work offline
// against the scripted model at modelURL. The model is also its proxy, so that
// it hears of any attempt to reach the outside. Only an Isolated test may call it.
func OpenCode(t *testing.T, modelURL, home string) (command string, env []string) {
	t.Helper()
	if os.Getenv(isolatedTest) == "" {
		t.Fatal("a real agent runs only in an Isolated test")
	}
	// The package's install script, which is never run, would only link this binary.
	program := NPM(t, "opencode-"+runtime.GOOS+"-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1)+"/bin/opencode")
	temp := filepath.Join(home, "tmp")
	if err := os.MkdirAll(temp, 0o700); err != nil {
		t.Fatal(err)
	}
	return "'" + strings.ReplaceAll(program, "'", `'\''`) + "' acp", []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + home,
		"TMPDIR=" + temp,
		"HTTP_PROXY=" + modelURL,
		"HTTPS_PROXY=" + modelURL,
		"NO_PROXY=127.0.0.1,localhost",
		"AWS_EC2_METADATA_DISABLED=true",
		"OPENCODE_CONFIG_CONTENT=" + fmt.Sprintf(openCodeConfig, modelURL+"/v1"),
		"OPENCODE_DISABLE_AUTOUPDATE=1",
		"OPENCODE_DISABLE_CLAUDE_CODE=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"OPENCODE_DISABLE_MODELS_FETCH=1",
		// It installs its plugin package in the background whatever it is told.
		"npm_config_offline=true",
		"npm_config_registry=" + modelURL + "/npm/",
	}
}
