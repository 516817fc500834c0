package routine

import (
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
)

// bench is one base over time.
type bench struct {
	*testing.T
	look          Look
	step          Step
	reruns, cards int
}

func newBench(t *testing.T) *bench {
	branch := forge.Branch{Name: "main", Head: forge.Commit{SHA: "first"}}
	return &bench{T: t, look: Look{Branch: branch, Policy: policy.Default(), Now: time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)}}
}

// see has a look after a pause, and checks the totals so far and what merges wait for.
func (b *bench) see(pause time.Duration, reruns, cards int, says string, checks ...forge.Check) {
	b.Helper()
	b.look.Now = b.look.Now.Add(pause)
	b.look.Branch.Head.Checks = checks
	b.step = Watch(b.step.Base, b.look)
	b.reruns += len(b.step.Reruns)
	if len(b.step.Failed) > 0 {
		b.cards++
		b.look.Card = board.FiledChore{Filing: board.Filing{State: board.Filed, Number: b.cards}, Lane: board.Ready}
	} else if b.step.Base.Spell == nil {
		b.look.Card = board.FiledChore{}
	}
	said := b.step.Base.Red.NextAction
	if b.reruns != reruns || b.cards != cards || !strings.Contains(said, says) || says == "" && said != "" {
		b.Fatalf("%d reruns and %d cards, and it says %q; want %d, %d and %q", b.reruns, b.cards, said, reruns, cards, says)
	}
}

func (b *bench) push(sha job.SHA) { b.look.Branch.Head.SHA = sha }

// actions is a job of the one workflow.
func actions(name string, try int64, state forge.CheckState) forge.Check {
	return forge.Check{
		ID: forge.CheckID(name + string(rune('0'+try))), Name: name, State: state, CheckRun: try, WorkflowRun: 1,
		Trigger: forge.Trigger{File: "ci.yml", Workflow: "CI", Event: "push"},
	}
}

func skipped(name string) forge.Check {
	check := actions(name, 1, passed)
	check.Skipped = true
	return check
}

func status(name string, state forge.CheckState) forge.Check {
	return forge.Check{ID: forge.CheckID(name), Name: name, State: state}
}

const (
	passed  = forge.CheckPassed
	failed  = forge.CheckFailed
	pending = forge.CheckPending

	secondTry = "at a second try"
)

func red(t *testing.T) *bench {
	b := newBench(t)
	b.see(0, 1, 0, secondTry, actions("test", 1, failed))
	b.see(time.Minute, 1, 0, secondTry, actions("test", 2, pending))
	b.see(time.Minute, 1, 1, "to file a card", actions("test", 2, failed))
	return b
}

func TestChecksThatSayNothingOfTheBase(t *testing.T) {
	nightly := actions("nightly", 1, failed)
	nightly.Trigger.Event = "schedule"
	b := newBench(t)
	b.look.Policy.RedBase.Ignore = []string{"Deploy"}
	b.see(0, 0, 0, "")
	b.see(2*time.Hour, 0, 0, "", actions("test", 1, pending))
	b.see(2*time.Hour, 0, 0, "", nightly, actions("deploy", 1, failed), status("a", forge.CheckHidden), status("b", forge.CheckUnapproved))
}

func TestTheRerunWaitsForOtherChecksButNotForEver(t *testing.T) {
	b := newBench(t)
	stuck := status("stuck", pending)
	b.see(0, 0, 0, secondTry, actions("test", 1, failed), stuck)
	b.see(time.Hour, 1, 0, secondTry, actions("test", 1, failed), stuck)
	b.see(time.Minute, 1, 0, "", actions("test", 2, passed), stuck)
}

func TestARerunThatNeverEndsLetsMergesGo(t *testing.T) {
	b := newBench(t)
	b.see(0, 1, 0, secondTry, actions("test", 1, failed))
	b.see(time.Hour, 1, 0, "", actions("test", 2, pending))
	b.see(time.Hour, 1, 1, "to file a card", actions("test", 2, failed))
}

func TestARerunThatNeverStartsIsAskedForTwice(t *testing.T) {
	b := newBench(t)
	check := actions("test", 1, failed)
	b.see(0, 1, 0, secondTry, check)
	b.see(time.Minute, 1, 0, secondTry, check)
	b.see(time.Minute, 2, 0, secondTry, check)
	b.see(lag, 2, 1, "to file a card", check)
}

func TestAnotherAppsCheckGetsTimeInsteadOfARerun(t *testing.T) {
	b := newBench(t)
	b.see(0, 0, 0, secondTry, status("ci", failed))
	b.see(lag, 0, 1, "to file a card", status("ci", failed))
	b.push("second")
	b.see(0, 0, 1, "#1 to mend", status("cla", passed))
	b.see(0, 0, 1, "", status("cla", passed), status("ci", passed))
}

func TestAPausedRepositoryIsOnlyWatched(t *testing.T) {
	b := newBench(t)
	b.look.Paused = true
	b.see(0, 0, 0, secondTry, actions("test", 1, failed))
	b.see(time.Hour, 0, 0, secondTry, actions("test", 1, failed))
	b.look.Paused = false
	b.see(0, 1, 0, secondTry, actions("test", 1, failed))
}

