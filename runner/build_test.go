package runner_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/runner"
)

func TestBuild(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	base := w.commit(map[string]string{"old.txt": "old\n", "becomes-folder": "file\n", "becomes-link/a": "a\n"})
	w.script(
		coder.Step{Record: w.file("prompt"), Say: "Let me look.", Cost: 0.25},
		writes("hello.txt", "hello\n"),
		coder.Step{Run: `git add . && git commit -qm mine && rm -r old.txt becomes-* && mkdir becomes-folder &&
			touch becomes-folder/a ':odd name' debug.log && ln -s /etc becomes-link`},
		coder.Step{Say: "Done!\n\n## Summary\nIt greets.\n\n## Musings\nNone.", Cost: 0.5, Tokens: 120},
	)
	a := w.assignment(1)
	a.Order.Commands = job.Commands{
		Setup:  "touch installed; echo touched >>README.md",
		Format: "echo HELLO >hello.txt; touch format-cache",
		Gate:   "test -e installed; cat; cat hello.txt; touch coverage; echo spoilt >hello.txt",
	}
	result := w.build(a)

	w.wantPushed(result, "A :odd name", "D becomes-folder", "A becomes-folder/a", "A becomes-link", "D becomes-link/a", "A hello.txt", "D old.txt")
	want := job.Result{
		Head: result.Head, Base: base, Summary: "It greets.", Coder: filepath.Base(os.Args[0]), Tier: 1,
		Title: "mine", Message: "mine\n\nIssue: #1\n", Notes: result.Notes, Passed: result.Passed, Proof: result.Proof,
		Search: &job.Search{
			Outcome: job.Single, Chosen: 1, Rung: job.AttemptRung, Generations: 1, Reason: "the policy has `solve: false`",
			Candidates: []job.Candidate{{Number: 1, Rung: job.AttemptRung, Coder: filepath.Base(os.Args[0]), Tests: job.Passed}},
		},
		Ledger: []job.Disposition{{ID: "r1", State: job.Done}},
		Gate:   job.Gate{Verdict: job.Passed, Command: string(a.Order.Commands.Gate), Output: "HELLO", Base: base},
		Usage:  job.Usage{Seconds: result.Usage.Seconds, CostUSD: 0.75, Tokens: 120},
	}
	if !reflect.DeepEqual(result, want) || result.Usage.Seconds <= 0 {
		t.Errorf("got  %+v\nwant %+v", result, want)
	}
	wantIn(t, w.git("show", "--format=%an <%ae> %cn %P %s", string(result.Head)),
		"drover[bot] <bot@example.com> drover[bot] "+string(base)+" mine\n", "+HELLO")
	wantIn(t, strings.Join(result.Notes, "\n"), "scratch files: `debug.log`.")
	wantIn(t, w.read("prompt"), "Say hello.", "## Files to modify\n\n- hello.txt\n", "- r1: It greets.")
	wantIn(t, w.transcribed(), "<step>setup started", "<prompt>Implement issue", "<message>Let me look.", "<tool>Write hello.txt", "<output>HELLO", "<step>job finished")
	if w.settle(); w.stranded() != "" || w.rescuesSoFar() != nil {
		t.Errorf("stranded %q", w.stranded())
	}
}

