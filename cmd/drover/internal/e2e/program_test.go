package e2e

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/drover/drover/infra/testenv"
)

// binaryVariable hands the built program to the tests that re-run themselves
// in a namespace.
const binaryVariable = "E2E_DROVER"

// mainStories are the tests that a plain `go test` runs.
const mainStories = "^Test(Demo|LabelToDone|PeopleAsk|Commands|RedCIIsRerunThenFixedThenMerged|EveryCommentGoesIntoOneRound|PlainIssueWithItsThread|SecondRunnerFinishesFromACheckpoint|" +
	"AStrangersIssueWaitsBeforeCI|WorkIsTakenOverAndHandedBack|OneCommandServesABox|ClientCommands)$"

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		fmt.Println("-short skips the end-to-end tests")
		return
	}
	if !testenv.RunsCostly() {
		fmt.Println("only the main stories run: name others with -run, or set DROVER_TEST_ALL=1")
		check(flag.Set("test.run", mainStories))
	}
	if os.Getenv(binaryVariable) != "" {
		os.Exit(m.Run())
	}
	dir, err := os.MkdirTemp("", "drover-e2e-")
	if err == nil {
		path := filepath.Join(dir, "drover")
		err = errors.Join(build("../..", path), os.Setenv(binaryVariable, path))
	}
	code := 1
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		code = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// build gives the program the race detector when the tests have it.
func build(source, path string) error {
	args := []string{"build", "-o", path}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if output, err := exec.CommandContext(context.Background(), "go", append(args, source)...).CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w\n%s", filepath.Base(path), err, output)
	}
	return nil
}

// programFor gives the program that DROVER_TEST_RACING names, which has the race
// detector, to the busiest scenarios. For all of them it would be too slow.
func programFor(t *testing.T) string {
	if t.Name() == "TestDemo/with_webhooks" || strings.HasPrefix(t.Name(), "TestFromIdea") && strings.HasSuffix(t.Name(), "/sqlite") {
		return cmp.Or(os.Getenv("DROVER_TEST_RACING"), drover())
	}
	return drover()
}

// drover is the path of the program. Looking at its source makes go test's
// cache notice a change there.
var drover = sync.OnceValue(func() string {
	_ = filepath.WalkDir(testenv.Root(), func(path string, entry fs.DirEntry, _ error) error {
		if entry.Name() == ".git" || entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		_, _ = os.Stat(path)
		return nil
	})
	return os.Getenv(binaryVariable)
})

// process is a running drover.
type process struct {
	cmd            *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// start runs drover with a scratch home and none of the test's environment. It
// is stopped when t ends, and its log is shown if t has failed.
func start(t *testing.T, env []string, args ...string) *process {
	t.Helper()
	return startProgram(t, programFor(t), env, args...)
}

func startProgram(t *testing.T, program string, env []string, args ...string) *process {
	t.Helper()
	p := &process{cmd: exec.CommandContext(context.WithoutCancel(t.Context()), program, args...), exited: make(chan struct{})}
	p.cmd.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir(),
		"AWS_EC2_METADATA_DISABLED=true", "GORACE=atexit_sleep_ms=0", "DROVER_SANDBOX=" + testenv.SandboxMode(),
	}, env...)
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.stop()
		if strings.Contains(p.stderr.String(), "DATA RACE") || strings.Contains(p.stderr.String(), "panic:") {
			t.Errorf("drover %s raced or panicked", args[0])
		}
		if t.Failed() {
			t.Logf("drover %s said:\n%s%s", args[0], &p.stdout, &p.stderr)
		}
	})
	return p
}

func (p *process) signal(signal syscall.Signal) {
	_ = p.cmd.Process.Signal(signal)
	<-p.exited
}

func (p *process) stop() { p.signal(syscall.SIGTERM) }
func (p *process) kill() { p.signal(syscall.SIGKILL) }

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// wait returns the exit code.
func (p *process) wait(t *testing.T) int {
	t.Helper()
	testenv.Eventually(t, "drover exits", p.hasExited)
	return p.cmd.ProcessState.ExitCode()
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// check is for the calls that set a scene, which no test expects to fail.
func check(err error) {
	if err != nil {
		panic(err)
	}
}
