package faults

import (
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board/boardtest"
)

// A pass owes several comments, GitHub is slow over the first, and a later one
// lands unconfirmed. Its time to settle must not have run out while it waited.
func TestSlowWritesDoNotDoubleTheNext(t *testing.T) {
	stage := newStage(t)
	for seed := range uint64(5) {
		w := stage.enact(t, seed, func(w *world) {
			w.weather = weather{}
			w.act(maintainer, 1, "opens it", func() { w.github.Open(maintainer, "A", boardtest.Text("a.txt"), "backlog") })
			w.runFor(10 * time.Second)
			w.weather = weather{Slow: 1, LandsLate: 0.2}
			for range 8 {
				w.command(maintainer, 1, "help")
			}
			w.runFor(storm)
		})
		if w.violation != "" {
			t.Fatalf("%s\n%s", strings.Join(w.trace, "\n"), w.violation)
		}
	}
}