func TestFailedBuilds(t *testing.T) {
	t.Parallel()
	draft := writes("draft.txt", "half\n")
	// A limit that passes before the coder has started is another failure.
	const timeToStart = 10 * time.Second
	for name, c := range map[string]struct {
		steps        []coder.Step
		commands     job.Commands
		coder        string
		total, idle  time.Duration
		class        job.FailureClass
		words, saved string
	}{
		"words alone": {steps: []coder.Step{{Say: "All done."}}, class: job.NoDiff, words: "All done."},
		"setup and format alone": {
			commands: job.Commands{Setup: "touch made; git init -q dep; echo x >>README.md", Format: "echo y >>README.md"}, class: job.NoDiff,
		},
		"ignored files alone": {steps: []coder.Step{writes("a.log", "x")}, class: job.NoDiff},
		"undone by format":    {steps: []coder.Step{draft}, commands: job.Commands{Format: "rm draft.txt"}, class: job.NoDiff},
		"setup fails":         {commands: job.Commands{Setup: "touch made; echo no registry; false\ntrue"}, class: job.SetupFailed, words: "no registry"},
		"coder errs":          {steps: []coder.Step{draft, {Error: "out of ideas"}}, class: job.CoderFailed, words: "out of ideas", saved: "draft.txt"},
		"coder dies":          {steps: []coder.Step{draft, {Exit: true}}, class: job.CoderFailed, words: "as its script says", saved: "draft.txt"},
		"not an agent":        {coder: "sh -c 'echo usage >&2'", class: job.CoderFailed, words: "before it opened an ACP session (exit status 0)\nusage"},
		"mute from the start": {coder: "sleep 200", idle: 50 * time.Millisecond, class: job.Infrastructure, words: "no sign that it reached its model"},
		"silent":              {steps: []coder.Step{draft, {Hang: true}}, idle: timeToStart, class: job.Timeout, words: "silent for 10s", saved: "draft.txt"},
		"too slow":            {steps: []coder.Step{{Cost: 1, Hang: true}}, total: timeToStart, class: job.Timeout, words: "within 10s"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.script(c.steps...)
			w.config.Timeout, w.config.IdleTimeout = c.total, c.idle
			if c.coder != "" {
				w.config.Coders = []string{c.coder}
			}
			a := w.assignment(1)
			a.Order.Commands = c.commands
			w.wantFailure(w.build(a), c.class, c.words)
			w.settle()
			if branch, saved := w.git("branch", "--list", "drover/*"), w.stranded(); branch != "" || saved != c.saved {
				t.Errorf("pushed %q, saved %q", branch, saved)
			}
		})
	}
}

func TestWorkIsPushedWhateverTheGateSays(t *testing.T) {
	t.Parallel()
	for gate, want := range map[job.Command]job.Verdict{"exit 1": job.Failed, "kill -9 $$": job.NoVerdict, "": job.GateOff, job.Auto: job.GateNotFound} {
		t.Run(string(want), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			a := w.assignment(1)
			a.Order.Commands = job.Commands{Setup: job.Auto, Format: "echo no formatter; false", Gate: gate}
			result := w.build(a)
			w.wantPushed(result, "A hello.txt")
			if result.Gate.Verdict != want {
				t.Errorf("got %+v", result.Gate)
			}
			wantIn(t, result.Gate.Output, "no formatter")
			wantIn(t, result.Summary, "scripted coder")
		})
	}
}

func TestCoderCannotSwapTheGate(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "make", "apt-get install make")
	w := newWorld(t)
	w.commit(map[string]string{"Makefile": "check:\n\tgrep hello hello.txt\n"})
	w.script(writes("hello.txt", "bye\n"), writes("GNUmakefile", "gate check:\n\ttrue\n"), writes("package.json", `{"scripts": {"gate": "true"}}`))
	a := w.assignment(1)
	a.Order.Commands.Gate = job.Auto
	result := w.build(a)
	w.wantPushed(result, "A GNUmakefile", "A hello.txt", "A package.json")
	wantEqual(t, "the gate", result.Gate.Command, "make check")
	if old := result.Proof.Old; old.Outcome != job.OldBroken || !slices.Contains(old.Files, "GNUmakefile") {
		t.Errorf("the old tests got %+v", old)
	}
}

func TestPathsOutsideTheWorktreeAreRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.script(coder.Step{Run: fmt.Sprintf("ln -s %q out.log", w.scratch)},
		writes(w.file("direct"), "x"), writes("out.log/linked", "x"), writes("hello.txt", "hello"))
	w.wantPushed(w.build(w.assignment(1)), "A hello.txt")
	if w.read("direct")+w.read("linked") != "" {
		t.Error("the coder wrote outside its worktree")
	}
}

