package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/testenv"
)

// TestStacks plays a fifth as many seeds, since each has three cards and twice the storm.
func TestStacks(t *testing.T) {
	testenv.Costly(t)
	playSeeds(t, seedsAtCost(5), (*world).playStack, "moves to the base")
}

// playStack has a chain of three under a policy that lets it get somewhere.
func (w *world) playStack() {
	w.rules.Stacks = true
	w.rules.AutoMerge = true
	w.rules.Runs = 6
	w.rules.Cost = 50
	w.rules.DailyRuns = 200
	w.github.DeletesMerged = w.chance(0.3)
	w.runFor(2 * time.Second)
	w.fileStack()
	w.pushToStack()
	w.runFor(storm)
	w.label(maintainer, 1, "merge-hold")
	w.pushToStack()
	w.visit()
	if w.chance(0.2) {
		w.backUpAndRestore()
	}
	w.runFor(storm)
	w.weather = weather{}
	w.calm = true
	w.log("the storm is over")
	w.awaitRest()
}

// fileStack holds the lowest card back, so that the others are built on it.
func (w *world) fileStack() {
	g := w.github
	dependency := ""
	for _, file := range []string{"a.txt", "b.txt", "c.txt"} {
		var number int
		g.change(false, func() { number = g.Open(maintainer, "a feature", dependency+boardtest.Text(file), "ready") })
		w.log("maintainer opens #%d. %s", number, firstLine(dependency))
		w.oracle.approves(number)
		dependency = fmt.Sprintf("Depends on #%d\n\n", number)
	}
	w.label(maintainer, 1, "merge-hold")
}

// pushToStack has a maintainer push at any moments of one storm.
func (w *world) pushToStack() {
	for range 3 {
		w.after(w.upTo(storm-time.Second), func() {
			if number := oneOf(w.schedule, 1, 1, 2, 3); w.github.Issues[number].OpenPull() != nil {
				w.act(maintainer, number, "pushes", func() { w.pushTo(number) })
			}
		})
	}
}

// stacking gives, for each commit, the other card's head whose change it has. It takes every
// push for one by force and every merge for a squash, so no head of a card stands for another.
type stacking map[job.SHA]job.SHA

// moved has a signed copy hold what its original does, and a person's commit what the branch did.
func (g *github) moved(from, to job.SHA) {
	if original, isCopy := g.Originals[to]; isCopy {
		from = original
	}
	if _, isKnown := g.stacked[to]; !isKnown && to != "" {
		g.stacked[to] = g.stacked[from]
	}
}

// builtOn notes a job's commit. As in git, a merge takes another card's change out only if it is told of it.
func (o *oracle) builtOn(order job.Order, commit job.SHA) {
	g := o.w.github
	from := g.Issues[order.Brief.Issue].Branch
	had := g.stacked[from]
	replaces := order.Kind.MergesBase() && (had == "" || slices.Contains(order.Stack.Replaced, had))
	g.stacked[commit] = had
	if from == "" || replaces {
		g.stacked[commit] = order.Stack.On
	}
	if order.IsStacked() {
		o.tally["stacked commits"]++
	} else if had != "" && replaces {
		o.tally["moves to the base"]++
	}
}

// checkOwnChange lets Drover merge nothing but a card's own change, and only into the base.
// A restore can lose what a branch was built on, and then asks a person.
func (o *oracle) checkOwnChange(number int, write forge.Write, saw *boardtest.GitHub) {
	switch write.(type) {
	case forge.Merge, forge.Enqueue:
	default:
		return
	}
	switch pull := saw.Issues[number].OpenPull(); {
	case pull == nil:
	case pull.Base != boardtest.Main:
		o.w.violate("stack: #%d is merged into %s", number, pull.Base)
	case o.w.github.stacked[pull.Head] != "" && o.w.restores == 0:
		o.w.violate("stack: #%d is merged with %s, which is another card's", number, o.w.github.stacked[pull.Head].Short())
	}
}

// lagsBehind reports whether a pull request that says it can be reviewed lacks the head of the branch below it.
func (w *world) lagsBehind(issue *boardtest.Issue) bool {
	pull := issue.OpenPull()
	if pull == nil || w.restores > 0 || !strings.Contains(nextAction(issue), "can be reviewed now") {
		return false
	}
	number, intoCard := board.IssueOfBranch(pull.Base)
	return !intoCard || w.github.stacked[pull.Head] != w.github.Issues[number].Branch
}
