package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/rule"
)

// family is an approved epic whose one sub-issue a runner is building, and an issue that it may come to wait for.
type family struct {
	*bench
	blocker, parent, child int
}

func newFamily(t *testing.T) family {
	f := family{bench: newBench(t, "")}
	f.blocker = f.Open(maintainer, "Add a.txt", boardtest.Text("a.txt"), "backlog")
	f.parent = f.Open(maintainer, "Files", boardtest.Text("all.txt"), "epic", "backlog")
	f.child = f.attach(f.parent, "child.txt")
	f.command(f.parent, "approve")
	f.claim(f.child)
	return f
}

// inTurn lets each step take effect before the next, at a time of its own.
func (b *bench) inTurn(steps ...func()) {
	for _, step := range steps {
		b.wait(time.Minute)
		step()
		b.settle()
	}
}

func (b *bench) command(number int, command string) {
	b.inTurn(func() { b.Comment(maintainer, number, "/drover "+command) })
}

func (b *bench) closeAndReopen(number int) {
	b.inTurn(func() { b.SetOpen(number, false) }, func() { b.SetOpen(number, true) })
}

func (f family) approveAgainBehindBlocker() {
	f.inTurn(func() { f.Edit(maintainer, f.parent, "Depends on #1") })
	f.command(f.parent, "approve")
}

func TestReopeningAnEpicRenewsAndApprovesNothing(t *testing.T) {
	for name, before := range map[string]func(*bench){
		"approved once":  func(*bench) {},
		"approved again": func(b *bench) { b.command(epic, "approve") },
	} {
		t.Run(name, func(t *testing.T) {
			b := withEpicUnderWay(t)
			b.command(firstFeature, "block dangerous")
			before(b)
			late := b.attach(milestone, "late.txt")
			b.closeAndReopen(epic)
			b.expectOf(late, board.Backlog, "", "`ready`")
			b.expectOf(firstFeature, board.Ready, rule.BlockManual, "dangerous")
			same(t, "the runs spent", b.cards[firstFeature].Spent.Runs, 1)
		})
	}
}

func TestReopeningAnEpicCarriesOn(t *testing.T) {
	f := newFamily(t)
	f.inTurn(func() { f.SetOpen(f.parent, false) })
	f.expectOf(f.child, board.Backlog, "", "let its epic, #2, carry on")
	f.inTurn(func() { f.SetOpen(f.parent, true) })
	f.claim(f.child)
}

func TestReopeningAnEpicStartsNothingThatHasChangedItsKind(t *testing.T) {
	f := newFamily(t)
	f.inTurn(func() { f.SetOpen(f.parent, false) }, func() { f.Label(outsider, f.child, "task") }, func() { f.SetOpen(f.parent, true) })
	f.expectOf(f.child, board.Backlog, "", "`ready`")
}

func TestEpicCoversNoStrangersEdit(t *testing.T) {
	for name, play := range map[string]func(f family, edit func()){
		"approved again": func(f family, edit func()) { f.inTurn(edit); f.command(f.parent, "approve") },
		"approved afresh": func(f family, edit func()) {
			f.command(f.parent, "backlog")
			f.inTurn(edit)
			f.command(f.parent, "approve")
		},
		"reopened": func(f family, edit func()) {
			f.inTurn(func() { f.SetOpen(f.parent, false) }, edit, func() { f.SetOpen(f.parent, true) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFamily(t)
			play(f, func() { f.Edit(outsider, f.child, boardtest.Text("other.txt")) })
			f.expectOf(f.child, board.Backlog, rule.BlockApproval, "who does not have write access")
			f.command(f.child, "ready")
			f.claim(f.child)
		})
	}
}

func TestLaterWordOnASubIssueOutlastsItsEpicsApproval(t *testing.T) {
	for name, stop := range map[string]func(family){
		"withdrawn":  func(f family) { f.command(f.child, "backlog") },
		"unlabelled": func(f family) { f.inTurn(func() { f.Unlabel(maintainer, f.child, "ready") }) },
		"blocked while recalled": func(f family) {
			f.command(f.parent, "backlog")
			f.command(f.parent, "approve")
			f.command(f.child, "block not yet")
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFamily(t)
			f.approveAgainBehindBlocker()
			stop(f)
			f.command(f.blocker, "ready")
			f.finish(f.blocker, f.passed())
			f.MergePull(f.blocker)
			f.expectOf(f.parent, board.InProgress, "", "to be done: 0 of 1")
			f.closeAndReopen(f.parent)
			same(t, "jobs", len(f.jobs), 0)
		})
	}
}

func TestApprovingAnEpicAgainStartsAWithdrawnSubIssue(t *testing.T) {
	f := newFamily(t)
	f.Comment(maintainer, f.child, "/drover backlog")
	f.wait(time.Minute)
	f.Comment(maintainer, f.parent, "/drover approve")
	f.wait(time.Minute)
	f.pass(f.child) // Drover takes the label off after the approval.
	f.claim(f.child)
}

func TestApprovingAnEpicAgainKeepsItAnEpic(t *testing.T) {
	f := newFamily(t)
	f.inTurn(func() { f.Unlabel(outsider, f.parent, "epic") })
	f.command(f.parent, "approve")
	f.inTurn(func() {})
	same(t, "its kind", f.cards[f.parent].Kind, board.Epic)
}

