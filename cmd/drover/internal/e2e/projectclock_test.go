package e2e

import (
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/cmd/internal/service"
	"github.com/drover/drover/infra/github"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/store"
)

// pollInProcess gives a polling service on GitHub's clock. Each call of it makes
// the passes that are due, at every poll of a period.
func (w *world) pollInProcess() (run func(period time.Duration)) {
	now := func() time.Time { return time.Now().Add(time.Duration(w.skew.Load())) }
	w.hub.SetWebhookURL("")
	db := must(store.Open(w.Context(), w.store, now))
	w.Cleanup(func() { check(db.Close()) })
	client := must(github.New(github.Config{AppID: w.hub.App().ID, PrivateKey: w.hub.App().PrivateKey, URLs: must(github.ResolveURLs(github.URLs{Web: w.hub.URL()})), Now: now}))
	worker := service.New(service.Config{Store: db, GitHub: client, Accounts: access.Everywhere(), Now: now, Log: slog.New(slog.DiscardHandler)}).Worker
	check(db.CatchUp(w.Context()))
	return func(period time.Duration) {
		for range period / service.DefaultPoll {
			w.skew.Add(int64(service.DefaultPoll))
			check(worker.RunDue(w.Context()))
		}
	}
}

func TestProjectOverTime(t *testing.T) {
	w := newWorld(t)
	const day, poll = 24 * time.Hour, service.DefaultPoll
	run := w.pollInProcess()

	lost := w.hub.Inject(hub.Fault{Match: mentioning("createProjectV2("), Times: 1, Status: http.StatusBadGateway})
	run(poll)
	<-lost.Reached()
	// GitHub's list of Projects may lag, so one whose number is known is not looked for there.
	bare := w.hub.Inject(hub.Fault{Match: mentioning("createProjectV2Field("), Times: 1, Status: http.StatusBadGateway})
	run(poll)
	<-bare.Reached()
	lists := w.countCalls(mentioning("projectsV2(first: 100"))
	if run(poll); w.countCalls(mentioning("projectsV2(first: 100")) != lists {
		t.Error("the Project's number was forgotten")
	}
	w.expectOneBoard()

	file := func() int { return must(w.maintainer.OpenIssue(repo, "Some day", "", "backlog")) }
	done, refused, resting := file(), file(), file()
	poison := w.hub.Inject(hub.Fault{Match: mentioning(must(w.maintainer.Issue(repo, refused)).GetNodeID()), Status: http.StatusUnprocessableEntity})
	must(w.maintainer.Push(repo, "drover/issue-1", "By hand", hub.Files{"notes.md": "\n"}))
	run(poll)
	check(w.maintainer.Merge(repo, must(w.maintainer.OpenPull(repo, "drover/issue-1", "main", "By hand", "Closes #1")), "squash"))
	run(4 * poll)
	expect := func(number int, lane string, archived bool) {
		t.Helper()
		if items := must(w.maintainer.ProjectItems(repo, number)); len(items) != 1 || items[0].Values[laneField] != lane || items[0].Archived != archived {
			t.Errorf("#%d has the items %+v, want one in %s, archived %v", number, items, lane, archived)
		}
	}
	expect(resting, "Backlog", false)
	writes := w.hub.Counts().Writes
	if run(4 * poll); w.hub.Counts().Writes != writes {
		t.Error("a refused item is tried for ever")
	}
	w.expectFinding(w.examine(w.serviceEnv()), doctor.Problem, doctor.Project, "acme", "acme/app#2", "422")
	poison.Release()
	check(w.maintainer.Label(repo, refused, "priority:0"))

	w.skew.Add(int64(7*day - time.Hour))
	run(2 * poll)
	expect(done, "Done", false)
	expect(refused, "Backlog", false)
	w.skew.Add(int64(time.Hour))
	run(2 * poll)
	expect(done, "Done", true)
	expect(resting, "Backlog", false)

	w.mutateProject("deleteProjectV2", "projectId:%q", w.projects()[0].ID)
	run(2 * poll)
	w.expectOneBoard()
	if expect(resting, "Backlog", false); len(must(w.maintainer.ProjectItems(repo, done))) != 0 {
		t.Error("an archived card is in the new Project")
	}

	// No list of changes has a deleted issue, and a card at rest is not polled.
	check(w.hub.DeleteIssue(repo, resting))
	run(2 * poll)
	if _, card, err := w.db.FindCard(t.Context(), repo, resting); card.Lane != board.Cancelled {
		t.Errorf("the card of a deleted issue is in %q (%v)", card.Lane, err)
	}
}
