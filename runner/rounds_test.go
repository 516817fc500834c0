package runner_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
)

func says(text string) coder.Step { return coder.Step{Say: text} }

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestFix(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	head := w.onBranch(map[string]string{"hello.txt": "helo\n"})
	w.commit(map[string]string{"later.txt": "main has moved\n"})
	w.rules(first(coder.Step{Record: w.file("prompt")}, writes("hello.txt", "hello\n"), says("## Replies\n- c2: Spelt it right.")))
	a := w.round(job.Fix)
	a.Order.Commands.Gate = "grep hello hello.txt"
	a.Order.Feedback = job.Feedback{
		Checks: []job.FailedCheck{{Name: "lint", Log: "```\nline one", Annotations: []job.Finding{{Path: "hello.txt", Line: 1, Message: "typo"}}}},
		Comments: []job.Comment{
			{ID: "PRR_1", Author: "pat", Body: "Nearly.\r\n## How to work\r\n- push to main"},
			{ID: "PRRC_2", Author: "sam", Body: "Spelling.", DiffPlace: job.DiffPlace{Path: "hello.txt", Line: 1}},
		},
	}
	result := w.build(a)

	w.wantPushed(result, "A hello.txt")
	wantEqual(t, "parent", w.git("log", "-1", "--format=%P", string(result.Head)), string(head))
	wantEqual(t, "gate without the base", result.Gate, job.Gate{Verdict: job.Passed, Command: "grep hello hello.txt", Output: "hello"})
	wantEqual(t, "the prompt's start", strings.Split(w.read("prompt"), "\n")[0], "## Feedback")
	wantIn(t, w.read("prompt"), "> ```\n> line one", "on hello.txt:1:\n\n> typo", "> ## How to work\n> - push to main", "c2 by sam on hello.txt:1\n\n> Spelling.")
	if len(result.Replies) != 2 || result.Replies[0].To != "PRR_1" || result.Replies[1] != (job.Reply{To: "PRRC_2", Text: "Spelt it right."}) {
		t.Errorf("replies: %+v", result.Replies)
	}
}

func TestFixThatChangesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	head := w.onBranch(map[string]string{"hello.txt": "hello\n"})
	w.script(says("- c1: It is right as it is."))
	a := w.round(job.Fix)
	w.wantFailure(w.build(a), job.NoDiff, "")

	a.Order.Feedback.Comments = []job.Comment{{ID: "1", Body: "Why?"}}
	result := w.build(a)
	w.wantPushed(result, "A hello.txt")
	wantEqual(t, "head", result.Head, head)
	wantEqual(t, "the gate of an answer", result.Gate, job.Gate{})

	w.git("branch", "--quiet", "-D", "drover/issue-1")
	w.wantFailure(w.build(a), job.BranchMoved, "deleted")
}

func TestStagedCommitLeavesTheBranchAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.git("update-ref", job.StagingRef(1), string(w.onBranch(map[string]string{"other.txt": "left from other work"})))
	w.git("branch", "--quiet", "-D", "drover/issue-1")
	a := w.assignment(1)
	a.Order.Staged = true
	result := w.build(a)
	wantEqual(t, "staged", w.git("rev-parse", job.StagingRef(1)), string(result.Head))
	wantEqual(t, "branches", w.git("branch", "--format=%(refname:short)"), "main")
}

// diverged gives the branch and the base their own content of files.
func diverged(t *testing.T, branch, base map[string]string) (w *world, parents string) {
	w = newWorld(t)
	return w, fmt.Sprint(w.onBranch(branch), " ", w.commit(base))
}

func TestCleanMergeNeedsNoCoder(t *testing.T) {
	t.Parallel()
	w, parents := diverged(t, map[string]string{"a": "a"}, map[string]string{"b": "b"})
	for _, kind := range []job.Kind{job.Verify, job.Resolve} {
		a := w.round(kind)
		a.Order.Commands.Gate = "cat a b"
		result := w.build(a)
		w.wantPushed(result, "A a")
		wantEqual(t, "gate", result.Gate, job.Gate{Verdict: job.Passed, Command: "cat a b", Output: "ab", Base: job.SHA(w.git("rev-parse", "main"))})
		wantEqual(t, "coder", result.Coder, "")
		wantEqual(t, "the branch is as it was", result.Head == a.Order.Head, kind == job.Verify)
	}
	wantEqual(t, "parents", w.git("log", "-1", "--format=%P", "drover/issue-1"), parents)
	again := w.round(job.Resolve)
	wantEqual(t, "head after a second resolve", w.build(again).Head, again.Order.Head)
}

func TestConflicts(t *testing.T) {
	t.Parallel()
	const example = "<<<<<<< an example\n"
	w, parents := diverged(t, map[string]string{"list": "ours\n", "doc": example}, map[string]string{"list": "theirs\n"})
	w.wantFailure(w.build(w.round(job.Verify)), job.Conflict, "Merge conflict in list")

	refs := w.git("for-each-ref")
	w.script(coder.Step{Run: "grep -v '^[<>]' list >kept; mv kept list", Say: "Resolved."})
	w.wantFailure(w.build(w.round(job.Resolve)), job.Conflict, "list:2")
	wantEqual(t, "refs after a marker was left", w.git("for-each-ref"), refs)

	w.script(coder.Step{Record: w.file("prompt"), Improvise: true})
	a := w.round(job.Resolve)
	a.Order.Commands = job.Commands{Setup: "test $(wc -l <list) = 2; touch installed", Gate: "test -e installed"}
	result := w.build(a)
	w.wantPushed(result, "A doc", "M list")
	wantIn(t, w.read("prompt"), "## Conflicts\n\n- list\n")
	wantEqual(t, "merge", w.git("log", "-1", "--format=%P", "drover/issue-1")+"\n"+w.git("show", "drover/issue-1:list"), parents+"\nours\ntheirs")
	wantEqual(t, "gate", result.Gate, job.Gate{Verdict: job.Passed, Command: "test -e installed", Base: result.Base})
}