func TestApprovingAnEpicAgainReachesItsMilestones(t *testing.T) {
	b := withEpicUnderWay(t)
	late := b.attach(milestone, "late.txt")
	b.command(epic, "approve")
	b.claim(late)
}

func TestEpicThatWaitsAgainFollowsItsSubIssues(t *testing.T) {
	f := newFamily(t)
	f.approveAgainBehindBlocker()
	f.expectOf(f.parent, board.InProgress, "", "Waiting for #1")
	same(t, "what makes it due", f.cards[f.parent].WaitsFor, []board.Key{f.cards[f.child].Key, f.cards[f.blocker].Key})
}

func TestEpicRecallsNoIssueThatHasLeftIt(t *testing.T) {
	f := newFamily(t)
	f.attach(f.parent, "other.txt")
	f.Issues[f.child].Parent = 0
	f.inTurn(func() { f.SetOpen(f.parent, false) })
	f.expectOf(f.child, board.InProgress, "", "")
}

func TestEpicRecallsASubIssueThatIsClosed(t *testing.T) {
	f := newFamily(t)
	f.attach(f.parent, "other.txt")
	f.inTurn(func() { f.SetOpen(f.child, false) })
	f.command(f.parent, "backlog")
	f.inTurn(func() { f.SetOpen(f.child, true) })
	f.expectOf(f.child, board.Backlog, "", "`ready`")
}

func TestSubIssueCarriesOnThoughItIsReopenedAfterItsEpic(t *testing.T) {
	f := newFamily(t)
	f.attach(f.parent, "other.txt")
	f.inTurn(func() { f.SetOpen(f.child, false) })
	f.command(f.parent, "approve")
	f.closeAndReopen(f.parent)
	f.inTurn(func() { f.SetOpen(f.child, true) })
	f.claim(f.child)
}

func TestEpicsApprovalLiftsNoBlockAndRenewsNoBudgetBelowIt(t *testing.T) {
	for name, commands := range map[string][]string{"while blocked": {"block wait", "approve", "retry"}, "afresh": {"backlog", "approve"}} {
		t.Run(name, func(t *testing.T) {
			f := newFamily(t)
			f.command(f.child, "block dangerous")
			for _, command := range commands {
				f.command(f.parent, command)
			}
			f.expectOf(f.child, board.Ready, rule.BlockManual, "dangerous")
			same(t, "the runs spent", f.cards[f.child].Spent.Runs, 1)
		})
	}
}

func TestEpicCoversNoPlannedIssueThatWasClosedFirst(t *testing.T) {
	for name, unwanted := range map[string]int{"a feature": firstFeature, "a milestone": milestone} {
		t.Run(name, func(t *testing.T) {
			b := withIdea(t)
			b.finish(idea, outline())
			b.inTurn(func() { b.SetOpen(unwanted, false); b.Issues[unwanted].NotPlanned = true })
			b.command(epic, "approve")
			b.inTurn(func() { b.SetOpen(unwanted, true) })
			b.expectOf(firstFeature, board.Backlog, "", "approve its epic")
			b.command(epic, "approve")
			b.claim(firstFeature)
		})
	}
}

func TestEpicLeavesAPlanBelowItAlone(t *testing.T) {
	f := newFamily(t)
	f.inTurn(func() { f.Label(maintainer, f.child, "plan") })
	f.command(f.parent, "block wait")
	same(t, "its kind", f.cards[f.child].Kind, board.Plan)
}

func TestWithdrawingARecalledSubIssueKeepsItBack(t *testing.T) {
	unlabel := func(f family) { f.Unlabel(maintainer, f.child, "ready") }
	for name, play := range map[string]func(family){
		"by a command": func(f family) { f.command(f.parent, "block wait"); f.command(f.child, "backlog") },
		"after its own approval": func(f family) {
			f.command(f.parent, "block wait")
			f.inTurn(func() { f.Label(maintainer, f.child, "ready") }, func() { unlabel(f) })
		},
		"as it is recalled": func(f family) {
			f.Comment(maintainer, f.parent, "/drover block wait")
			f.pass(f.parent)
			f.inTurn(func() { unlabel(f) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFamily(t)
			play(f)
			f.command(f.parent, "retry")
			f.expectOf(f.child, board.Backlog, "", "to add the `ready` label")
		})
	}
}

func TestEpicCoversDroversEditsAndNoneThatItCannotSee(t *testing.T) {
	f := newFamily(t)
	refined, obscure := f.attach(f.parent, "refined.txt"), f.attach(f.parent, "obscure.txt")
	f.Issues[refined].Edits = []forge.Act{{By: "drover[bot]", At: f.now, Ours: true}}
	f.Issues[obscure].UnlistedEditsBefore = f.now
	f.command(f.parent, "approve")
	f.claim(refined)
	f.expectOf(obscure, board.Backlog, rule.BlockApproval, "edited too often")
}

func TestEpicCoversWhatItsPlanFilesLater(t *testing.T) {
	b := withIdea(t)
	b.finish(idea, outline())
	b.Issues[firstFeature].Parent = 0
	b.command(epic, "approve")
	b.inTurn(func() { b.Issues[firstFeature].Parent, b.Issues[firstFeature].OpenedAt = milestone, b.now })
	b.claim(firstFeature)
}
