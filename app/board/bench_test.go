package board_test

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/rule"
)

const (
	maintainer = boardtest.Maintainer
	outsider   = boardtest.Outsider
	strict     = "ready: {require: [spec, criteria, files]}\n"
	autoMerge  = "merge: {auto: true}\n"
)

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// bench takes cards through the real pass, with a store and a GitHub in memory,
// and stands in for a runner. Most tests are about one card, which is number 1.
type bench struct {
	tester
	*boardtest.GitHub
	now        time.Time
	policyText string
	// skew is how far GitHub's clock is ahead of now.
	skew time.Duration

	cards    map[int]board.Card
	jobs     map[int]*board.Job
	requests map[int][]board.Request
	runners  []job.Runner
	redBases map[string]board.RedBase
	links    []board.Link

	// orders, events, writes, answers and lookups are all that there have been.
	orders  []job.Order
	events  []board.Event
	writes  []forge.Write
	answers map[board.RequestKey]string
	lookups []forge.Login
	// again is when the last pass over each card asked for the next.
	again map[int]time.Time

	// provesByHand leaves each Prove to the test. Otherwise it finds at once that no test is touched.
	provesByHand bool
	// failures is how many passes in a row have failed before each one.
	failures int
	// readTakes is how long GitHub takes to answer the read of a card.
	readTakes time.Duration
	// losesAnswer has a write take effect and then fail.
	losesAnswer func(forge.Write) bool
	// onCommit sees each decision as soon as it is stored, with what it has replaced.
	onCommit func(was board.Card, open *board.Job, decision board.Decision)
	// onWrite sees each write before GitHub does.
	onWrite func(number int, write forge.Write)
}

func newBench(t tester, policyText string) *bench {
	b := &bench{
		tester:      t,
		now:         time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC),
		cards:       map[int]board.Card{},
		jobs:        map[int]*board.Job{},
		requests:    map[int][]board.Request{},
		runners:     []job.Runner{{Name: "box", Coders: []job.Coder{{Name: "coder"}}}},
		answers:     map[board.RequestKey]string{},
		again:       map[int]time.Time{},
		losesAnswer: func(forge.Write) bool { return false },
		onCommit:    func(board.Card, *board.Job, board.Decision) {},
		onWrite:     func(int, forge.Write) {},
	}
	b.GitHub = boardtest.New(func() time.Time { return b.now.Add(b.skew) })
	b.setPolicy(policyText)
	return b
}

// setPolicy takes only a valid policy. A test of an invalid one sets policyText.
func (b *bench) setPolicy(text string) {
	b.policyText = text
	b.policy()
}

func (b *bench) policy() policy.Policy {
	rules, err := policy.Parse(policy.File{Name: policy.Path, Text: b.policyText})
	if err != nil {
		b.Fatalf("the policy: %v", err)
	}
	return rules
}

// file opens an issue that is ready to build.
func (b *bench) file(labels ...string) int {
	return b.Open(maintainer, "Add a.txt", boardtest.Text("a.txt"), append(labels, "ready")...)
}

// inReview is a bench whose card has a pull request, on which CI has yet to report.
func inReview(t tester, policyText string) *bench {
	b := newBench(t, policyText)
	b.file()
	b.finish(1, b.passed())
	return b
}

func (b *bench) wait(d time.Duration) { b.now = b.now.Add(d) }

// say has the maintainer comment on the card.
func (b *bench) say(text string) {
	b.wait(time.Second)
	b.Comment(maintainer, 1, text)
}

// ci reports the check "test" on the card's head.
func (b *bench) ci(state forge.CheckState) { b.Report(b.Issues[1].Branch, "test", state) }

// stored is a value as it comes back from the store.
func stored[T any](value T) (read T) {
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(text, &read)
	}
	if err != nil {
		panic(err)
	}
	return read
}

