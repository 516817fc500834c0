package runner_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/runner"
)

// TestMain lets the test binary play a coder, and a runner that can be killed.
func TestMain(m *testing.M) {
	var err error
	switch args := slices.Concat(os.Args, []string{""}); args[1] {
	case "coder":
		var script coder.Script
		if script, err = coder.Load(args[2]); err == nil {
			err = coder.Serve(context.Background(), script, os.Stdin, os.Stdout)
		}
	case "runner":
		err = runner.Run(context.Background(), runner.Config{
			Server: args[2], Token: runnerToken, Dir: args[3], Coders: args[4:5],
			Shared: args[5:6], Sandbox: runner.SandboxMode(args[6]), CheckpointEvery: duration(args[7]), MinFree: 1,
		})
	default:
		err = testenv.WaitSideBySide()
		if err == nil {
			err = inScratchHome(m)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func duration(text string) time.Duration {
	d, _ := time.ParseDuration(text)
	return d
}

func inScratchHome(m *testing.M) error {
	testenv.WithoutDNS()
	home, err := os.MkdirTemp("", "home-")
	if err != nil {
		return err
	}
	// A binary with the race detector otherwise sleeps a second before it exits.
	if err := errors.Join(os.Setenv("HOME", home), os.Setenv("FOR_FUSION", fusionKey), os.Setenv("GORACE", "atexit_sleep_ms=0")); err != nil {
		return err
	}
	m.Run()
	return os.RemoveAll(home)
}

// world is a repository, a service for it, and the settings of a runner.
type world struct {
	*service
	t       *testing.T
	scratch string
	config  runner.Config
	running bool
}

func newWorld(t *testing.T) *world {
	testenv.Slow(t)
	w := &world{service: newService(t, t.TempDir()), t: t, scratch: t.TempDir()}
	w.git("init", "--quiet", "--initial-branch=main")
	w.commit(map[string]string{"README.md": "# App\n", ".gitignore": "*.log\n"})
	w.config = runner.Config{
		Server: w.URL, Token: runnerToken, Dir: filepath.Join(t.TempDir(), "the runner"),
		Coders: []string{w.coder("script")}, Sandbox: runner.SandboxMode(testenv.SandboxMode()),
		CoderEnv: []string{"GORACE"}, Shared: []string{w.scratch}, MinFree: 1,
		Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
	return w
}

// file names a file outside every repository.
func (w *world) file(name string) string { return filepath.Join(w.scratch, name) }

func (w *world) write(path, content string) {
	w.t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		w.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) read(name string) string {
	content, _ := os.ReadFile(w.file(name))
	return string(content)
}

func (w *world) await(name string) {
	w.t.Helper()
	testenv.Eventually(w.t, name+" is written", func() bool { return w.read(name) != "" })
}

// script has the coder take these steps for a job's first prompt, and improvise the rest.
func (w *world) script(steps ...coder.Step) { w.rules(first(steps...)) }

func first(steps ...coder.Step) coder.Rule { return on("# Greet the world", steps...) }

func on(match string, steps ...coder.Step) coder.Rule { return coder.Rule{Match: match, Steps: steps} }

func (w *world) rules(rules ...coder.Rule) { w.coder("script", rules...) }

// coder returns the command of one with these rules.
func (w *world) coder(name string, rules ...coder.Rule) string {
	data, err := json.Marshal(rules)
	if err != nil {
		w.t.Fatal(err)
	}
	w.write(w.file(name+".json"), string(data))
	return fmt.Sprintf("%q coder %q", os.Args[0], w.file(name+".json"))
}

// git runs in the origin.
func (w *world) git(args ...string) string {
	w.t.Helper()
	return w.run("git", append([]string{"-c", "user.name=Pat", "-c", "user.email=pat@example.com"}, args...)...)
}

func (w *world) run(program string, args ...string) string {
	w.t.Helper()
	cmd := exec.CommandContext(w.t.Context(), program, args...)
	cmd.Dir, cmd.Env = w.origin, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s %s: %v\n%s", program, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// commit moves the origin's main.
func (w *world) commit(files map[string]string) job.SHA {
	w.t.Helper()
	for name, content := range files {
		w.write(filepath.Join(w.origin, name), content)
	}
	w.git("add", ".")
	w.git("commit", "--quiet", "--message=Change")
	return job.SHA(w.git("rev-parse", "HEAD"))
}

// start returns a function that stops the runner and waits for it.
func (w *world) start() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- runner.Run(ctx, w.config) }()
	w.running = true
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			w.t.Errorf("the runner ended with: %v", err)
		}
		w.running = false
	})
	w.t.Cleanup(stop)
	return stop
}

