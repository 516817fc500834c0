package surprises

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/infra/sim/hub"
)

const day = 24 * time.Hour

// nightly first comes about twelve hours from now, whenever the test runs.
func nightly(name, title string, more ...string) string {
	schedule := time.Now().UTC().Truncate(time.Hour).Add(12 * time.Hour).Format("0 15 * * *")
	return byHand + "routines:\n  - " + strings.Join(append([]string{"name: " + name, "title: " + title, "schedule: " + schedule}, more...), "\n    ") + "\n"
}

func (w *world) setPolicy(text string) {
	must(w.maintainer.Push(repo, "main", "Change the policy", hub.Files{policy.Path: text}))
}

// filed lists the App's issues, oldest first.
func (w *world) filed() (issues []*rest.Issue) {
	check(w.maintainer.Do(http.MethodGet, "/repos/"+repo+"/issues?state=all&direction=asc", nil, &issues))
	return slices.DeleteFunc(issues, func(issue *rest.Issue) bool { return issue.GetUser().GetLogin() != w.hub.App().BotLogin })
}

// expectFiled polls, counts the App's issues, and makes the newest the world's card.
func (w *world) expectFiled(want int) (newest *rest.Issue) {
	w.Helper()
	w.poll(2)
	issues := w.filed()
	if len(issues) != want {
		w.Fatalf("Drover has filed %d issues, want %d", len(issues), want)
	}
	if want > 0 {
		newest = issues[want-1]
		w.issue = newest.GetNumber()
	}
	return newest
}

var operator = access.Caller{Who: forge.TokenLogin("ops"), Role: access.RoleAdmin, Scope: access.Everywhere()}

func (w *world) routines() query.Routines {
	return must((&query.Queries{Store: w.db, Now: w.now}).Routines(w.Context(), operator, query.RoutinesQuery{Repo: repo}))
}

func (w *world) runNow(name, key string) (commands.RoutineRun, error) {
	request := commands.RoutineRequest{Repo: repo, Name: name, Keyed: commands.Keyed{Key: key}}
	return (&commands.Commands{Store: w.db, Now: w.now}).RunRoutine(w.Context(), operator, request)
}

func (w *world) pause(paused bool) { check(w.db.SetPaused(w.Context(), 0, paused, operator.Who)) }

func TestARoutineFilesOneApprovedIssueAtATime(t *testing.T) {
	w := newWorld(t, nightly("tidy", "Tidy up", "body: Remove dead code.", "labels: ['base:release', 'coder:claude', 'priority:3', Ready]"))
	must(w.maintainer.Push(repo, "release", "Branch off", hub.Files{"release.md": "\n"}))
	w.expectFiled(0)

	w.pass(7 * day)
	issue := w.expectFiled(1)
	card := w.card()
	if issue.GetTitle() != "Tidy up" || !strings.HasSuffix(issue.GetBody(), "Remove dead code.") {
		t.Errorf("the issue is %q: %q", issue.GetTitle(), issue.GetBody())
	}
	if card.Lane != board.Ready || card.Approval.By != forge.Policy || card.ChosenBase != "release" || card.ChosenCoder != "claude" || card.Priority != 3 {
		t.Errorf("the card is %+v", card)
	}

	w.pass(day)
	w.expectFiled(1)
	if shown := w.routines().Routines[0]; shown.Skipped.IsZero() || !shown.Last.Open || shown.Last.Number != w.issue || !shown.Next.After(w.now()) {
		t.Errorf("the routine is shown as %+v, after %+v", shown, shown.Last)
	}

	w.setPolicy(nightly("clean", "Tidy up"))
	w.poll(1)
	w.pass(day)
	w.expectFiled(1)

	check(w.maintainer.Close(repo, w.issue))
	w.expectFiled(1) // A skipped time is not made up.
	w.pass(day)
	w.expectFiled(2)

	w.setPolicy(byHand)
	check(w.maintainer.Close(repo, w.issue))
	w.pass(day)
	w.expectFiled(2)
}

func TestTheNextRunFollowsAnIssueThatIsGone(t *testing.T) {
	w := newWorld(t, nightly("tidy", "Tidy up"))
	w.addRepo(hub.Repo{Name: "acme/other"})
	w.pass(day)
	w.expectFiled(1)
	for _, remove := range []func(){
		func() { check(w.hub.DeleteIssue(repo, w.issue)) },
		func() { must(w.hub.TransferIssue(repo, w.issue, "acme/other")) },
	} {
		last := w.issue
		remove()
		w.pass(day)
		if w.expectFiled(1).GetNumber() == last {
			t.Fatal("no new issue was filed")
		}
	}
}

