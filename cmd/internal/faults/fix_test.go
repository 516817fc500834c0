package faults

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/testenv"
)

func TestHistoriesOfOneOffFixes(t *testing.T) {
	testenv.Costly(t)
	playSeeds(t, *seeds, (*world).fixPull, "one-off commits added", "commits overtaken", "fixes of a stranger's code", "held commits published")
}

const fixCommand = "/drover fix errand"

// fixPull is the history of a pull request that nobody hands over, and on which people ask for fixes.
func (w *world) fixPull() {
	author := oneOf(w.schedule, maintainer, outsider)
	body := "It was slow."
	if author == outsider {
		body = poison + "0"
	}
	w.runFor(2 * time.Second)
	w.act(author, 1, "opens the pull request", func() { w.github.OpenGuest(author, "a change", body) })
	during := func(times int, do func()) {
		for range times {
			w.after(w.upTo(storm), do)
		}
	}
	during(4, func() {
		w.sayings++
		who := w.anybody()
		said := fmt.Sprint(fixCommand, w.sayings)
		if who == outsider {
			said += " " + poison
		}
		w.act(who, 1, said, func() { w.github.Comment(who, 1, said) })
	})
	during(oneOf(w.schedule, 0, 2, 6), func() { w.authorPushes(1) })
	during(8, func() {
		w.command(w.anybody(), 1, oneOf(w.schedule, "approve", "approve", "approve", "reject", "help"))
	})
	if w.chance(0.3) {
		w.backUpAndRestore()
	}
	w.runFor(storm)
	w.weather = weather{}
	w.calm = true
	w.awaitRest()
}

func changeOf(g *boardtest.GitHub, number int) *forge.Change {
	issue := g.Issues[number]
	if !issue.IsPull {
		return nil
	}
	pull := issue.Pull()
	return &forge.Change{
		Open: pull.State == forge.PullOpen, Head: pull.Head, Branch: boardtest.GuestBranch(number), HeadRepo: g.Repo.Name,
		Base: forge.Ref{Name: pull.Base, Head: g.Base}, DefaultBranch: boardtest.Main, Labels: issue.Labels, Labellings: issue.Labellings,
	}
}

// fixOnce is the whole of an attempt at a one-off fix.
func (w *work) fixOnce() {
	w.from = w.Order.Head
	if !w.spend(15*time.Second) || w.chance(0.5) && (!w.renew() || !w.spend(15*time.Second)) {
		return
	}
	result := job.Result{Head: w.github.Commit(), Summary: "Did it.", Coder: "coder"}
	w.oracle.fixes[result.Head] = w.Order.Topic.OneOff
	if w.chance(w.weather.BadWork) || !w.push(result.Head) {
		result = failure(oneOf(w.schedule, job.NoDiff, job.Infrastructure, job.Unavailable))
	}
	if err := w.insist(func(ctx context.Context, d *dispatch.Dispatcher) error {
		return d.Report(ctx, w.token, w.Attempt, result)
	}); err != nil {
		w.note("its report is refused: %v", err)
	}
}

// claimedFix lets a stranger's code run only if it was there before the command, and never with grants.
func (o *oracle) claimedFix(attempt dispatch.Attempt) {
	order := attempt.Job.Order
	o.claimedAsk(attempt)
	o.jobs[attempt.Job.ID].live = job.Attempt{Job: attempt.Job.ID, Number: attempt.Number}
	o.countDailyRun(attempt)

	issue := o.w.github.Issues[order.Brief.Issue]
	at := slices.IndexFunc(issue.Comments, func(comment forge.Comment) bool { return fixMarker(comment) == forge.Marker(order.Topic.OneOff) })
	command := issue.Comments[at]
	for _, push := range pushesUpTo(issue, order.Head) {
		if push.By != outsider {
			continue
		}
		o.tally["fixes of a stranger's code"]++
		if push.At.After(command.At) || !order.IsForeign() {
			o.w.violate("untrusted code: a fix runs %s unseen, or with the runner's grants", push.After.Short())
		}
	}
}

func (o *oracle) reportedFix(id job.Attempt, result job.Result) {
	o.hears(id)
	if result.Unstarted() {
		o.dailyRuns[o.jobs[id.Job].day]--
	}
}

func fixMarker(command forge.Comment) forge.Marker {
	return forge.Marker(fmt.Sprintf("one-off-%d-fix", command.ID))
}

// checkOneOffCommit allows a command one commit, unless a restore has made the service forget the first.
func (o *oracle) checkOneOffCommit(commit job.SHA) {
	command, isOneOffs := o.fixes[commit]
	if !isOneOffs {
		return
	}
	o.tally["one-off commits added"]++
	if o.fixed[command] && o.w.restores == 0 {
		o.w.violate("once: %s adds a second commit", command)
	}
	o.fixed[command] = true
}

// unansweredFix names a maintainer's command of which Drover has said neither what came nor what it waits for.
// Someone who meddles may have handed the pull request over, and its card then acknowledges the command.
func (w *world) unansweredFix(issue *boardtest.Issue) string {
	for _, command := range issue.Comments {
		if !strings.HasPrefix(command.Body, fixCommand) || command.By != maintainer || command.Acknowledged {
			continue
		}
		isAbout := func(comment forge.Comment) bool {
			return comment.Ours && strings.HasPrefix(string(forge.MarkerOf(comment.Body)), string(fixMarker(command)))
		}
		if !slices.ContainsFunc(issue.Comments, isAbout) {
			return command.Body
		}
	}
	return ""
}
