package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
)

func runs(command string) coder.Step { return coder.Step{Run: command} }

// gated is a build with this gate.
func (w *world) gated(gate job.Command) job.Assignment {
	a := w.assignment(1)
	a.Order.Commands.Gate = gate
	return a
}

func TestGitAnswersAsInAFreshClone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.git("tag", "--annotate", "--message=Release", "v1.2.3")
	w.git("tag", "withdrawn")
	w.git("branch", "release/1.x")
	w.git("branch", "old")
	w.build(w.assignment(2))
	w.git("tag", "--delete", "withdrawn")
	w.git("branch", "--quiet", "-D", "old", "drover/issue-2")
	w.git("branch", "old/again")

	const questions = `git describe --tags --abbrev=0; git tag; git branch -r; git remote get-url origin; git status -sb;
		git rev-parse --abbrev-ref @{upstream} origin/HEAD; git merge-base main origin/main; ls -d "$(git rev-parse --git-path hooks)"`
	ask := func(who string) string { return fmt.Sprintf("(%s) >%q", questions, w.file(who)) }
	w.script(runs(ask("coder")), writes("hello.txt", "hello"))
	a := w.gated(job.Command(ask("gate")))
	a.Order.Commands.Setup = job.Command(ask("setup"))
	w.wantPushed(w.build(a), "A hello.txt")

	w.run("sh", "-ec", fmt.Sprintf("git clone -q . %q; cd %[1]q; git switch -q drover/issue-1; git remote set-url origin %s; %s", w.file("clone"), a.Repo.CloneURL, ask("person")))
	wantIn(t, w.read("person"), "v1.2.3\n", "origin/release/1.x")
	for _, who := range []string{"setup", "coder", "gate"} {
		wantEqual(t, "what git told "+who, w.read(who), w.read("person"))
	}
}

func TestGateSeesExactlyTheCommit(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		coder       string
		setup, gate job.Command
		want        job.Verdict
	}{
		"a new file is in the index": {coder: "mkdir src; echo FORBIDDEN >src/new.txt", gate: "! git grep FORBIDDEN -- src", want: job.Failed},
		"HEAD is the commit":         {gate: `git show HEAD:hello.txt; test -z "$(git status --porcelain)"`, want: job.Passed},
		"an ignored file":            {coder: "touch needed.log", gate: "test -e needed.log", want: job.Failed},
		"a scratch file":             {coder: "mkdir node_modules; touch node_modules/a", gate: "test -e node_modules/a", want: job.Failed},
		"an edit of what setup made": {coder: "echo patched >installed.log", setup: "echo stock >installed.log", gate: "grep patched installed.log", want: job.Failed},
		"a setting of git's":         {coder: "git config alias.ok version", gate: "git ok", want: job.Failed},
		"what setup derives":         {setup: "ls >listing.log", gate: "grep hello.txt listing.log", want: job.Passed},
		"a commit that breaks setup": {setup: "test ! -e hello.txt", gate: "true", want: job.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.script(writes("hello.txt", "hello"), runs(c.coder))
			a := w.gated(c.gate)
			a.Order.Commands.Setup = c.setup
			result := w.build(a)
			if result.Failure != nil || result.Gate.Verdict != c.want {
				t.Errorf("got %+v and %+v", result.Failure, result.Gate)
			}
		})
	}
}

func TestGateFindsNothingThatTheCoderHasCached(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.needSandbox()
	w.script(writes("hello.txt", "hello"), runs("touch ~/.cache/from-coder"))
	a := w.gated("ls ~/.cache | grep from-; touch ~/.cache/from-gate")
	a.Order.Commands.Setup = "touch ~/.cache/from-setup"
	a.Order.Preflight = true
	wantEqual(t, "what the gate finds", w.build(a).Gate.Output, "from-gate\nfrom-setup")
}

func TestCoderIsToldWhatTheGateDidNotSee(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.rules(first(writes("hello.txt", "hello"), writes("sample.log", "x")), on("> sample.log", runs("git add --force sample.log")))
	result := w.build(w.gated("test -e sample.log"))
	w.wantPushed(result, "A hello.txt", "A sample.log")
	wantEqual(t, "verdict", result.Gate.Verdict, job.Passed)
	wantEqual(t, "notes", result.Notes, nil)
}

