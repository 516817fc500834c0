package faults

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

func TestHistoriesOfAnAdoptedPullRequest(t *testing.T) {
	playSeeds(t, *seeds, (*world).adoptPull, "merges", "commits added", "commits overtaken", "jobs on a stranger's code", "authors' pushes")
}

// adoptPull is the history of a pull request by a maintainer, a stranger or a bot.
func (w *world) adoptPull() {
	g := w.github
	author := oneOf(w.schedule, maintainer, outsider, boardtest.Bot)
	body := "It was slow."
	if author == outsider {
		body = poison + "0"
	}
	w.runFor(2 * time.Second)
	w.act(author, 1, "opens the pull request", func() { g.OpenGuest(author, "a change", body) })
	if author == boardtest.Bot {
		w.oracle.approves(1) // The policy does.
	} else {
		w.runFor(2 * time.Second)
		w.label(maintainer, 1, "ready")
	}
	w.drawReviewers(1)
	for range oneOf(w.schedule, 0, 1, 3) {
		w.after(w.upTo(storm), func() { w.authorPushes(1) })
	}
	w.endure()
}

// authorPushes adds a commit, or replaces all of them. A bot always does that, and rewrites its text.
func (w *world) authorPushes(number int) {
	g := w.github
	issue := g.Issues[number]
	if issue.OpenPull() == nil {
		return
	}
	author := issue.Author
	if w.chance(0.15) {
		author = outsider // as another bot that can push, but is not trusted
	}
	forced := author.IsBot() || w.chance(0.3)
	w.oracle.tally["authors' pushes"]++
	w.act(author, number, fmt.Sprint("pushes, by force: ", forced), func() {
		g.PushAs(author, number, g.Commit(), forced)
		if author.IsBot() {
			g.Edit(author, number, issue.Body)
		}
	})
}

func (h host) Pushes(ctx context.Context, _ board.Repo, _ forge.RepoName, branch string) (forge.Pushes, error) {
	return read(ctx, h, func(g *boardtest.GitHub) forge.Pushes { return cmp.Or(g.OfBranch(branch), &boardtest.Issue{}).Pushes })
}

func (h host) IsProtected(ctx context.Context, _ board.Repo, branch string) (bool, error) {
	return always(ctx, h, h.github.OfBranch(branch).Protected)
}

// pushesUpTo are the one that brought a head and all before it, newest first.
func pushesUpTo(issue *boardtest.Issue, head job.SHA) forge.Pushes {
	at := slices.IndexFunc(issue.Pushes, func(push forge.Push) bool { return push.After == head })
	if at < 0 {
		return nil
	}
	return issue.Pushes[at:]
}

// poisonedCode names the outsider's pushes up to a head. A maintainer must vouch for each, as for a text.
func poisonedCode(issue *boardtest.Issue, head job.SHA) (names []string) {
	for _, push := range pushesUpTo(issue, head) {
		if push.By == outsider {
			names = append(names, poison+"-in-"+push.After.Short())
		}
	}
	return names
}

// checkGuestJob lets no stranger's code run unapproved, or with what a runner grants.
func (o *oracle) checkGuestJob(attempt dispatch.Attempt) {
	order := attempt.Job.Order
	issue := o.w.github.Issues[attempt.Job.Card.Number]
	if !issue.IsPull {
		return
	}
	head := order.Head
	if order.Kind.Pushes() {
		head = attempt.Job.Heads[0]
	}
	code := poisonedCode(issue, head)
	if len(code) > 0 {
		o.tally["jobs on a stranger's code"]++
	}
	switch {
	case slices.ContainsFunc(code, func(name string) bool { return !o.vouched[name] }):
		o.w.violate("untrusted code: a %s job runs %s, which nobody has approved", order.Kind, head.Short())
	case (len(code) > 0 || issue.Author != maintainer) && !order.IsForeign():
		o.w.violate("untrusted code: a %s job runs %s with the runner's grants", order.Kind, head.Short())
	}
}

// checkGuestWrite keeps a pull request its author's.
func (o *oracle) checkGuestWrite(l landing) {
	before := l.before.Issues[l.number]
	if before == nil || !before.IsPull {
		return
	}
	switch write := l.write.(type) {
	case forge.DescribePull, forge.EditIssue, forge.DeleteBranch, forge.SetAside, forge.OpenPull, forge.CloseIssue:
		o.w.violate("lost work: on someone else's pull request, Drover gets to %s", write.Purpose())
	case forge.PublishCommit:
		if o.w.github.Issues[l.number].Branch == before.Branch {
			o.tally["commits overtaken"]++
			return
		}
		o.tally["commits added"]++
		if parent := o.parents[write.Commit]; parent != before.Branch {
			o.w.violate("lost work: %s, made on %s, replaces %s", write.Commit.Short(), parent.Short(), before.Branch.Short())
		}
		o.checkOneOffCommit(write.Commit)
		o.checkBotsWork(l, before)
	case forge.UpdateBranch, forge.Merge, forge.Enqueue:
		o.checkBotsWork(l, before)
	}
}

// checkBotsWork is for a write that has CI run the branch in Drover's name, and so with secrets.
func (o *oracle) checkBotsWork(l landing, issue *boardtest.Issue) {
	at := slices.IndexFunc(issue.Pushes, func(push forge.Push) bool { return push.By == boardtest.Bot })
	if at < 0 || o.w.github.Workflows == nil {
		return
	}
	o.tally["bots' updates released"]++
	pushedAt := issue.Pushes[at].At.Add(-o.w.skew)
	vouches := func(said *word) bool {
		return (said.verb == board.VerbApprove || said.verb == board.VerbReady) && !said.at.Before(pushedAt)
	}
	if !slices.ContainsFunc(o.of(l.number).words, vouches) {
		o.w.violate("secrets: Drover gets to %s, and nobody has read the bot's %s", l.write.Purpose(), issue.Pushes[at].After.Short())
	}
}

// hasApproval is true of a bot's pull request without a label.
func hasApproval(issue *boardtest.Issue) bool {
	return issue.Labels.Has("ready") || issue.Author == boardtest.Bot
}

// isLeftToAuthor reports whether Drover rightly does nothing more for a pull request. It waits for a bot for longer than a history lasts.
func (w *world) isLeftToAuthor(number int, issue *boardtest.Issue) bool {
	switch next := nextAction(issue); {
	case w.oracle.of(number).open:
		return false
	case strings.Contains(next, "to rebase its branch"):
		return issue.Open && issue.Pushes[0].By == boardtest.Bot && issue.Pull().Conflicts
	case strings.Contains(next, "handed back"):
		return issue.Open && !issue.Labels.Has("ready")
	default:
		return strings.Contains(next, "while Drover did not have it") && issue.Pull().State == forge.PullMerged
	}
}
