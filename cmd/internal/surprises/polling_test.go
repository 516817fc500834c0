package surprises

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/cmd/internal/service"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
)

// cardReads counts the App's reads of whole cards while do runs.
func (w *world) cardReads(do func()) (reads int) {
	before := len(w.hub.Calls())
	do()
	for _, call := range w.hub.Calls()[before:] {
		if strings.Contains(call.Body, "labellings") {
			reads++
		}
	}
	return reads
}

// comeToRest polls until the list of changes has none of Drover's own writes.
func (w *world) comeToRest() {
	w.Helper()
	w.poll(4)
	if reads := w.cardReads(func() { w.poll(1) }); reads > 0 {
		w.Fatalf("a poll read %d cards, though nothing has changed", reads)
	}
}

func TestPollsFindWhatGitHubDoesNotListAsUpdated(t *testing.T) {
	pending := func(w *world) { w.report(hub.Check{Name: "test"}) }
	for name, story := range map[string]struct {
		before, change func(*world)
		want           string
	}{
		"a check starts": {change: pending, want: "`test` to finish"},
		"a check passes": {pending, (*world).green, "auto-merge is off"},
		"one check passes as another starts again": {
			func(w *world) { w.report(hub.Check{Name: "a"}, hub.Check{Name: "b", Conclusion: "success"}) },
			func(w *world) { w.report(hub.Check{Name: "a", Conclusion: "success"}, hub.Check{Name: "b"}) }, "`b` to finish",
		},
		"a check beyond the first page passes": {
			func(w *world) {
				for n := range 100 {
					w.report(hub.Check{Name: fmt.Sprint(n), Conclusion: "success"})
				}
				w.report(hub.Check{Name: "a"}, hub.Check{Name: "b"})
			},
			func(w *world) { w.report(hub.Check{Name: "a", Conclusion: "success"}) }, "for `b` to finish",
		},
		"a status is set": {
			change: func(w *world) { check(w.maintainer.SetStatus(repo, w.head, "deploy", "pending")) }, want: "`deploy` to finish",
		},
		"a workflow awaits approval": {change: func(w *world) { check(w.hub.HoldWorkflow(repo, w.head, "CI")) }, want: "approve the run"},
		"a thread is resolved": {
			func(w *world) {
				check(w.hub.SetRules(repo, "main", hub.Rules{ResolveThreads: true}))
				check(w.hub.Grant(repo, "reader", hub.Read))
				check(w.hub.As("reader").Review(repo, w.pull, "", hub.LineComment{Path: "notes1.md", Line: 1, Body: "Why?"}))
			},
			func(w *world) { check(w.maintainer.ResolveThreads(repo, w.pull)) }, "auto-merge is off",
		},
		"a rule wants an approval": {
			change: func(w *world) { check(w.hub.SetRules(repo, "main", hub.Rules{Approvals: 1})) }, want: "which GitHub requires",
		},
		"the base conflicts": {
			change: func(w *world) { must(w.maintainer.Push(repo, "main", "Clash", hub.Files{"notes1.md": "Mine.\n"})) }, want: "Waiting for a runner",
		},
		"the issue is deleted": {change: func(w *world) { check(w.hub.DeleteIssue(repo, w.issue)) }, want: "Nothing"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, byHand)
			w.propose()
			if story.before != nil {
				story.before(w)
			}
			w.comeToRest()
			if says := said(w.card()); strings.Contains(says, story.want) {
				t.Fatalf("the card says %q already", says)
			}
			story.change(w)
			w.poll(1)
			// GitHub takes a moment over conflicts, and a queue over its reasons.
			w.pass(time.Second)
			w.pass(time.Second)
			w.pass(time.Second)
			if says := said(w.card()); !strings.Contains(says, story.want) {
				t.Errorf("after one poll the card says %q, want %q", says, story.want)
			}
		})
	}
}

func TestWaitingCardsShareOneRead(t *testing.T) {
	testenv.Slow(t)
	w := newWorld(t, byHand)
	w.addRepo(hub.Repo{Name: "acme/lib", Files: hub.Files{policy.Path: byHand}})
	const cards = 37
	for n := range cards {
		w.proposeIn([]string{repo, "acme/lib"}[n%2])
	}
	w.comeToRest()

	before := w.hub.Counts()
	w.poll(1)
	if spent := w.hub.Counts().Since(before); spent.Points != 1 || spent.Writes != 0 {
		t.Errorf("a poll cost %+v", spent)
	}
	must(w.maintainer.Push(repo, "main", "More", hub.Files{"more.md": "\n"}))
	if reads := w.cardReads(func() { w.poll(2) }); reads != 0 {
		t.Errorf("a push that conflicts with nothing had %d cards read", reads)
	}
	w.green()
	if reads := w.cardReads(func() { w.poll(1) }); reads != 1 {
		t.Errorf("one card's check had %d cards read", reads)
	}
	w.comeToRest()
	// Every card is read in the end, for what no digest shows.
	w.elapsed.Add(int64(10*time.Minute - service.DefaultPoll))
	if reads := w.cardReads(func() { w.poll(3) }); reads != 3 {
		t.Errorf("three polls refreshed %d cards, want one each", reads)
	}
}

func TestAPullRequestThatGitHubGivesUpOnHidesNoOther(t *testing.T) {
	w := newWorld(t, byHand)
	w.propose()
	w.propose()
	w.comeToRest()
	slow := must(w.maintainer.Pull(repo, w.pull-2)).GetNodeID()
	w.hub.Inject(hub.Fault{Status: 502, Match: func(call hub.Call) bool { return strings.Contains(call.Body, `"`+slow+`"`) }})
	w.report(hub.Check{Name: "test"})
	w.poll(1)
	if card := w.card(); card.Lane != board.InReview || !strings.Contains(said(card), "`test` to finish") {
		t.Errorf("the card says %q", said(card))
	}
}