func TestRoundCanMendTheSetupThatItsBranchBroke(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w := newWorld(t)
	w.onBranch(map[string]string{"broken": "", "hello.txt": "hello"})
	w.script(runs("rm broken"))
	a := w.round(job.Fix)
	a.Order.Commands = job.Commands{Setup: "false", Gate: "true"}
	w.wantFailure(w.build(a), job.SetupFailed, "")

	a.Order.Commands.Setup = "test ! -e broken"
	w.wantPushed(w.build(a), "A hello.txt")
}

func TestWhatWasMeantIsCommittedAndTheRestIsNamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit(map[string]string{"local.cfg": "mine", "testdata/in": "new"})
	w.script(runs(`mkdir -p __pycache__ .gemini target notes; touch testdata/sample.log testdata/in.orig in.orig __pycache__/a.pyc .gemini/meant.json target/a.log
		printf 'local.cfg\n/target\n/notes\n' >>.gitignore; git rm -q --cached local.cfg; git add -A; git add -f testdata/sample.log .gemini/meant.json
		echo backup >README.md.orig; echo trace >debug.log; touch notes/plan.md`))
	a := w.assignment(1)
	a.Order.Commands.Setup = "touch setup.log"
	result := w.build(a)

	w.wantPushed(result, "A .gemini/meant.json", "M .gitignore", "A in.orig", "D local.cfg", "A testdata/in.orig", "A testdata/sample.log")
	wantIn(t, strings.Join(result.Notes, "\n"), ": `README.md.orig`, `debug.log`, `local.cfg`, `notes/`.")
	w.settle()
	saved, _ := filepath.Glob(filepath.Join(w.config.Dir, "left-out", "*", "debug.log"))
	if len(saved) != 1 {
		t.Fatalf("saved %q", saved)
	}
	content, _ := os.ReadFile(saved[0])
	wantEqual(t, "the saved file", string(content), "trace\n")
}

func TestCommitsOffTheBranch(t *testing.T) {
	t.Parallel()
	const side = "git switch -qc side; touch side.txt; git add .; git commit -qm 'Add a side'; git switch -q -;"
	for name, c := range map[string]struct {
		coder, pushed, stranded, named string
	}{
		"are the work if there is no other": {coder: side, pushed: "A side.txt"},
		"are saved beside other work":       {coder: side + "touch hello.txt", pushed: "A hello.txt", stranded: "side.txt", named: "`side`"},
		"need no saving once copied":        {coder: side + "git checkout side -- .", pushed: "A side.txt"},
		"count where the coder stays":       {coder: side + "git switch -q side", pushed: "A side.txt"},
		"include every stash":               {coder: "touch a; git stash -qu; touch b; git stash -qu; touch hello.txt", pushed: "A hello.txt", stranded: "a b", named: "`stash`"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.script(runs(c.coder))
			result := w.build(w.assignment(1))
			w.wantPushed(result, c.pushed)
			w.settle()
			wantEqual(t, "stranded", strings.Join(slices.Sorted(strings.FieldsSeq(w.stranded())), " "), c.stranded)
			wantEqual(t, "has a note", result.Notes != nil, c.named != "")
			wantIn(t, fmt.Sprint(result.Notes), c.named, w.git("branch", "--list", "--format=%(refname:short)", "stranded/*"))
		})
	}
}

func TestSideBranchOfACoderThatDiesIsSaved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.script(runs("git switch -qc side; touch side.txt; git add .; git commit -qm Side; git switch -q -"), coder.Step{Exit: true})
	w.wantFailure(w.build(w.assignment(1)), job.CoderFailed, "")
	wantEqual(t, "stranded", w.stranded(), "side.txt")
	wantIn(t, w.rescuesSoFar()[0].Note, "left commits on `side`")
}

func TestFileThatAPlainIssueNamesIsCommitted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.script(runs("mkdir .gemini node_modules; touch hello.txt .gemini/styleguide.md .gemini/state.json node_modules/a.js README.md.orig; git add -A hello.txt"))
	a := w.assignment(1)
	a.Order.Brief.Files = nil
	a.Order.Brief.Spec = "Add `.gemini/styleguide.md` and README.md.orig. It crashed in node_modules/a.js."
	w.wantPushed(w.build(a), "A .gemini/styleguide.md", "A README.md.orig", "A hello.txt")
}
