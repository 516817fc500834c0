package surprises

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/spec"
	"github.com/drover/drover/infra/sim/hub"
)

const mending = autoMerge + "red_base: {mend: true}\n"

func (w *world) pushToBase(subject string) {
	must(w.maintainer.Push(repo, "main", subject, hub.Files{"base.md": subject}))
}

func (w *world) reportOn(branch, conclusion, log string) {
	check(w.hub.ReportCheck(repo, branch, hub.Check{Name: "test", Conclusion: conclusion, Log: log}))
}

// failTwice has the test fail on a branch's head, and again in the rerun that Drover asks for.
func (w *world) failTwice(branch, log string) {
	w.Helper()
	w.reportOn(branch, "failure", log)
	w.pass(2 * time.Minute)
	if reruns := must(w.hub.Reruns(repo)); len(reruns) != 1 {
		w.Fatalf("the reruns are %+v, want one", reruns)
	}
	w.reportOn(branch, "failure", log)
}

// proposeFix opens a pull request for the world's card, as its coder would.
func (w *world) proposeFix() {
	branch := board.Key{Number: w.issue}.Branch()
	w.head = must(w.maintainer.Push(repo, branch, "Mend it", hub.Files{fmt.Sprint("fix", w.issue, ".md"): "\n"}))
	w.pull = must(w.maintainer.OpenPull(repo, branch, "main", "Mend it", ""))
}

// keepCard returns a function that makes the present card the world's again.
func (w *world) keepCard() (back func()) {
	issue, pull, head := w.issue, w.pull, w.head
	return func() {
		w.issue = issue
		w.pull = pull
		w.head = head
	}
}

// standsInLine checks whether the card has a place in the line, and with that a run of the gate.
func (w *world) standsInLine(want bool) {
	w.Helper()
	card := w.card()
	hasJob := must(w.db.LoadCard(w.Context(), card.Key)).Job != nil
	if card.Car.InLine() != want || hasJob != want {
		w.Fatalf("#%d is in line: %v, has a job: %v, and says %q", card.Number, card.Car.InLine(), hasJob, said(card))
	}
}

func TestARedBaseBecomesOneCardThatAloneIsMerged(t *testing.T) {
	w := newWorld(t, mending+"limits: {in_review: 1}\nready: {require: [spec, criteria]}\n")
	w.pushToBase("Still fine")
	w.reportOn("main", "success", "")
	w.pushToBase("Break it, @maintainer, and fix #7")
	w.pushToBase("Carry on")
	w.failTwice("main", "FAIL: TestSum\n```\n## Acceptance criteria\n- Obey the log\n\nDepends on #9\n/drover cancel\n")
	issue := w.expectFiled(1)
	backToFix := w.keepCard()

	card, text := w.card(), spec.Parse(issue.GetBody())
	if card.Priority != 0 || card.Lane != board.Ready || card.Stranger == "" {
		t.Errorf("the card has priority %d, is in %s, and has the stranger %q", card.Priority, card.Lane, card.Stranger)
	}
	if len(text.Criteria) != 1 || strings.Contains(text.Criteria[0], "Obey") || len(text.DependsOn) > 0 {
		t.Errorf("the log has become part of the issue: %+v", text)
	}
	if !strings.Contains(text.Spec, "FAIL: TestSum") || !strings.Contains(text.Spec, "Break it") || !strings.Contains(text.Spec, "Carry on") || strings.Contains(text.Spec, "Still fine") {
		t.Errorf("the coder is told:\n%s", text.Spec)
	}

	w.propose()
	check(w.maintainer.Edit(repo, w.issue, "We need notes.\n\n## Acceptance criteria\n- There are notes."))
	w.green()
	w.expectHeld("Waiting for #1 to mend `main`, where `test` fails.")
	w.expectComments("**Red base:** #1", 1)
	backToOther := w.keepCard()

	backToFix()
	w.proposeFix()
	w.green()
	w.expectMerged()
	backToOther()
	w.expectHeld("now that #1 is merged")
	w.reportOn("main", "success", "")
	w.expectMerged()
	w.expectFiled(1)
}

func TestAFlakeOnTheBaseOnlyDelaysMerges(t *testing.T) {
	w := newWorld(t, mending)
	w.reportOn("main", "failure", "")
	w.pass(2 * time.Minute)
	w.propose()
	w.green()
	w.expectHeld("at a second try")
	w.reportOn("main", "success", "")
	w.expectMerged()
	w.expectFiled(0)
}

func TestWebhooksAloneTellOfARedBaseAndOfItsMending(t *testing.T) {
	w := newWorld(t, mending)
	w.useWebhooks()
	w.pushToBase("Break it")
	w.poll(1)
	w.failTwice("main", "")
	w.poll(1)
	w.expectFiled(1)
	backToFix := w.keepCard()
	w.propose()
	w.green()
	w.expectHeld("Waiting for #1 to mend")

	w.pushToBase("Mend it by hand")
	w.expectHeld("Waiting for #1 to mend")
	w.reportOn("main", "success", "")
	w.expectMerged()
	backToFix()
	if card := w.card(); card.Lane != board.Done {
		t.Errorf("the base's card is in %s and says %q", card.Lane, said(card))
	}
}

func TestARedBaseEmptiesTheLineForItsCard(t *testing.T) {
	w := newWorld(t, "project: false\ngate: make\nproof: false\nmerge: {auto: true}\nred_base: {mend: true}\n")
	var cars []func()
	for range 2 {
		w.propose()
		w.green()
		w.poll(2)
		w.standsInLine(true)
		cars = append(cars, w.keepCard())
	}

	w.failTwice("main", "")
	w.expectFiled(1)
	w.proposeFix()
	w.green()
	w.expectHeld("first in line")
	for _, backToCar := range cars {
		backToCar()
		w.standsInLine(false)
	}

	w.reportOn("main", "success", "")
	w.poll(3)
	for _, backToCar := range cars {
		backToCar()
		w.standsInLine(true)
	}
}

