package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"
	"github.com/prometheus/procfs"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/sim/registry"
)

// labelToPrompt is for a repository that needs no setup.
func labelToPrompt(ctx context.Context, w *world, scale int) (line, error) {
	size := 1000 * scale
	if err := w.makeSource(ctx, size, hub.Files{policyPath: policy}); err != nil {
		return line{}, err
	}
	times, err := w.raceToPrompt(ctx, race{turns: max(9/scale, 3)})
	if err != nil {
		return line{}, err
	}
	return line{
		fmt.Sprintf("Label to the coder's prompt, warm mirror, %s files", count(size)), "at most 2× a bare fetch, checkout and coder start",
		times.String(), judge(times.ratio() <= 2), costs{"time": times.drover.Seconds()},
	}, nil
}

// installPolicy has no gate, which would only put off the next turn.
const installPolicy = "gate: \"\"\npreflight: false\nproject: false\nlimits: {in_review: 10000}\n"

// labelToPromptWithInstall is for a repository that has Probot's real dependencies.
func labelToPromptWithInstall(ctx context.Context, w *world, scale int) (line, error) {
	if missing := missingForProbot(); missing != "" {
		return line{}, errors.New("it needs Probot: " + missing)
	}
	packages := registry.Start()
	defer packages.Close()
	files, err := w.npmWorkspace(packages, os.DirFS(probotDir), scale)
	if err != nil {
		return line{}, err
	}
	files[policyPath] = installPolicy
	size := 1000 * scale
	if err := w.makeSource(ctx, size, files); err != nil {
		return line{}, err
	}
	times, err := w.raceToPrompt(ctx, race{turns: max(3/scale, 1), setup: "npm ci", check: "test -d app0/node_modules/probot"})
	if err != nil {
		return line{}, err
	}
	return line{
		fmt.Sprintf("Label to the coder's prompt, %s files, %s with Probot's dependencies", count(size), counted(scale, "app")),
		"less than a bare fetch, checkout, `npm ci` and coder start",
		times.String(), judge(times.ratio() < 1), costs{"time": times.drover.Seconds()},
	}, nil
}

// race is how a runner and the bare commands are compared.
type race struct {
	turns int
	// setup is among the bare commands, and check fails a coder whose worktree has not had it.
	setup, check string
}

// promptTimes are medians. The baseline has no bare time of its own.
type promptTimes struct{ drover, bare time.Duration }

func (t promptTimes) ratio() float64 { return t.drover.Seconds() / t.bare.Seconds() }

func (t promptTimes) String() string {
	if t.bare == 0 {
		return millis(t.drover)
	}
	return fmt.Sprintf("**%.2f×**: %s against %s", t.ratio(), millis(t.drover), millis(t.bare))
}

// raceToPrompt has a real runner and bare commands take turns, each after a new commit on the base.
func (w *world) raceToPrompt(ctx context.Context, r race) (promptTimes, error) {
	if err := w.serve(ctx, hub.Repo{Name: repo, CopyOf: w.path("source")}); err != nil {
		return promptTimes{}, err
	}
	if err := w.startRunner(ctx, coder.Script{{Steps: []coder.Step{{Record: w.promptFile(), Run: r.check, Improvise: true}}}}); err != nil {
		return promptTimes{}, err
	}
	if err := w.git(ctx, "clone", "--bare", w.maintainer.CloneURL(repo), w.path("mirror")); err != nil {
		return promptTimes{}, err
	}
	var drover, bare []time.Duration
	for turn := range 1 + r.turns {
		if err := w.moveBase(turn); err != nil {
			return promptTimes{}, err
		}
		viaDrover, err := w.promptByLabel(ctx)
		if err != nil {
			return promptTimes{}, err
		}
		var byHand time.Duration
		if !w.isBaseline {
			byHand, err = w.promptByHand(ctx, r.setup)
		}
		if err != nil {
			return promptTimes{}, err
		}
		if turn > 0 { // The first warms the mirrors and the caches.
			drover = append(drover, viaDrover)
			bare = append(bare, byHand)
		}
	}
	return promptTimes{drover: median(drover), bare: median(bare)}, nil
}

