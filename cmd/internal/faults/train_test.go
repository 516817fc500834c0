package faults

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

func TestHistoriesOfATrain(t *testing.T) {
	playSeeds(t, seedsAtCost(3), (*world).playTrain, "merges of cars behind another")
}

func (w *world) playTrain() {
	w.fileTrain()
	w.endure()
}

// trains is the oracle's account of the trees that gates have judged.
type trains struct {
	green, red map[job.SHA]bool
	// behind has the most cars that were ahead in a run that passed on each tree.
	behind map[job.SHA]int
	// clash are two issues whose changes fail together.
	clash [2]int
	// issueOf has the issue of each head.
	issueOf map[job.SHA]int
	// lastMerge made the App's last merge.
	lastMerge *call
}

func newTrains() trains {
	return trains{green: map[job.SHA]bool{}, red: map[job.SHA]bool{}, behind: map[job.SHA]int{}, issueOf: map[job.SHA]int{}}
}

// fileTrain holds four features back until they are built, and lets them go together.
func (w *world) fileTrain() {
	const cars = 4
	g := w.github
	t := &w.oracle.trains
	w.rules.AutoMerge = true
	w.rules.AsksReview = false
	w.rules.DailyRuns = 200
	w.weather.BadWork /= 3
	// The weather is fair until the line has formed, since few cards would otherwise get that far.
	drawn := w.weather
	w.weather = weather{}
	w.calm = true
	w.runFor(20 * time.Second)
	t.clash = [2]int{oneOf(w.schedule, 1, 2), oneOf(w.schedule, 3, 4)}
	for number := 1; number <= cars; number++ {
		text := boardtest.Text(fmt.Sprint("car", number, ".txt"))
		w.act(maintainer, number, "opens it", func() { g.Open(maintainer, "a car", text, "merge-hold") })
	}
	w.runFor(time.Second)
	for number := 1; number <= cars; number++ {
		w.label(maintainer, number, "ready")
	}
	w.runFor(2 * time.Minute)
	w.act(maintainer, 0, "pushes to the base", g.PushBase)
	for number := 1; number <= cars; number++ {
		w.after(w.upTo(2*time.Second), func() { w.label(maintainer, number, "merge-hold") })
	}
	w.runFor(3 * time.Second)
	w.weather = drawn
	w.calm = false
}

// mergedIssues are those whose changes the base has.
func mergedIssues(g *boardtest.GitHub) (numbers []int) {
	for number, issue := range g.Issues {
		if issue.Pull().Is(forge.PullMerged) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func (t trains) failTogether(issues []int) bool {
	return slices.Contains(issues, t.clash[0]) && slices.Contains(issues, t.clash[1])
}

// judgeTree completes a result whose gate saw the base, as a runner with real files would.
func (w *work) judgeTree(result *job.Result) {
	t := w.oracle.trains
	issues := append(slices.Clone(w.merged), w.Order.Brief.Issue)
	for _, head := range w.Order.Car.Ahead {
		issues = append(issues, t.issueOf[head])
	}
	if w.Order.Kind == job.Verify {
		result.Onto = w.github.TreeOf(w.base, w.Order.Car.Ahead...)
	}
	if result.Gate.Base != "" && t.failTogether(issues) {
		result.Gate.Verdict = job.Failed
	}
}

// gated is what a gate has really said of a tree.
func (o *oracle) gated(order job.Order, result job.Result) {
	if result.Gate.Base == "" {
		return
	}
	t := &o.trains
	tree := o.w.github.TreeOf(result.Gate.Base, append(slices.Clone(order.Car.Ahead), max(order.Head, result.Head))...)
	switch result.Gate.Verdict {
	case job.Passed:
		t.green[tree] = true
		t.behind[tree] = len(order.Car.Ahead)
	case job.Failed:
		t.red[tree] = true
	default:
	}
}

// checkBlame lets a card be blocked for its merged state only if the gate has failed on just that.
func (o *oracle) checkBlame(c *call, decision board.Decision) {
	card := decision.Card
	if card.Car != nil {
		o.trains.issueOf[card.Car.Head] = card.Number
	}
	isNew := slices.ContainsFunc(decision.Events, func(event board.Event) bool {
		return event.Type == board.EventBlocked && event.BlockClass() == rule.BlockMergedState
	})
	if isNew && !o.trains.red[o.w.github.TreeOf(c.saw.Base, card.Evidence.Head)] {
		o.w.violate("blame: #%d is blocked, and no gate has failed on it with the base", card.Number)
	}
}

// checkMerge wants a passed gate on the very tree that the merge has left on the base.
func (o *oracle) checkMerge(l landing, head job.SHA) {
	g := o.w.github
	t := &o.trains
	base := l.before.Base
	earlier := t.lastMerge
	t.lastMerge = l.by
	// GitHub takes no expected base, so a push after the client's last look goes untested.
	// A merge of Drover's own gets into that gap only if a process has stood still.
	byApp := slices.ContainsFunc(l.before.Merges, func(merge boardtest.Merge) bool { return merge.Base == l.baseRead })
	raced := base != l.baseRead && (!byApp || l.by.froze || earlier.froze)
	if raced {
		base = l.baseRead
	}
	tree := g.TreeOf(base, head)
	if !t.green[tree] {
		o.w.violate("evidence: #%d is merged at %s, on which no gate has passed with %s", l.number, head.Short(), base.Short())
	}
	if !raced && slices.Contains(t.clash[:], l.number) && t.failTogether(mergedIssues(g.GitHub)) {
		o.w.violate("evidence: #%d and #%d fail together, and are both merged", t.clash[0], t.clash[1])
	}
	if t.behind[tree] > 0 {
		o.tally["merges of cars behind another"]++
	}
	if t.behind[tree] > 1 {
		o.tally["merges of cars behind two or more"]++
	}
}
