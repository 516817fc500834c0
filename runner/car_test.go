package runner_test

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
)

// branchOff commits each set of files on top of a commit, on a branch of that name.
func (w *world) branchOff(name, from string, commits ...map[string]string) (head job.SHA) {
	w.git("switch", "--quiet", "--force-create", name, from)
	for _, files := range commits {
		head = w.commit(files)
	}
	w.git("switch", "--quiet", "main")
	return head
}

func (w *world) car(gate job.Command, car job.Car) job.Assignment {
	a := w.round(job.Verify)
	a.Order.Commands.Gate = gate
	a.Order.Car = car
	return a
}

func TestACarIsVerifiedOnThoseAhead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.branchOff("first", "main", map[string]string{"a": "a"})
	second := w.branchOff("second", "main", map[string]string{"b": "b"})
	own := w.branchOff("drover/issue-1", "main", map[string]string{"c": "c"})
	w.commit(map[string]string{"d": "d"})
	squash := func(head job.SHA) {
		w.git("merge", "--quiet", "--squash", string(head))
		w.git("commit", "--quiet", "--message=Squash")
	}
	squash(first) // It is merged before the job starts.

	result := w.build(w.car("cat a b c d", job.Car{Ahead: []job.SHA{first, second}}))
	wantEqual(t, "what the gate saw", result.Gate.Output, "abcd")
	if want := "a failure may be theirs; heads: " + first.Short() + ", " + second.Short(); !strings.Contains(w.transcribed(), want) {
		t.Errorf("the transcript lacks %q:\n%s", want, w.transcribed())
	}
	wantEqual(t, "the base", string(result.Base), w.git("rev-parse", "main"))
	squash(second)
	wantEqual(t, "the tree that it was merged into", string(result.Onto), w.git("rev-parse", "main^{tree}"))

	for reason, ahead := range map[string]job.SHA{
		"or with a pull request ahead": w.branchOff("clash", "main", map[string]string{"c": "other"}),
		"shares commits":               w.branchOff("child", string(own), map[string]string{"e": "e"}),
		"the repository's commands":    w.branchOff("tests", "main", map[string]string{"Makefile": "test:\n\tfalse\n"}),
	} {
		w.wantFailure(w.build(w.car(job.Auto, job.Car{Ahead: []job.SHA{ahead}})), job.Conflict, reason)
	}
}

// The branch makes a change and takes it back, and the base has made the same change.
func TestARebaseIsVerifiedAsARebase(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit(map[string]string{"flag": "off"})
	w.branchOff("drover/issue-1", "main", map[string]string{"flag": "on", "a": "a"}, map[string]string{"flag": "off"})
	w.commit(map[string]string{"flag": "on"})
	wantEqual(t, "a merge", w.build(w.car("cat flag a", job.Car{})).Gate.Output, "ona")
	wantEqual(t, "a rebase", w.build(w.car("cat flag a", job.Car{Rebase: true})).Gate.Output, "offa")
}