// makeSource makes a repository with some given files, and more of 2.6 KB.
func (w *world) makeSource(ctx context.Context, files int, given hub.Files) error {
	var stream strings.Builder
	add := func(path, text string) { fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", path, len(text), text) }
	stream.WriteString("commit refs/heads/main\ncommitter Maintainer <maintainer@example.com> 1700000000 +0000\ndata 5\nStart\n")
	for path, text := range given {
		add(path, text)
	}
	for i := range files {
		add(fmt.Sprintf("part%d/file%d.txt", i/20, i), strings.Repeat(fmt.Sprintf("This is a line of file %d.\n", i), 100))
	}
	if err := w.git(ctx, "init", "--initial-branch=main", w.path("source")); err != nil {
		return err
	}
	load := w.command(ctx, nil, "git", "-C", w.path("source"), "fast-import", "--quiet")
	load.Stdin, load.Stderr = strings.NewReader(stream.String()), os.Stderr
	return load.Run()
}

func (w *world) moveBase(turn int) error {
	_, err := w.maintainer.Push(repo, "main", "Move on", hub.Files{"news.txt": fmt.Sprintln(turn)})
	return err
}

func (w *world) promptFile() string { return w.path("shared", "prompt") }

// timeToPrompt goes by the time of the file in which the coder records its prompt.
func (w *world) timeToPrompt(ctx context.Context, cause func() error) (time.Duration, error) {
	if err := w.settle(ctx); err != nil {
		return 0, err
	}
	began := time.Now()
	if err := cause(); err != nil {
		return 0, err
	}
	var recorded fs.FileInfo
	if err := until(ctx, "the coder has its prompt", func() (_ bool, err error) {
		if recorded, err = os.Stat(w.promptFile()); errors.Is(err, fs.ErrNotExist) {
			return false, nil
		}
		return true, err
	}); err != nil {
		return 0, err
	}
	return recorded.ModTime().Sub(began), os.Remove(w.promptFile())
}

func (w *world) promptByLabel(ctx context.Context) (time.Duration, error) {
	numbers, err := w.file(repo, 1)
	if err != nil {
		return 0, err
	}
	took, err := w.timeToPrompt(ctx, func() error { return w.maintainer.Label(repo, numbers[0], "ready") })
	if err != nil {
		return 0, err
	}
	if _, err := w.awaitLane(ctx, numbers[0], board.InReview); err != nil {
		return 0, err
	}
	return took, until(ctx, "the runner has cleared up", func() (bool, error) {
		left, err := os.ReadDir(w.path("runner", "jobs"))
		if err != nil || len(left) > 0 {
			return false, err
		}
		busy, err := w.hasChildren()
		return !busy, err
	})
}

// hasChildren reports whether the service or the runner still has a program at work, which would slow the next turn.
func (w *world) hasChildren() (bool, error) {
	all, err := procfs.AllProcs()
	return slices.ContainsFunc(all, func(other procfs.Proc) bool {
		stat, _ := other.Stat() // One that has ended has no parent.
		return slices.ContainsFunc(w.processes, func(p *process) bool { return p.Process.Pid == stat.PPID })
	}), err
}

func (w *world) promptByHand(ctx context.Context, setup string) (time.Duration, error) {
	mirror, tree := w.path("mirror"), w.path("tree")
	took, err := w.timeToPrompt(ctx, func() error {
		if err := w.git(ctx, "-C", mirror, "fetch", "origin", "+main:main"); err != nil {
			return err
		}
		if err := w.git(ctx, "-C", mirror, "worktree", "add", "--detach", tree, "main"); err != nil {
			return err
		}
		if err := w.setUp(ctx, tree, setup); err != nil {
			return err
		}
		return w.promptCoder(ctx, tree)
	})
	if err != nil {
		return 0, err
	}
	return took, w.git(ctx, "-C", mirror, "worktree", "remove", "--force", tree)
}

func (w *world) setUp(ctx context.Context, dir, setup string) error {
	if setup == "" {
		return nil
	}
	cmd := w.command(ctx, nil, "sh", "-c", setup)
	cmd.Dir = dir
	if said, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", setup, err, said)
	}
	return nil
}

func (w *world) git(ctx context.Context, args ...string) error {
	if said, err := w.command(ctx, nil, "git", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("git: %w: %s", err, said)
	}
	return nil
}

// promptCoder starts a coder that only records its prompt, and gives it one.
func (w *world) promptCoder(ctx context.Context, dir string) error {
	args, err := w.coder("bare", coder.Script{{Steps: []coder.Step{{Record: w.promptFile()}}}})
	if err != nil {
		return err
	}
	cmd := w.command(ctx, nil, w.program, args...)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	defer func() { _, _ = in.Close(), cmd.Wait() }()

	agent := acp.NewClientSideConnection(deaf{}, in, out)
	agent.SetLogger(slog.New(slog.DiscardHandler))
	if _, err := agent.Initialize(ctx, acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber}); err != nil {
		return err
	}
	session, err := agent.NewSession(ctx, acp.NewSessionRequest{Cwd: dir, McpServers: []acp.McpServer{}})
	if err != nil {
		return err
	}
	_, err = agent.Prompt(ctx, acp.PromptRequest{SessionId: session.SessionId, Prompt: []acp.ContentBlock{acp.TextBlock("Add notes.")}})
	return err
}

// deaf is the client of a coder that asks for nothing.
type deaf struct{ acp.Client }

func (deaf) SessionUpdate(context.Context, acp.SessionNotification) error { return nil }
