package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"
	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
)

// leapDay is a routine whose time does not come by itself during a test.
const leapDay = `routines:
  - name: leap day
    schedule: 30 6 29 February *
    timezone: Europe/Berlin
    title: Look for <b>dead</b> code
`

// bringRoutineForward has the stored timer run out in a few seconds, since a schedule's finest step is a minute.
func (w *world) bringRoutineForward(postgres string) {
	conn := must(pgx.Connect(w.Context(), postgres))
	defer conn.Close(w.Context())
	w.until("the routine has a timer", func() bool {
		return must(conn.Exec(w.Context(), `UPDATE routines SET next_at = $1`, time.Now().Add(3*time.Second).UnixMilli())).RowsAffected() == 1
	})
	check(w.db.MarkDue(w.Context(), due.Routines(must(w.db.FindRepo(w.Context(), repo)).ID)))
}

// awaitRuns waits for the routine's issues to be this many, and gives the newest's number.
func (w *world) awaitRuns(want int) int {
	var issues []*github.Issue
	w.until("the routine has filed its issue", func() bool {
		check(w.maintainer.Do(http.MethodGet, "/repos/"+repo+"/issues?state=all", nil, &issues))
		issues = slices.DeleteFunc(issues, func(issue *github.Issue) bool { return !strings.HasPrefix(issue.GetTitle(), "Look for") })
		return len(issues) >= want
	})
	if len(issues) != want {
		w.Fatalf("the routine has filed %d issues, want %d", len(issues), want)
	}
	return issues[0].GetNumber()
}

var findsNothing = coder.Rule{Match: "Look for", Steps: []coder.Step{{Say: "All the code is alive."}}}

func TestARoutineFiresOnceThroughAReplicasCrash(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	postgres := testenv.OwnPostgres(t)
	w := newWorldOn(t, postgres.URL())
	w.setPolicy(plainPolicy + "preflight: false\nproject: false\n" + leapDay)
	first := start(t, w.serviceEnv(), "serve", "--lease=20s")
	w.backend.Store(must(url.Parse(first.address(t))))

	// GitHub creates the issue, and the replica dies before it hears of that.
	fault := w.hub.Inject(hub.Fault{Times: 1, After: true, Block: true, Match: func(call hub.Call) bool {
		return call.Method == http.MethodPost && call.Route == "/repos/{owner}/{repo}/issues"
	}})
	defer fault.Release()
	w.bringRoutineForward(postgres.URL())
	w.awaitRuns(1)
	w.serveWithSignIn()
	start(t, w.serviceEnv(), "serve").address(t)
	first.kill()

	w.run(coder.Script{findsNothing}, "--sandbox", "off")
	w.awaitStatus(1, "found nothing to change")
	w.settle()
	w.awaitRuns(1)
	if card := w.card(1); card.Lane != board.Done || count(w.card(1), board.EventBlocked) > 0 || count(w.card(1), board.EventDispatched) != 1 {
		t.Errorf("the card is in %s, after %+v", card.Lane, card.History)
	}

	// Both of the others wake for its next time.
	w.runner.stop()
	w.runner.wait(t)
	w.bringRoutineForward(postgres.URL())
	w.awaitLane(w.awaitRuns(2), board.Ready)
	w.expectText("the command's answer", w.operate("routines", repo, "--run", "Leap Day"), "acme/app#2, is still open")
	w.expectText("the list", w.operate("routines", repo), "leap day", "-02-29 06:30 CET", "#2, open")

	check(w.maintainer.Close(repo, 2))
	w.awaitLane(2, board.Cancelled)
	page := w.url + "/repos/" + repo
	person := w.signedInAs("maintainer")
	person.open(page, nil, http.StatusOK, "Look for &lt;b&gt;dead", "29 Feb, 06:30 CET", "#2</a> Cancelled", "Run now")
	for range 2 {
		person.open(page+"/routines", url.Values{"name": {"leap day"}}, http.StatusOK)
	}
	w.settle()
	w.awaitRuns(3)
	person.open(page, nil, http.StatusOK, "asked by maintainer", "No other run while its issue is open")
}

// runRoutine has a wake-up that the worker has ordered for itself start a routine.
func (c cloud) runRoutine() {
	c.setPolicy(plainPolicy + leapDay)
	c.bringRoutineForward(c.postgres.URL())
	check(c.Sweep())
	number := c.awaitRuns(1)
	c.awaitStatus(number, "found nothing to change")
	check(c.Sweep())
	c.awaitRuns(1)
}
