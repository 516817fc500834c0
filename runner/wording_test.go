package runner_test

import (
	"fmt"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
)

func (w *world) subjects() string {
	return w.git("log", "--reverse", "--format=%s", "main..drover/issue-1")
}

func TestCoderWordsTheCommit(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		step coder.Step
		want string
	}{
		"by committing":       {runs("git add .; git commit -qm 'feat: greet' -m 'It was rude.'"), "feat: greet\n\nIt was rude."},
		"in its reply":        {says("## Commit message\r\n\r\n```text\r\nfeat: greet\r\n\r\n# It was rude.\r\n```\r\n## Summary\nIt greets."), "feat: greet\n\n# It was rude."},
		"or the title stands": {coder.Step{}, "chore: greet the world"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.git("commit", "--quiet", "--amend", "--signoff", "--message=docs: start")
			w.script(coder.Step{Record: w.file("prompt")}, writes("hello.txt", "hello"), c.step)
			result := w.build(w.assignment(1))
			w.wantPushed(result, "A hello.txt")
			want := c.want + "\n\nIssue: #1\nSigned-off-by: drover[bot] <bot@example.com>"
			wantEqual(t, "message", w.git("log", "-1", "--format=%B", "drover/issue-1"), want)
			wantEqual(t, "reported", []string{result.Title, result.Message}, []string{w.subjects(), want + "\n"})
			wantIn(t, w.read("prompt"), "> docs: start")
		})
	}
}

// withTwoCommits has Drover build a card and make one round.
func withTwoCommits(t *testing.T) *world {
	w := newWorld(t)
	w.script(runs("touch a; git add .; git commit -qm First"))
	w.build(w.assignment(1))
	w.script(runs("touch b; git add .; git commit -qm Second"))
	w.build(w.round(job.Fix))
	return w
}

func TestRoundRewordsDroversCommits(t *testing.T) {
	t.Parallel()
	const rewordFirst = `GIT_SEQUENCE_EDITOR="sed -i 1s/pick/reword/" GIT_EDITOR="sed -i '1s/.*/feat: first/'" git rebase -qi origin/main`
	for name, c := range map[string]struct {
		coder, subjects, onto, title string
	}{
		"by amending":        {coder: "git commit -q --amend -m 'fix: second'", subjects: "First\nfix: second", onto: "drover/issue-1^"},
		"by a reset":         {coder: "git reset -q --soft HEAD^; git commit -q --date=2001-01-01 -m 'fix: second'", subjects: "First\nfix: second", onto: "drover/issue-1^"},
		"by a rebase":        {coder: rewordFirst, subjects: "feat: first\nSecond", onto: "main", title: "feat: first"},
		"and adds to them":   {coder: rewordFirst + "; echo more >b; git commit -qam Third", subjects: "feat: first\nSecond\nThird", onto: "main", title: "feat: first"},
		"and no other thing": {coder: "echo more >b; git commit -qa --amend --no-edit", subjects: "First\nSecond\nAddress review feedback"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := withTwoCommits(t)
			trees := w.git("log", "--reverse", "--format=%T", "main..drover/issue-1")
			w.script(runs(c.coder))
			a := w.round(job.Fix)
			a.Order.Title = "First"
			result := w.build(a)
			w.wantPushed(result, "A a", "A b")
			wantEqual(t, "subjects", w.subjects(), c.subjects)
			wantEqual(t, "title", result.Title, c.title)
			wantIn(t, w.git("log", "--reverse", "--format=%T", "main..drover/issue-1"), trees)
			wantEqual(t, "tells of a rewording", result.Rewording != nil, c.onto != "")
			if result.Rewording != nil {
				wantEqual(t, "onto", string(result.Rewording.Onto), w.git("rev-parse", c.onto))
			}
		})
	}
}

func TestRoundNeverRewritesAPersonsCommit(t *testing.T) {
	t.Parallel()
	w := withTwoCommits(t)
	theirs := w.onBranch(map[string]string{"c": "c"})
	w.script(runs(`GIT_SEQUENCE_EDITOR="sed -i s/^pick/reword/" GIT_EDITOR="sed -i 1s/.*/Mine/" git rebase -qi origin/main`))
	result := w.build(w.round(job.Fix))
	w.wantPushed(result, "A a", "A b", "A c")
	wantEqual(t, "head", result.Head, theirs)
	wantIn(t, fmt.Sprint(result.Notes), theirs.Short()+" keeps its message")
}

func TestRoundChangesOnlyTheTitle(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	head := w.onBranch(map[string]string{"hello.txt": "hello"})
	w.script(says("## Title\n`feat: greet [skip ci]`\n\n## Summary\nRenamed."))
	result := w.build(w.round(job.Fix))
	w.wantPushed(result, "A hello.txt")
	wantEqual(t, "head, title and message", []string{string(result.Head), result.Title, result.Message}, []string{string(head), "feat: greet (skip ci)", ""})
}

func TestBaseThatARoundTakesInIsNoPartOfItsWork(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{
		"by a rebase": `git rebase -q origin/main; git commit -q --amend -m 'fix: second'`,
		"by a merge":  `git merge -q --no-edit origin/main`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := withTwoCommits(t)
			w.commit(map[string]string{"theirs.txt": "new on the base"})
			w.script(runs(command), writes("c", "c"))
			w.wantPushed(w.build(w.round(job.Fix)), "A a", "A b", "A c")
		})
	}
}

func TestCandidateKeepsTheMessageOfTheWorkThatItMends(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w, a := searchWorld(t,
		answers("+hello brave world!", `{"unmet": []}`),
		answers("## Goal check", `{"unmet": [{"id": "r1", "reason": "It mumbles."}]}`),
		greets("> r1: It mumbles.", "hello brave world!"),
		greets("# Greet", "hello brave world", runs("git add .; git commit -qm 'feat: greet' -m 'It was rude.'")))
	a.Order.Solve.GoalCheck = true
	result := w.build(a)
	w.wantGreeting(result, "hello brave world!")
	wantEqual(t, "message", result.Message, "feat: greet\n\nIt was rude.\n\nIssue: #1\n")
}
