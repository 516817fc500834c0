package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/hub"
)

func TestATrainMergesAllButItsRedCar(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.setPolicy("gate: test ! -e a.md || test ! -e c.md\n" + noCI)
		w.up(nil, "--slots", "2")
		var cars []int
		for _, name := range []string{"a.md", "b.md", "c.md", "d.md"} {
			cars = append(cars, w.file(name, "merge-hold"))
		}
		for _, number := range cars {
			w.awaitNext(number, "remove the `merge-hold` label")
		}

		// The first stands still just before its merge, while the others are verified behind it.
		lastLook := w.hub.Inject(hub.Fault{Times: 1, Block: true, Match: func(c hub.Call) bool {
			return c.Method == http.MethodGet && strings.HasSuffix(c.Path, "/git/ref/heads/main")
		}})
		check(w.maintainer.Unlabel(repo, cars[0], "merge-hold"))
		<-lastLook.Reached()
		for i, says := range []string{"to merge. It is number 2 in line", "counts only if they do. It is number 3", "to merge. It is number 4 in line"} {
			check(w.maintainer.Unlabel(repo, cars[i+1], "merge-hold"))
			w.awaitNext(cars[i+1], says)
		}
		lastLook.Release()

		w.awaitBlock(cars[2], rule.BlockMergedState)
		for _, number := range []int{cars[1], cars[3]} {
			w.expectDone(number)
			runs := slices.DeleteFunc(w.card(number).Attempts, func(run query.Run) bool { return run.Kind != job.Verify })
			if len(runs) != 1 {
				w.Errorf("#%d was verified %d times", number, len(runs))
			}
		}
		if w.hasFile("main", "c.md") {
			w.Errorf("the red car was merged")
		}
	})
}
