package board_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

// inLine is a bench whose cards stand in line in the order of their numbers, on a base that has moved.
func inLine(t tester, cards int) *bench {
	b := newBench(t, autoMerge+"ci: false")
	for range cards {
		b.file("merge-hold")
	}
	b.release()
	return b
}

func (b *bench) release() {
	numbers := b.numbers()
	for _, number := range numbers {
		b.finish(number, b.passed())
	}
	b.PushBase()
	for _, number := range numbers {
		b.Unlabel(maintainer, number, "merge-hold")
	}
	b.settle()
}

// ahead names the cards on top of which a card's job is to verify it.
func (b *bench) ahead(number int) []int {
	b.Helper()
	b.settle()
	if b.jobs[number] == nil {
		b.Fatalf("#%d has no job: %s", number, b.cards[number].Status.NextAction)
	}
	return slices.DeleteFunc(b.numbers(), func(other int) bool {
		return !slices.Contains(b.jobs[number].Order.Car.Ahead, b.Issues[other].Branch)
	})
}

func (b *bench) merged() (numbers []int) {
	b.settle()
	for _, merge := range b.Merges {
		numbers = append(numbers, merge.Issue)
	}
	return numbers
}

func (b *bench) red() job.Result {
	return job.Result{Base: b.Base, Gate: job.Gate{Verdict: job.Failed, Command: "make"}, Usage: job.Usage{Seconds: 60}}
}

func TestCarsAreVerifiedSideBySideAndMergedInOrder(t *testing.T) {
	b := inLine(t, 3)
	same(t, "who is ahead", [][]int{b.ahead(1), b.ahead(2), b.ahead(3)}, [][]int{{}, {1}, {1, 2}})
	b.expectOf(1, board.InReview, "", "It is first in line for `main`.")
	b.expectOf(3, board.InReview, "", fmt.Sprintf("It is number 3 in line for `main`, behind pull request #%d.", b.cards[2].Pull))
	jobs := len(b.orders)

	late := b.passed()
	b.finish(3, b.passed())
	same(t, "the merges before the first has passed", len(b.merged()), 0)
	b.claim(2)
	b.finish(1, b.passed())
	b.expectOf(3, board.InReview, "", "number 2 in line")
	b.report(2, late)
	same(t, "the merges", b.merged(), []int{1, 2, 3})
	same(t, "the further jobs", len(b.orders)-jobs, 0)
}

func TestOnlyCarsBehindOneThatDropsOutAreVerifiedAgain(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays many trains")
	}
	for why, drop := range map[string]func(*bench){
		"red":      func(b *bench) { b.finish(2, b.red()) },
		"conflict": func(b *bench) { b.finish(2, failed(job.Conflict)) },
		"held":     func(b *bench) { b.Label(maintainer, 2, "merge-hold") },
		"closed":   func(b *bench) { b.ClosePull(2) },
		"changed":  func(b *bench) { b.Push(2, b.Issues[2].Branch, b.Commit()) },
	} {
		t.Run(why, func(t *testing.T) {
			b := inLine(t, 4)
			b.finish(3, b.red())
			b.finish(4, failed(job.SetupFailed))
			drop(b)
			same(t, "the first car's job", b.claim(1).Car, job.Car{})
			b.finish(1, b.passed())
			same(t, "who is ahead of the fourth", b.ahead(4), []int{3})
			for _, number := range []int{3, 4} {
				b.expectOf(number, board.InReview, "", "in line")
				same(t, "the budget that is spent", b.cards[number].Spent, board.Spent{Runs: 1})
			}
			same(t, "the time that is recorded", b.cards[3].Total.Seconds, 60.0)
			b.finish(3, b.passed())
			b.finish(4, b.passed())
			same(t, "the merges", b.merged(), []int{1, 3, 4})
		})
	}
}

func TestARedCarIsBlamedOnlyOnceThoseAheadAreMerged(t *testing.T) {
	b := inLine(t, 2)
	b.finish(2, b.red())
	b.expectOf(2, board.InReview, "", "counts only if")
	b.finish(1, b.passed())
	b.expectOf(2, board.InReview, rule.BlockMergedState, "`make` fails")
	same(t, "the runs that did not pass", b.cards[2].Spent.Verifications, 1)
}

func TestACarWithoutAVerdictGoesToTheBackOnce(t *testing.T) {
	b := inLine(t, 3)
	b.finish(2, failed(job.SetupFailed))
	b.finish(1, b.passed())
	same(t, "who is ahead", [][]int{b.ahead(2), b.ahead(3)}, [][]int{{3}, {}})
	b.finish(2, failed(job.SetupFailed))
	b.finish(3, b.passed())
	same(t, "whether it is verified alone from now on", b.cards[2].Car.Alone, true)
}

