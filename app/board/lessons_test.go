package board_test

import (
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

func drafted(text string) job.Result {
	return job.Result{Lessons: []job.Lesson{{Text: text, Cards: []int{3, 5}}}}
}

func TestAProposalLinksEachLessonToItsCardsAndStaysText(t *testing.T) {
	b := withChore(t, "")
	b.finish(1, drafted("Ask @ada <b>first</b>. Fixes #9"))
	const want = "- Ask `@ada` \\<b>first\\</b>. Fixes `#9` (#3, #5)"
	if body := b.pull().Body; !strings.Contains(body, want) {
		t.Errorf("the pull request lacks %q:\n%s", want, body)
	}
}

func TestNoCoderReadsLessonsBeforeTheyAreMerged(t *testing.T) {
	for name, trouble := range map[string]func(*bench){
		"a review":   func(b *bench) { b.Review(maintainer, 1, "Reword it.", true) },
		"a command":  func(b *bench) { b.say("/drover fix Reword it.") },
		"a conflict": func(b *bench) { b.ChangePull(1, func(pull *forge.Pull) { pull.Conflicts = true }) },
		"red CI": func(b *bench) {
			b.ci(forge.CheckFailed)
			b.settle()
			b.ci(forge.CheckFailed) // The rerun.
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := withChore(t, "")
			b.finish(1, drafted("Sort the list."))
			b.wait(time.Hour)
			trouble(b)
			b.settle()
			b.wait(time.Hour)
			b.expect(board.InReview, "", "no coder works on lessons")
			same(t, "the open jobs", len(b.jobs), 0)
		})
	}
}

func TestTheReviewGateLeavesLessonsToAPerson(t *testing.T) {
	b := withChore(t, "review: {gate: true}\nmerge: {auto: true}\n")
	b.finish(1, drafted("Sort the list."))
	b.ci(forge.CheckPassed)
	b.expect(board.InReview, "", "never merges its own")
	same(t, "whether the check that a base may require is there", b.Read(1).Pull.Checks.In(forge.CheckPassed).Has("Drover review"), true)
}

func TestNothingIsStackedOnLessons(t *testing.T) {
	b := withChore(t, stacking)
	b.finish(1, drafted("Sort the list."))
	dependent := b.fileAfter(1)
	b.settle()
	same(t, "the open jobs", len(b.jobs), 0)
	b.MergePull(1)
	b.settle()
	same(t, "the dependent's base", b.claim(dependent).Base, "main")
}

func TestEveryDraftOfAFinishedProposalIsDecided(t *testing.T) {
	b := withChore(t, "")
	b.finish(1, drafted("First."))
	b.say("/drover retry fresh")
	b.settle()
	same(t, "the lines to replace", b.finish(1, drafted("Second.")).Chore.Lessons, drafted("First.").Lessons)
	decided := func() int {
		return len(board.DecidedLessons([]board.FiledChore{{Lane: b.cards[1].Lane, Agenda: *b.cards[1].Agenda}}))
	}
	same(t, "the decided lessons while it is open", decided(), 0)
	b.SetOpen(1, false)
	b.settle()
	same(t, "the decided lessons once it is rejected", decided(), 2)
}
