package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/coder"
)

var advisedPush = regexp.MustCompile(`git (push .*)`)

// takeOver follows what drover checkout says, and adds a file before it pushes.
func (w *world) takeOver(number int, file string) {
	person := byHand{world: w, clone: w.TempDir()}
	person.mustGit("clone", w.maintainer.CloneURL(repo), ".")
	checkout := exec.CommandContext(w.Context(), drover(), "checkout", strconv.Itoa(number))
	checkout.Dir = person.clone
	checkout.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + person.clone}
	said, err := checkout.CombinedOutput()
	if err != nil {
		w.Fatalf("%v\n%s", err, said)
	}
	check(os.WriteFile(filepath.Join(person.clone, file), []byte("by hand\n"), 0o600))
	person.mustGit("add", file)
	person.mustGit("commit", "--message", "Add "+file)
	person.mustGit(strings.Fields(advisedPush.FindStringSubmatch(string(said))[1])...)
	w.later()
}

func (w *world) expectOnBranch(number int, files ...string) {
	for _, file := range files {
		if _, err := w.maintainer.File(repo, board.Key{Number: number}.Branch(), file); err != nil {
			w.Errorf("the branch of #%d lacks %s: %v", number, file, err)
		}
	}
}

func TestWorkIsTakenOverAndHandedBack(t *testing.T) {
	w := newWorld(t)
	half := &coder.File{Path: "half.txt", Content: "half\n"}
	w.up(coder.Script{
		{Match: "Carry on by yourself", Steps: []coder.Step{{Run: "test -e mine.txt"}, {Improvise: true}}},
		{Steps: []coder.Step{{Write: half}, {Record: w.promptFile()}, {Hang: true}}},
	}, "--slots", "2")
	finished, unfinished := w.file("a.txt"), w.file("b.txt")
	w.until("both coders are halfway", func() bool { return strings.Count(w.prompts(), "Implement issue") == 2 })
	for _, number := range []int{finished, unfinished} {
		w.say(number, "/drover block I have it")
		w.awaitStatus(number, "Unfinished work was saved")
		w.awaitBlock(number, rule.BlockManual)
		w.takeOver(number, "mine.txt")
	}

	must(w.maintainer.OpenPull(repo, board.Key{Number: finished}.Branch(), "main", "Add a.txt", ""))
	w.say(finished, "/drover retry")
	w.say(unfinished, "Carry on by yourself.\n/drover retry")
	w.awaitLane(finished, board.InReview)
	w.awaitLane(unfinished, board.InReview)
	w.expectOnBranch(finished, "half.txt", "mine.txt")
	w.expectOnBranch(unfinished, "half.txt", "mine.txt", "b.txt")
	proved := w.await(finished, "has a proof", func(card query.Card) bool { return card.Proof != nil })
	if attempts := proved.Attempts; len(attempts) != 2 || attempts[1].Kind != job.Prove {
		t.Errorf("the finished work was built again: %+v", attempts)
	}

	w.takeOver(unfinished, "more.txt")
	check(w.maintainer.Merge(repo, w.awaitPull(unfinished).GetNumber(), "squash"))
	w.expectDone(unfinished)
	must(w.maintainer.File(repo, "main", "more.txt"))
}