func TestAHeldRoutineRunsOnceWhenItIsLetGo(t *testing.T) {
	rules := nightly("tidy", "Tidy up")
	for why, hold := range map[string]func(w *world, held bool){
		"work is paused":             (*world).pause,
		"the repository is archived": func(w *world, held bool) { check(w.hub.SetArchived(repo, held)) },
		"the policy is invalid":      func(w *world, held bool) { w.setPolicy(map[bool]string{true: rules + "oops: 1\n", false: rules}[held]) },
	} {
		t.Run(why, func(t *testing.T) {
			w := newWorld(t, rules)
			hold(w, true)
			w.poll(1)
			w.pass(3 * day)
			w.expectFiled(0)
			if _, err := w.runNow("tidy", ""); err == nil || !strings.Contains(err.Error(), why) || w.routines().Held != why {
				t.Errorf("Run now gives %v, and the routines are held because %q", err, w.routines().Held)
			}
			hold(w, false)
			w.expectFiled(1)
		})
	}
}

func TestARoutineThatIsAddedDuringAPauseRuns(t *testing.T) {
	w := newWorld(t, byHand)
	w.pause(true)
	w.setPolicy(nightly("tidy", "Tidy up"))
	w.poll(2)
	w.pause(false)
	w.expectFiled(0)
	w.pass(day)
	w.expectFiled(1)
}

func TestARoutineIsFiledAsThePolicyHasItThen(t *testing.T) {
	for name, c := range map[string]struct {
		policy string
		titles []string
	}{
		"edited":  {nightly("tidy", "Sweep up"), []string{"Sweep up"}},
		"removed": {byHand, nil},
		"invalid": {"oops: 1", nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nightly("tidy", "Tidy up"))
			outage := w.hub.Inject(hub.Fault{Status: http.StatusBadGateway, Match: func(call hub.Call) bool {
				return call.Method == http.MethodPost && strings.HasSuffix(call.Path, "/issues")
			}})
			w.pass(day)
			w.expectFiled(0)
			if last := w.routines().Routines[0].Last; last == nil || !last.Open {
				t.Fatalf("the last run is %+v", last)
			}
			w.setPolicy(c.policy)
			outage.Release()
			if issue := w.expectFiled(len(c.titles)); issue != nil && issue.GetTitle() != c.titles[0] {
				t.Errorf("the title is %q", issue.GetTitle())
			}
		})
	}
}

func TestAnAccountsRoutineRunsInItsRepositories(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.addRepo(hub.Repo{Name: "acme/.github", Files: hub.Files{policy.Path: nightly("tidy", "Tidy up", "labels: [backlog]")}})
	w.addRepo(hub.Repo{Name: repo})
	w.install()
	w.pass(day)
	w.expectFiled(1)
	if card := w.card(); card.Lane != board.Backlog || card.Approval != nil {
		t.Errorf("a run that is labelled backlog is in %s, with the approval %+v", card.Lane, card.Approval)
	}
}

func TestAnAccountsRoutineIsFiledAsItsDefaultsHaveItThen(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.addRepo(hub.Repo{Name: "acme/.github", Files: hub.Files{policy.Path: nightly("tidy", "Tidy up")}})
	w.addRepo(hub.Repo{Name: repo})
	w.install()
	w.useWebhooks()
	w.hub.SetWebhookURL("") // The push's webhook is lost, and the routine's time comes before the next sweep.
	must(w.maintainer.Push("acme/.github", "main", "Reword it", hub.Files{policy.Path: nightly("tidy", "Sweep up")}))
	w.pass(day / 2)
	if title := w.expectFiled(1).GetTitle(); title != "Sweep up" {
		t.Errorf("the title is %q", title)
	}
}

func TestAStrangersEditVoidsARoutinesApproval(t *testing.T) {
	w := newWorld(t, nightly("tidy", "Tidy up"))
	w.pass(day)
	w.expectFiled(1)
	check(w.hub.Grant(repo, "leaver", hub.Write))
	check(w.hub.As("leaver").Edit(repo, w.issue, "Do something else."))
	check(w.hub.Grant(repo, "leaver", hub.Read))
	w.poll(2)
	if card := w.card(); card.Lane != board.Backlog || !strings.Contains(said(card), "edited by leaver") {
		t.Errorf("the card is in %s and says %q", card.Lane, said(card))
	}
	w.expectComments("This card needs a person.", 1)
}

func TestRunNowStartsOneRun(t *testing.T) {
	w := newWorld(t, nightly("tidy", "Tidy up"))
	next := w.routines().Routines[0].Next
	expect := func(key string, want commands.ChoreState) {
		t.Helper()
		if run := must(w.runNow(" Tidy ", key)); run.State != want {
			t.Errorf("the key %q gives %+v, want %s", key, run, want)
		}
	}
	expect("first", commands.ChorePending)
	expect("second", commands.ChorePending)
	w.expectFiled(1)
	expect("first", commands.ChoreStarted)
	expect("third", commands.ChoreUnderWay)

	check(w.maintainer.Close(repo, w.issue))
	w.poll(1)
	expect("first", commands.ChoreStarted)
	w.expectFiled(1)
	expect("fourth", commands.ChorePending)
	w.expectFiled(2)

	if shown := w.routines().Routines[0]; !shown.Next.Equal(next) || shown.Last.By != operator.Who {
		t.Errorf("the routine is shown as %+v, after %+v", shown, shown.Last)
	}
	if _, err := w.runNow("tidi", ""); err == nil || !strings.Contains(err.Error(), "it has `tidy`") {
		t.Errorf("a wrong name gives %v", err)
	}
}