// settle makes passes until one over every issue does nothing.
func (b *bench) settle() {
	b.Helper()
	for range 20 {
		busy := false
		for _, number := range b.numbers() {
			busy = b.pass(number) || busy
			if open := b.jobs[number]; open != nil && open.Order.Kind == job.Prove && open.State == board.Queued && !b.provesByHand {
				b.report(number, job.Result{})
			}
		}
		if !busy {
			return
		}
	}
	b.Fatalf("the passes do not come to rest; the last write was %+v", b.writes[max(len(b.writes)-1, 0):])
}

func (b *bench) numbers() (numbers []int) {
	for number := range b.Issues {
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	return numbers
}

// claim has a runner take a card's job, and returns what that asks for.
func (b *bench) claim(number int) job.Order {
	b.Helper()
	b.settle()
	open := b.jobs[number]
	if open == nil {
		b.Fatalf("#%d has no job: %s", number, b.cards[number].Status.NextAction)
		return job.Order{}
	}
	if open.State == board.Queued {
		open.State = board.Running
		open.Attempts = 1
		open.Runner = "box"
	}
	return open.Order
}

// finish has the runner do a card's job, with a commit if the job is to make one.
func (b *bench) finish(number int, result job.Result) job.Order {
	b.Helper()
	order := b.claim(number)
	b.report(number, result)
	b.settle()
	return order
}

func (b *bench) report(number int, result job.Result) {
	open := b.jobs[number]
	if open.Order.Kind.Pushes() && result.Failure == nil && result.Head == "" {
		result.Head = b.Commit()
		if !open.Order.Stages() && !b.Push(number, open.Heads[0], result.Head) {
			result = failed(job.BranchMoved)
		}
	}
	if kind := open.Order.Kind; result.Failure == nil && (kind.Pushes() || kind == job.Prove) && !open.Order.Proof.Off {
		proof := *cmp.Or(result.Proof, &noTestTouched)
		proof.Head = cmp.Or(open.Order.Head, result.Head)
		result.Proof = &proof
	}
	if open.Order.Kind == job.Verify && result.Failure == nil {
		result.Onto = b.TreeOf(result.Base, open.Order.Car.Ahead...)
	}
	result.Coder = "coder"
	open.State = board.Reported
	open.Result = &result
}

var noTestTouched = job.Proof{Old: job.OldTests{Outcome: job.OldUntouched}, New: job.NewTests{Outcome: job.NewNone}}

// passed is the result of a job whose gate passed with the base as it is.
func (b *bench) passed() job.Result {
	return job.Result{Base: b.Base, Summary: "Did it.", Gate: job.Gate{Verdict: job.Passed, Command: "make", Base: b.Base}}
}

func failed(class job.FailureClass) job.Result {
	return job.Result{Failure: &job.Failure{Class: class, Reason: "It went wrong."}}
}

// expect settles, and checks where the card stands. An empty class is no block.
func (b *bench) expect(lane board.Lane, class rule.BlockClass, next string) {
	b.Helper()
	b.expectOf(1, lane, class, next)
}

func (b *bench) expectOf(number int, lane board.Lane, class rule.BlockClass, next string) {
	b.Helper()
	b.settle()
	card := b.cards[number]
	var block rule.Block
	if card.Status.Block != nil {
		block = *card.Status.Block
	}
	if said := block.Explanation() + " " + card.Status.NextAction; card.Lane != lane || block.Class != class || !strings.Contains(said, next) {
		b.Fatalf("#%d is in %q, blocked as %q, and says %q; want %q, %q and %q", number, card.Lane, block.Class, said, lane, class, next)
	}
}

// comments are the App's on an issue that contain a text.
func (b *bench) comments(number int, text string) []forge.Comment {
	return slices.DeleteFunc(slices.Clone(b.Issues[number].Comments), func(comment forge.Comment) bool {
		return !comment.Ours || !strings.Contains(comment.Body, text)
	})
}

func same[T any](t tester, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s is %+v, want %+v", what, got, want)
	}
}