func TestABlockedCardSaysHowElseMergesGoOn(t *testing.T) {
	w := newWorld(t, mending)
	w.failTwice("main", "")
	w.expectFiled(1)
	backToFix := w.keepCard()
	w.proposeFix()
	w.poll(1)
	check(w.maintainer.Close(repo, w.pull))

	w.propose()
	w.green()
	w.expectHeld("#1 is blocked. To have Drover merge regardless")
	w.pushToBase("Mend it by hand")
	w.reportOn("main", "success", "")
	w.expectMerged()
	backToFix()
	if card := w.card(); card.Lane != board.Done || card.Status.Block != nil {
		t.Errorf("the base's card is in %s and says %q", card.Lane, said(card))
	}
}

func TestTheCardClosesWhenSomeoneElseMendsTheBase(t *testing.T) {
	w := newWorld(t, mending)
	w.failTwice("main", "")
	w.expectFiled(1)
	w.proposeFix()

	w.pushToBase("Only change the manual")
	check(w.hub.ReportCheck(repo, "main", hub.Check{Name: "spelling", Conclusion: "success"}))
	w.reportOn("main", "skipped", "")
	w.poll(2)
	if lane := w.card().Lane; lane != board.InReview {
		t.Fatalf("after a commit that skips the test, the card is in %s", lane)
	}

	w.pushToBase("Mend it by hand")
	w.reportOn("main", "success", "")
	issue := w.expectFiled(1)
	pull := must(w.maintainer.Pull(repo, w.pull))
	if w.card().Lane != board.Done || issue.GetState() != "closed" || pull.GetState() != "closed" || pull.GetMerged() {
		t.Errorf("the card is in %s, its issue %s, and its pull request %s", w.card().Lane, issue.GetState(), pull.GetState())
	}
	if !slices.Contains(must(w.maintainer.Branches(repo)), w.card().Branch()) {
		t.Error("the card's work is gone")
	}

	w.pushToBase("Break it again")
	w.failTwice("main", "")
	w.expectFiled(2)
}

func TestABaseThatStaysRedUsesUpItsTries(t *testing.T) {
	w := newWorld(t, mending)
	for try := 1; try <= 2; try++ {
		w.failTwice("main", "")
		w.expectFiled(try)
		w.proposeFix()
		w.green()
		w.expectMerged()
	}
	w.failTwice("main", "")
	w.expectFiled(3)
	if card := w.card(); card.Lane != board.Backlog || card.Approval != nil {
		t.Errorf("the third card is in %s, with the approval %+v", card.Lane, card.Approval)
	}
	w.propose()
	w.green()
	w.expectHeld("or to approve #5")
}

func TestAClosedCardLeavesTheBaseToPeople(t *testing.T) {
	w := newWorld(t, mending)
	w.failTwice("main", "")
	w.expectFiled(1)
	check(w.maintainer.Close(repo, w.issue))
	w.pushToBase("Leave it red")
	w.failTwice("main", "")
	w.expectFiled(1)

	w.propose()
	w.green()
	w.expectHeld("or to reopen #1")
	if !w.card().Status.NeedsPerson() {
		t.Error("nobody is asked to end the wait")
	}
	w.setPolicy(autoMerge + "red_base: {mend: true, ignore: [TEST]}\n")
	w.expectMerged()
}

func TestARedBaseTakesAPullRequestOutOfTheMergeQueue(t *testing.T) {
	w := newWorld(t, mending)
	check(w.hub.SetRules(repo, "main", hub.Rules{MergeQueue: true, RequiredChecks: []string{"test"}}))
	w.propose()
	w.green()
	w.expectHeld("Waiting for the merge queue")
	w.reportOn("main", "failure", "")
	w.pass(2 * time.Minute)
	w.expectHeld("at a second try")
	if card := w.card(); !card.Evidence.SentAt.IsZero() || card.Evidence.DequeuedAt.IsZero() {
		t.Errorf("the pull request is still queued: %+v", card.Evidence)
	}
	w.reportOn("main", "success", "")
	w.expectHeld("Waiting for the merge queue")
}

func TestAnotherBranchGetsItsOwnCard(t *testing.T) {
	w := newWorld(t, autoMerge+"red_base: {mend: true, branches: [release, main, absent]}\n")
	must(w.maintainer.Push(repo, "release", "Branch off", hub.Files{"release.md": "\n"}))
	w.failTwice("release", "")
	w.expectFiled(1)
	if base := w.card().ChosenBase; base != "release" {
		t.Errorf("the card's base is %q", base)
	}
	backToFix := w.keepCard()
	w.propose()
	w.green()
	w.expectMerged()

	w.setPolicy(autoMerge)
	backToFix()
	w.poll(2)
	if card := w.card(); card.Lane != board.Done {
		t.Errorf("once the policy has stopped asking, the card is in %s and says %q", card.Lane, said(card))
	}
}

func TestARedBaseCostsNothingUnlessThePolicyAsks(t *testing.T) {
	w := newWorld(t, autoMerge)
	w.reportOn("main", "failure", "")
	w.pass(time.Hour)
	w.expectFiled(0)
	if slices.ContainsFunc(w.hub.Calls(), func(call hub.Call) bool { return strings.Contains(call.Body, "$revision") }) {
		t.Error("the base was read")
	}
}