// spawn starts the runner as a process, and returns a function that kills it.
func (w *world) spawn() (kill func()) {
	c := w.config
	cmd := exec.CommandContext(w.t.Context(), os.Args[0], "runner", w.URL, c.Dir, c.Coders[0], w.scratch, string(c.Sandbox), c.CheckpointEvery.String())
	if err := cmd.Start(); err != nil {
		w.t.Fatal(err)
	}
	kill = sync.OnceFunc(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	w.t.Cleanup(kill)
	return kill
}

func (w *world) build(a job.Assignment) job.Result {
	w.t.Helper()
	if !w.running {
		w.start()
	}
	w.offers <- a
	return w.result()
}

func (w *world) result() job.Result {
	w.t.Helper()
	testenv.Eventually(w.t, "a result is reported", func() bool { return len(w.results) > 0 })
	return <-w.results
}

// settle waits until the runner has disposed of every worktree.
func (w *world) settle() {
	w.t.Helper()
	testenv.Eventually(w.t, "no worktree is left", func() bool {
		left, _ := filepath.Glob(filepath.Join(w.config.Dir, "jobs", "*"))
		return left == nil
	})
}

// wantPushed compares the branch with main, in the form of git diff --name-status.
func (w *world) wantPushed(result job.Result, changes ...string) {
	w.t.Helper()
	if result.Failure != nil {
		w.t.Fatalf("the job failed: %+v", *result.Failure)
	}
	if head := w.git("rev-parse", "drover/issue-1"); head != string(result.Head) {
		w.t.Errorf("the branch is at %s, and the result says %s", head, result.Head)
	}
	got := strings.ReplaceAll(w.git("diff", "--name-status", "--no-renames", "main...drover/issue-1"), "\t", " ")
	if want := strings.Join(changes, "\n"); got != want {
		w.t.Errorf("pushed\n%s\nwant\n%s", got, want)
	}
}

func (w *world) wantFailure(result job.Result, class job.FailureClass, words string) {
	w.t.Helper()
	if f := result.Failure; f == nil || f.Class != class || !strings.Contains(f.Reason+"\n"+f.Output, words) || result.Head != "" {
		w.t.Fatalf("got failure %#v and head %q, want %s with %q", f, result.Head, class, words)
	}
}

// changedOn returns the files that the origin's refs below prefix change.
func (w *world) changedOn(prefix string) string {
	w.t.Helper()
	return w.git("log", "--format=", "--name-only", "--glob="+prefix, "^main")
}

func (w *world) stranded() string { return w.changedOn("refs/heads/stranded") }

func (w *world) checkpointed() string { return w.changedOn("refs/drover/wip") }

// kept returns the content of a file in the worktree that the card was told of.
func (w *world) kept(name string) string {
	w.t.Helper()
	w.settle()
	dirs, _ := filepath.Glob(filepath.Join(w.config.Dir, "kept", "*", "tree"))
	if rescues := w.rescuesSoFar(); len(dirs) != 1 || len(rescues) != 1 || !strings.Contains(rescues[0].Problem, dirs[0]) {
		w.t.Fatalf("kept %q, and told the card %+v", dirs, rescues)
	}
	content, _ := os.ReadFile(filepath.Join(dirs[0], name))
	return string(content)
}

// onBranch commits to the card's branch as a person would.
func (w *world) onBranch(files map[string]string) job.SHA {
	w.t.Helper()
	if w.git("branch", "--list", "drover/issue-1") == "" {
		w.git("branch", "drover/issue-1")
	}
	w.git("switch", "--quiet", "drover/issue-1")
	defer w.git("switch", "--quiet", "main")
	return w.commit(files)
}

// round is a job of this kind on the card's branch as it is now.
func (w *world) round(kind job.Kind) job.Assignment {
	a, head := w.assignment(1), job.SHA(w.git("rev-parse", "drover/issue-1"))
	a.Order.Kind, a.Order.Head, a.Heads = kind, head, []job.SHA{head}
	return a
}

// needSandbox skips a test where there is none.
func (w *world) needSandbox() {
	w.t.Helper()
	testenv.NeedSandbox(w.t)
}

// lifeline returns a command that stays alive, and a check that it has ended.
// The command holds a FIFO, because a process id says nothing of a zombie.
func (w *world) lifeline() (command string, wantEnded func()) {
	w.run("mkfifo", w.file("fifo"))
	ended := make(chan error, 1)
	go func() { _, err := os.ReadFile(w.file("fifo")); ended <- err }()
	return fmt.Sprintf("(trap '' TERM; echo yes >%q; exec sleep 200) 3>%q", w.file("alive"), w.file("fifo")), func() {
		w.t.Helper()
		testenv.Eventually(w.t, "the coder's child has ended", func() bool { return len(ended) > 0 })
	}
}

func writes(path, content string) coder.Step {
	return coder.Step{Write: &coder.File{Path: path, Content: content}}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