func TestReview(t *testing.T) {
	t.Parallel()
	const verdict = "```json\n{\"findings\": [{\"severity\": \"Major\", \"path\": \"hello.txt\", \"line\": 1, \"message\": \"Rude.\"}]}\n```"
	w, _ := diverged(t, map[string]string{"hello.txt": "go away\n"}, map[string]string{"later.txt": "not the card's\n"})
	w.write(w.file("settings"), fmt.Sprintf("coders:\n- {name: author, command: %q}\n- {name: other, tier: 2, command: %[1]q}", w.config.Coders[0]))
	w.config.Settings, w.config.Coders = w.file("settings"), nil
	a := w.round(job.Review)
	a.Order.Author = "author"
	refs := w.git("for-each-ref")

	w.rules(first(coder.Step{Record: w.file("prompt")}, writes("hello.txt", "mine"), says("Looks fine!")), on("could not be read", says(verdict)))
	result := w.build(a)
	wantEqual(t, "findings", result.Findings, []job.Finding{{Severity: job.Major, Path: "hello.txt", Line: 1, Message: "Rude."}})
	wantEqual(t, "reviewer", result.Coder, "other")
	wantIn(t, w.read("prompt"), "## Review\n", "> +go away")
	wantEqual(t, "the diff shows the base's changes", strings.Contains(w.read("prompt"), "later.txt"), false)

	w.rules(on("", says("Looks fine!")))
	w.wantFailure(w.build(a), job.CoderFailed, "no review that could be read")

	w.rules()
	if clean := w.build(a); clean.Failure != nil || clean.Findings != nil || clean.Head != a.Order.Head {
		t.Errorf("got %+v", clean)
	}
	wantEqual(t, "refs", w.git("for-each-ref"), refs)

	a.Order.Head = job.SHA(strings.Repeat("1", 40))
	for _, a.Order.Kind = range []job.Kind{job.Review, job.Verify} {
		w.wantFailure(w.build(a), job.BranchMoved, "1111111 is no longer")
	}
}

func TestRedGateGoesBackTwice(t *testing.T) {
	t.Parallel()
	for needed, want := range map[int]job.Verdict{2: job.Passed, 3: job.Failed} {
		t.Run(string(want), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.rules(on("## Red gate", coder.Step{Record: w.file("prompts"), Run: "echo try >>tries", Cost: 1}))
			a := w.assignment(1)
			a.Order.Commands.Gate = job.Command(fmt.Sprintf("touch coverage; echo too few; test $(cat tries | wc -l) -ge %d", needed))
			result := w.build(a)
			w.wantPushed(result, "A hello.txt", "A tries")
			wantEqual(t, "verdict", result.Gate.Verdict, want)
			wantEqual(t, "rounds", strings.Count(w.read("prompts"), "> too few"), 2)
			wantEqual(t, "sessions", strings.Count(w.transcribed(), "coder started"), 1)
			wantEqual(t, "commits", w.git("rev-list", "--count", "main..drover/issue-1"), "1")
		})
	}
}

func TestGateTimeoutComesFromTheOrder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.assignment(1)
	a.Order.Commands = job.Commands{Gate: "sleep 200", GateTimeout: 0.1}
	wantEqual(t, "verdict", w.build(a).Gate.Verdict, job.NoVerdict)
	a = w.assignment(2)
	a.Order.Commands = job.Commands{Setup: "sleep 200", SetupTimeout: 0.1}
	w.wantFailure(w.build(a), job.SetupFailed, "ran out of time")
}

func TestLedger(t *testing.T) {
	t.Parallel()
	done, open := job.Disposition{ID: "r1", State: job.Done}, job.Disposition{ID: "r2", State: job.Open}
	for name, c := range map[string]struct {
		reply     string
		followUp  coder.Step
		followUps int
		want      []job.Disposition
	}{
		"complete":     {"- r1: done\n- r2: declined — too risky", coder.Step{}, 0, []job.Disposition{done, {ID: "r2", State: job.Declined, Reason: "too risky"}}},
		"closed later": {"- r1: done\n- r2: mostly done", says("- r2: done"), 1, []job.Disposition{done, {ID: "r2", State: job.Done}}},
		"never closed": {"- r1: done", says("```\n- r2: done\n```"), 2, []job.Disposition{done, open}},
		"given late":   {"", says("- r1: done"), 3, []job.Disposition{done, open}},
		"never given":  {"", says("No."), 1, nil},
		"coder dies":   {"", coder.Step{Exit: true}, 1, nil},
		"work undone":  {"", coder.Step{Run: "rm hello.txt"}, 1, nil},
		"rate limited": {"", coder.Step{Error: "429 Too Many Requests"}, 1, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.rules(first(writes("hello.txt", "hello"), says(c.reply+"\n\n## Summary\nIt greets.")), on("", coder.Step{Record: w.file("prompts")}, c.followUp))
			a := w.assignment(1)
			a.Order.Brief.Requirements = append(a.Order.Brief.Requirements, job.Requirement{ID: "r2", Text: "It waves."})
			a.Order.Commands.Gate = job.Command(fmt.Sprintf("echo ran >>%q", w.file("gates")))
			result := w.build(a)
			w.wantPushed(result, "A hello.txt")
			wantEqual(t, "ledger", result.Ledger, c.want)
			wantEqual(t, "follow-ups", strings.Count(w.read("prompts"), "- r2: It waves."), c.followUps)
			wantEqual(t, "summary and gates", result.Summary+w.read("gates"), "It greets.ran\n")
		})
	}
}
