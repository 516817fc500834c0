package board_test

import (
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

// bench takes cards through Decide, as passes, a store and a runner would. Most
// tests are about one card, which is number 1.
type bench struct {
	tester
	*boardtest.GitHub
	now    time.Time
	policy policy.Policy
	// skew is how far GitHub's clock is ahead of now.
	skew time.Duration

	cards    map[int]board.Card
	jobs     map[int]*board.Job
	requests map[int][]board.Request
	runners  []job.Runner
	// orders, events and writes are all that there have been.
	orders []job.Order
	events []board.Event
	writes []forge.Write
	// watch sees each decision before it is carried out.
	watch func(was board.Card, facts board.Facts, decision board.Decision)
	// losesAnswer ends a pass after a write that took effect, as a crash would.
	losesAnswer func(forge.Write) bool
}

func newBench(t tester, policyText string) *bench {
	b := &bench{tester: t, now: time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC), cards: map[int]board.Card{}, jobs: map[int]*board.Job{}, requests: map[int][]board.Request{}}
	b.GitHub = boardtest.New(func() time.Time { return b.now.Add(b.skew) })
	b.runners = []job.Runner{{Name: "box", Coders: []job.Coder{{Name: "coder"}}}}
	b.watch = func(board.Card, board.Facts, board.Decision) {}
	var err error
	if b.policy, err = policy.Parse(policy.File{Name: policy.Path, Text: policyText}); err != nil {
		t.Fatalf("the policy: %v", err)
	}
	return b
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

func (b *bench) decide(number int) (board.Facts, board.Decision) {
	facts := b.Read(number)
	facts.Skew = b.skew
	facts.Job, facts.Requests, facts.Slots = stored(b.jobs[number]), b.requests[number], map[string]int{}
	for other, card := range b.cards {
		if other != number && card.Slot != "" {
			facts.Slots[card.Slot] = other
		}
	}
	facts.Answers = board.Answers{Writers: map[forge.Login]bool{}, Paths: map[string]bool{}, Details: map[forge.CheckID]job.FailedCheck{}}
	card := b.cards[number]
	card.Key = b.Key(number)
	decision := b.decideOn(card, &facts)
	return facts, decision
}

// decideOn answers the board's questions until it has none.
func (b *bench) decideOn(card board.Card, facts *board.Facts) board.Decision {
	for range 20 {
		decision := board.Decide(card, *facts, b.policy, b.now)
		if !decision.Questions.Any() {
			return decision
		}
		b.answer(card.Number, decision.Questions, &facts.Answers)
	}
	b.Fatalf("the questions about #%d do not end", card.Number)
	return board.Decision{}
}

func (b *bench) answer(number int, asked board.Questions, answers *board.Answers) {
	for _, login := range asked.Writers {
		answers.Writers[login] = login == maintainer
	}
	for _, path := range asked.Paths {
		answers.Paths[path] = path == "README.md"
	}
	for _, check := range asked.Details {
		answers.Details[check.ID] = job.FailedCheck{Name: check.Name, Log: "the log"}
	}
	if asked.Blockers != nil {
		blockers := b.Blockers(*asked.Blockers)
		for i, blocker := range blockers {
			if card, known := b.cards[blocker.Key.Number]; known {
				blockers[i].Card = &card
			}
		}
		answers.Blockers = &blockers
	}
	if asked.Children {
		children := b.Children(number)
		for i, child := range children {
			if card, known := b.cards[child.Key.Number]; known {
				children[i].Card = &card
			}
		}
		answers.Children = &children
	}
	if asked.Precedent {
		answers.Precedent = new(b.Precedent())
	}
	if asked.OwnIssues {
		answers.OwnIssues = new(b.OwnIssues())
	}
	answers.BranchRules, answers.BaseChecks, answers.Runners = &b.Rules, new(b.Checks[b.Base]), &b.runners
	answers.ChangedFiles = &forge.ChangedFiles{Paths: b.Issues[number].Files}
}

// pass makes one pass, and reports whether that did anything.
func (b *bench) pass(number int) bool {
	was := b.cards[number]
	facts, decision := b.decide(number)
	if decision.Card.Lane == "" {
		return false
	}
	b.watch(was, facts, decision)
	b.events = append(b.events, decision.Events...)
	b.requests[number] = slices.DeleteFunc(b.requests[number], func(r board.Request) bool { return slices.Contains(decision.Handled, r.Key) })
	for _, nudge := range decision.Nudges {
		if nudge.Request.Key != "" {
			b.requests[nudge.Card.Number] = append(b.requests[nudge.Card.Number], nudge.Request)
		}
	}
	if decision.Retire != 0 {
		delete(b.jobs, number)
	}
	if queued := decision.Queue; queued != nil {
		b.orders = append(b.orders, queued.Order)
		queued.ID, b.jobs[number] = job.ID(len(b.orders)), queued
	}
	card := decision.Card
	for _, write := range decision.Writes {
		receipt, err := b.Apply(number, write)
		if err != nil || b.losesAnswer != nil && b.losesAnswer(write) {
			break
		}
		card, b.writes = card.Confirm(write, receipt, b.now), append(b.writes, write)
	}
	b.cards[number] = stored(card)
	return decision.Retire != 0 || decision.Queue != nil || len(decision.Writes) > 0 || !reflect.DeepEqual(b.cards[number], was)
}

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
		}
		if !busy {
			return
		}
	}
	b.Fatalf("the passes do not come to rest; the last write was %+v", b.writes[len(b.writes)-1])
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
		open.State, open.Attempts, open.Runner = board.Running, 1, "box"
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
		if !open.Order.Staged && !b.Push(number, open.Heads[0], result.Head) {
			result = failed(job.BranchMoved)
		}
	}
	result.Coder = "coder"
	open.State, open.Result = board.Reported, &result
}

// passed is the result of a job whose gate passed with the base as it is.
func (b *bench) passed() job.Result {
	return job.Result{Base: b.Base, Summary: "Did it.", Gate: job.Gate{Verdict: job.Passed, Command: "make", Base: b.Base}}
}

func failed(class job.FailureClass) job.Result {
	return job.Result{Failure: &job.Failure{Class: class, Reason: "It went wrong."}}
}

// expect settles, and checks where the card stands. An empty class is no block.
func (b *bench) expect(lane board.Lane, class board.BlockClass, next string) {
	b.Helper()
	b.expectOf(1, lane, class, next)
}

func (b *bench) expectOf(number int, lane board.Lane, class board.BlockClass, next string) {
	b.Helper()
	b.settle()
	card := b.cards[number]
	var block board.Block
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
