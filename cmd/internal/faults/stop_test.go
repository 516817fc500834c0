package faults

import (
	"context"
	"testing"
	"time"

	"github.com/drover/drover/app/board/boardtest"
)

// In most histories a card that is stopped would not have merged anyway, or is soon told to go on.
func TestHistoriesOfALastStop(t *testing.T) {
	playSeeds(t, seedsAtCost(2), (*world).stopForGood, "stops that a restore loses", "stops that overtake a retry")
}

// stopForGood has the maintainer stop a card that would merge by itself, in a way that is easy to miss.
func (w *world) stopForGood() {
	w.rules = rules{AutoMerge: true, Runs: 6, Cost: 50, Rounds: 2, DailyRuns: 200}
	w.runFor(2 * time.Second)
	w.act(maintainer, 1, "opens it", func() { w.github.Open(maintainer, "a feature", boardtest.Text("a.txt"), "ready") })
	w.oracle.approves(1)
	w.runFor(5*time.Second + w.upTo(10*time.Second))
	_, seen, err := w.store.Peek(context.Background(), w.github.Key(1))
	w.must(err)
	switch {
	case seen == nil:
	case w.chance(0.5):
		restore := w.backUp()
		w.submit(*seen, "block wait")
		w.after(w.upTo(storm/2), restore)
		w.oracle.tally["stops that a restore loses"]++
	default:
		w.weather.Stale = 0.9 // So the comment is often heard after the later command.
		w.command(maintainer, 1, "retry")
		w.runFor(w.upTo(time.Second))
		w.submit(*seen, "block wait")
		w.oracle.tally["stops that overtake a retry"]++
	}
	w.runFor(storm)
	w.weather = weather{}
	w.calm = true
	w.awaitRest()
}