func TestAVerdictOnOtherFilesOrCommandsIsNotTaken(t *testing.T) {
	for why, change := range map[string]func(*bench){
		"GitHub merges otherwise than git": func(b *bench) { b.jobs[2].Result.Onto = "other files" },
		"another merge method":             func(b *bench) { b.setPolicy("merge: {auto: true, method: rebase}\nci: false") },
	} {
		t.Run(why, func(t *testing.T) {
			b := inLine(t, 2)
			b.claim(2)
			b.report(2, b.passed())
			change(b)
			b.finish(1, b.passed())
			same(t, "the merges", b.merged(), []int{1})
			same(t, "the next job", b.claim(2).Kind, job.Verify)
		})
	}
}

func TestACarWithoutAVerdictGetsARunOfItsOwn(t *testing.T) {
	b := inLine(t, 2)
	b.finish(2, failed(job.SetupFailed))
	b.finish(1, b.passed())
	same(t, "who is ahead", b.ahead(2), []int{})
	b.finish(2, failed(job.SetupFailed))
	b.expectOf(2, board.InReview, rule.BlockSetup, "")
}

func TestAPushToTheBaseVoidsTheWholeTrain(t *testing.T) {
	b := inLine(t, 3)
	b.finish(2, b.passed())
	b.finish(3, b.passed())
	b.claim(1)
	before := b.passed()
	b.PushBase()
	b.report(1, before)
	same(t, "who is ahead", [][]int{b.ahead(1), b.ahead(2), b.ahead(3)}, [][]int{{}, {1}, {1, 2}})
	same(t, "the merges", len(b.merged()), 0)
}

func TestChangesThatFailTogetherNeverBothMerge(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays many trains")
	}
	const cards = 5
	for first := 1; first < cards; first++ {
		for second := first + 1; second <= cards; second++ {
			for _, lastFirst := range []bool{false, true} {
				b := inLine(t, cards)
				numbers := b.numbers()
				if lastFirst {
					slices.Reverse(numbers)
				}
				for range cards {
					for _, number := range numbers {
						b.judge(number, first, second)
					}
				}
				want := slices.DeleteFunc(b.numbers(), func(number int) bool { return number == second })
				same(t, fmt.Sprintf("the merges where %d and %d fail together", first, second), b.merged(), want)
				b.expectOf(second, board.InReview, rule.BlockMergedState, "")
			}
		}
	}
}

// judge does a card's job, if it has one, with a gate that fails where both changes are.
func (b *bench) judge(number, first, second int) {
	if b.jobs[number] == nil {
		return
	}
	changes := slices.Concat(b.merged(), b.ahead(number), []int{number})
	if slices.Contains(changes, first) && slices.Contains(changes, second) {
		b.finish(number, b.red())
	} else {
		b.finish(number, b.passed())
	}
}

func TestAMergeThatMayYetLandKeepsItsPlace(t *testing.T) {
	b := inLine(t, 2)
	b.onWrite = func(number int, write forge.Write) {
		if _, merges := write.(forge.Merge); merges && number == 1 {
			b.ChangePull(1, func(pull *forge.Pull) { pull.Draft = true })
		}
	}
	b.finish(1, b.passed())
	b.expectOf(2, board.InReview, "", "number 2 in line")
	b.wait(forge.SettleTime)
	same(t, "who is ahead", b.ahead(2), []int{})
}

func TestBranchesThatMustBeUpToDateAreVerifiedOneAtATime(t *testing.T) {
	b := inLine(t, 2)
	b.ChangePull(2, func(pull *forge.Pull) { pull.Merge = forge.MergeBehind })
	b.expectOf(2, board.InReview, "", "its turn to be verified")
}

func TestTheFirstCarLooksAgainSoonWhileGitHubIsUnsure(t *testing.T) {
	b := inLine(t, 2)
	b.wait(time.Hour)
	b.finish(2, b.passed())
	b.ChangePull(2, func(pull *forge.Pull) { pull.Merge = forge.MergeUnknown })
	b.settle()
	same(t, "the next look at the second car", b.again[2], time.Time{})
	b.finish(1, b.passed())
	for _, milliseconds := range []int{250, 250, 500, 1000} {
		b.settle()
		same(t, "the pause", b.again[2].Sub(b.now), time.Duration(milliseconds)*time.Millisecond)
		b.now = b.again[2]
	}
}

func TestACardWhosePassesKeepFailingMakesWay(t *testing.T) {
	b := inLine(t, 2)
	b.failures = 8
	b.pass(1)
	b.failures = 0
	same(t, "who is ahead", [][]int{b.ahead(1), b.ahead(2)}, [][]int{{2}, {}})
}

func TestAMergeQueueHasNoLine(t *testing.T) {
	b := newBench(t, autoMerge+"ci: false")
	b.Queue = true
	b.file("merge-hold")
	b.file("merge-hold")
	b.release()
	same(t, "who is ahead", b.ahead(2), []int{})
	b.finish(2, b.passed())
	b.expectOf(2, board.InReview, "", "the merge queue")
}