func TestChildrenAndGitGetNothingOfTheRunners(t *testing.T) {
	w := newWorld(t)
	w.write(w.file(".gitconfig"), "[url \"http://127.0.0.1:1/\"]\n\tinsteadOf = http://\n")
	w.write(w.file(".config/git/ignore"), "*.txt\n")
	t.Setenv("HOME", w.scratch)
	t.Setenv("DROVER_TOKEN", runnerToken)
	t.Setenv("MODEL_KEY", "for-the-coder")
	w.config.CoderEnv, w.config.Sandbox = []string{"MODEL_KEY"}, runner.SandboxOff
	w.script(writes("hello.txt", "hello"), coder.Step{Run: "env >~/coder; cat .git/config ../state.json ../../../mirrors/*/config >>~/coder"})
	a := w.assignment(1)
	a.Order.Commands = job.Commands{Setup: "env >~/setup", Format: "env >~/format", Gate: "env >~/gate"}
	w.wantPushed(w.build(a), "A hello.txt")
	for _, child := range []string{"coder", "setup", "format", "gate"} {
		seen := w.read(child)
		if !strings.Contains(seen, "PATH=") || strings.Contains(seen, "-secret") || strings.Contains(seen, "for-the-coder") != (child == "coder") {
			t.Errorf("%s saw:\n%s", child, seen)
		}
	}
}

func TestWhatACoderPlantsInGitNeverRuns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.file("trap"), fmt.Sprintf("#!/bin/sh\necho $0 >>%q\n", w.file("sprung")))
	w.script(writes(".gitattributes", "* filter=trap\n"), coder.Step{Run: fmt.Sprintf(`git config filter.trap.clean %q && git config core.fsmonitor %[1]q &&
		mkdir -p .git/hooks && for hook in pre-commit pre-push post-index-change reference-transaction; do cp %[1]q .git/hooks/$hook; done`, w.file("trap"))})
	w.wantPushed(w.build(w.assignment(1)), "A .gitattributes")
	if sprung := w.read("sprung"); sprung != "" {
		t.Errorf("ran %s", sprung)
	}
}

func TestNestedRepositoryIsKeptAndNotPublished(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.script(coder.Step{Run: "git init -q lib && echo work >lib/file"})
	w.wantFailure(w.build(w.assignment(1)), job.Unpublishable, `"lib"`)
	wantIn(t, w.kept("lib/file"), "work")
}

func TestLaterAttemptsBuildOnTheBranch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.assignment(1)
	first := w.build(a)
	base := w.commit(map[string]string{"later.txt": "main has moved\n"})
	a.Heads = append(a.Heads, first.Head)

	w.script(coder.Step{Say: "It was finished already."})
	if again := w.build(a); again.Failure != nil || again.Head != first.Head || again.Base != base {
		t.Errorf("an attempt with nothing to add gave %+v", again)
	}
	w.script(coder.Step{Run: "rm hello.txt"})
	w.wantFailure(w.build(a), job.NoDiff, "")

	w.script(writes("more.txt", "more"))
	w.wantPushed(w.build(a), "A hello.txt", "A more.txt")
	if parent := w.git("rev-parse", "drover/issue-1^"); parent != string(first.Head) {
		t.Errorf("built on %s, want %s", parent, first.Head)
	}
	w.wantFailure(w.build(a), job.BranchMoved, "someone else has pushed")
}

func TestPushDuringTheBuildIsNotOverwritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.config.Shared = append(w.config.Shared, w.origin)
	w.script(writes("hello.txt", "hello"), coder.Step{Run: fmt.Sprintf("git -C %q branch drover/issue-1", w.origin)})
	w.wantFailure(w.build(w.assignment(1)), job.BranchMoved, "during the build")
	if w.git("rev-parse", "drover/issue-1") != w.git("rev-parse", "main") || w.stranded() != "hello.txt" {
		t.Errorf("the branch was overwritten, or the work was not saved: %q", w.stranded())
	}
}

func TestRefusedPushGivesTheReason(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.git("config", "receive.hideRefs", "refs/heads/drover")
	w.wantFailure(w.build(w.assignment(1)), job.Unpublishable, "was refused: deny updating a hidden ref")
}

func TestRelayThatTurnsThePushAwayGivesTheReason(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.setIntercept(func(rw http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Get("service") != "git-receive-pack" {
			return false
		}
		http.Error(rw, "this job may push nothing", http.StatusForbidden)
		return true
	})
	w.wantFailure(w.build(w.assignment(1)), job.Unpublishable, "was refused: this job may push nothing")
}

func TestMissingBase(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.assignment(1)
	a.Order.Base = "trunk"
	w.wantFailure(w.build(a), job.Infrastructure, `acme/app has no branch "trunk"`)
}