func TestASpellEndsOnlyWhenNothingElseMayFail(t *testing.T) {
	b := red(t)
	b.push("second")
	b.see(0, 1, 1, "#1 to mend")
	b.see(0, 1, 1, "#1 to mend", actions("test", 1, passed), actions("lint", 1, pending))
	b.see(0, 2, 1, "`lint` fails", actions("test", 1, passed), actions("lint", 1, failed))
	b.see(0, 2, 1, "", actions("test", 1, passed), actions("lint", 2, passed))
}

func TestAPushDoesNotExcuseAFailure(t *testing.T) {
	overtaken := func() *bench {
		b := newBench(t)
		b.see(0, 1, 0, secondTry, actions("test", 1, failed))
		b.push("second")
		b.see(time.Minute, 1, 0, "whether `test` passes")
		return b
	}
	b := overtaken()
	b.see(10*time.Minute, 1, 0, secondTry, actions("test", 2, pending))
	b.see(0, 1, 0, "", actions("test", 2, passed), actions("lint", 2, pending))

	// The failure may have been a flake, so merges do not wait for a check that never starts, or never ends.
	overtaken().see(lag, 1, 0, "", actions("spelling", 2, passed), skipped("test"))
	overtaken().see(time.Hour, 1, 0, "", actions("test", 2, pending))
}

func TestMergesWaitWhileAnotherAppTriesAgain(t *testing.T) {
	b := newBench(t)
	b.see(0, 0, 0, secondTry, status("ci", failed))
	b.see(time.Minute, 0, 0, secondTry, status("ci", pending))
	b.see(10*time.Minute, 0, 0, secondTry, status("ci", pending))
	b.see(0, 0, 0, "", status("ci", passed))
}

func TestWhatShowsThatAFailureIsMended(t *testing.T) {
	for name, c := range map[string]struct {
		failed   string
		checks   forge.Checks
		isMended bool
	}{
		"a skipped matrix":            {"test (linux)", forge.Checks{actions("changes", 1, passed), skipped("test")}, false},
		"a skipped matrix, by name":   {"Test on linux", forge.Checks{actions("changes", 1, passed), skipped("Test on ${{ matrix.os }}")}, false},
		"a skipped, called workflow":  {"test / unit", forge.Checks{actions("changes", 1, passed), skipped("test")}, false},
		"a changed matrix":            {"test (1.25)", forge.Checks{actions("test (1.26)", 1, passed), skipped("release")}, true},
		"a workflow that starts anew": {"CI", forge.Checks{actions("test", 1, passed), skipped("release")}, true},
	} {
		if got := failureOf(actions(c.failed, 1, failed)).isMendedIn(c.checks); got != c.isMended {
			t.Errorf("%s: mended is %v", name, got)
		}
	}
}

func TestWhatIsIgnoredIsNeverRerun(t *testing.T) {
	for _, name := range []string{"deploy", "Deploy (production)", "deploy / upload"} {
		b := newBench(t)
		b.look.Policy.RedBase.Ignore = []string{"deploy"}
		b.see(0, 0, 0, "", actions(name, 1, failed))
		// GitHub reruns all the failed jobs of a run.
		b.see(0, 0, 0, secondTry, actions(name, 1, failed), actions("test", 1, failed))
		b.see(lag, 0, 1, "`test` fails", actions(name, 1, failed), actions("test", 1, failed))
	}
	b := newBench(t)
	b.look.Policy.RedBase.Ignore = []string{"ci.yml"}
	b.see(0, 0, 0, "", actions("test", 1, failed))
}

func TestAPauseLeavesNoWaitForACardThatNeverComes(t *testing.T) {
	b := newBench(t)
	b.look.Paused = true
	b.see(0, 0, 0, secondTry, status("ci", failed))
	b.see(lag, 0, 0, secondTry, status("ci", failed))
	b.push("second")
	b.see(0, 0, 0, secondTry)
	b.look.Paused = false
	b.see(lag, 0, 0, "")
}

func TestARenamedJobIsNotWaitedFor(t *testing.T) {
	b := red(t)
	b.push("second")
	b.see(0, 1, 1, "", actions("unit tests", 1, passed))
}

func TestAFixWhoseChecksNeverComeAsksForAPerson(t *testing.T) {
	b := red(t)
	b.look.Card.Lane = board.Done
	b.see(0, 1, 1, "now that #1 is merged", actions("test", 2, failed)) // GitHub still shows the old head.
	b.push("fix")
	b.see(time.Second, 1, 1, "now that #1 is merged")
	b.see(time.Hour, 1, 1, "a maintainer to have `test` run")
}

func TestALateFailureDoesNotRenewTheBudget(t *testing.T) {
	b := red(t)
	b.push("fix")
	b.see(0, 1, 1, "", actions("test", 1, passed))
	b.see(0, 1, 1, secondTry, actions("test", 1, passed), status("late", failed))
	b.see(lag, 1, 2, "to file a card", actions("test", 1, passed), status("late", failed))
	if tries := b.step.Base.Tries; tries != 2 {
		t.Errorf("it is try %d", tries)
	}
}

func TestARefusedCardIsTriedAgainOnTheNextHead(t *testing.T) {
	b := red(t)
	b.look.Card = board.FiledChore{Filing: board.Filing{State: board.FilingFailed, Problem: "Issues are disabled."}}
	b.see(time.Hour, 1, 1, "Issues are disabled.", actions("test", 2, failed))
	b.push("second")
	b.see(0, 2, 1, "Issues are disabled.", actions("test", 1, failed))
	b.see(0, 2, 2, "to file a card", actions("test", 2, failed))
}
