package faults

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// wishes matches what the maintainer writes. Each comment, and each edit of one, has its own.
var wishes = regexp.MustCompile(`wish\d+`)

// In most histories a pull request opens too late for more than a round or two.
func TestHistoriesOfALongReview(t *testing.T) {
	playSeeds(t, seedsAtCost(5), (*world).reviewAtLength, "edited comments in rounds", "threads in rounds")
}

// reviewAtLength has one pull request reviewed through a longer storm, by people who do nothing else.
func (w *world) reviewAtLength() {
	w.runFor(2 * time.Second)
	w.act(maintainer, 1, "opens it", func() { w.github.Open(maintainer, "a feature", boardtest.Text("a.txt"), "ready") })
	w.oracle.approves(1)
	for range 12 {
		w.review(1)
		w.runFor(w.upTo(90 * time.Second))
		if !strings.Contains(nextAction(w.github.Issues[1]), "review and merge") {
			w.help(1)
		}
	}
	w.weather = weather{}
	w.calm = true
	w.awaitRest()
}

// drawReviewers has people look at a new commit, some while the round for the first of them runs.
func (w *world) drawReviewers(number int) {
	if w.calm || w.chance(0.6) {
		return
	}
	for range 5 {
		w.after(w.upTo(90*time.Second), func() { w.review(number) })
	}
}

// review is somebody who comments on a pull request, or goes on with a thread.
func (w *world) review(number int) {
	g := w.github
	pull := g.Issues[number].OpenPull()
	if pull == nil {
		return
	}
	w.sayings++
	who := w.anybody()
	words := fmt.Sprint("wish", w.sayings)
	if who == outsider {
		words = fmt.Sprint(poison, w.sayings)
	}
	by := func(what string, do func()) func() { return func() { w.act(who, number, what, do) } }
	acts := []func(){
		by("remarks on the diff: "+words, func() { g.Remark(who, number, words) }),
		by("approves: "+words, func() { g.Review(who, number, words, false) }),
	}
	if len(pull.Threads) > 0 {
		thread := oneOf(w.schedule, pull.Threads...).ID
		acts = append(acts,
			by("replies in a thread: "+words, func() { g.Reply(who, number, thread, words) }),
			by("edits a remark: "+words, func() { g.EditRemark(who, number, thread, words) }),
		)
	}
	oneOf(w.schedule, acts...)()
}

// reply has the coder say what became of each comment, and reports whether that takes a commit.
func (w *work) reply(result *job.Result) (commits bool) {
	if w.Order.Kind != job.Fix || len(w.Order.Feedback.Comments) == 0 || len(w.steering) > 0 {
		return true
	}
	for _, comment := range w.Order.Feedback.Comments {
		outcomes := []job.ReplyOutcome{job.CommentDone, job.CommentDone, job.CommentAnswered, job.CommentDeclined}
		if comment.MayBeTalk {
			outcomes = append(outcomes, job.CommentIsTalk)
		}
		outcome := oneOf(w.schedule, outcomes...)
		result.Replies = append(result.Replies, job.Reply{To: comment.ID, Outcome: outcome, Text: "So it is."})
		commits = commits || outcome == job.CommentDone
	}
	if !commits {
		result.Gate = job.Gate{}
	}
	return commits
}

// isOnlyTalk reports whether a round is to spend no budget.
func isOnlyTalk(result job.Result) bool {
	needsReply := func(reply job.Reply) bool { return reply.Outcome != job.CommentIsTalk }
	return result.Failure == nil && len(result.Replies) > 0 && !slices.ContainsFunc(result.Replies, needsReply)
}

// finishedRound is a coder that has been through its comments, whether or not the service hears of it.
func (o *oracle) finishedRound(order job.Order) {
	for _, comment := range order.Feedback.Comments {
		if wish := wishes.FindString(comment.Body); wish != "" {
			o.heard[wish] = true
		}
		if comment.Edited {
			o.tally["edited comments in rounds"]++
		}
		if len(comment.Before) > 0 {
			o.tally["threads in rounds"]++
		}
	}
}

// tookRound is the service taking a round's result, after which no other may ask for the same words.
// A staged commit may yet be dropped.
func (o *oracle) tookRound(order job.Order, result job.Result) {
	if order.Kind != job.Fix || order.Stages() || result.Failure != nil {
		return
	}
	for _, comment := range order.Feedback.Comments {
		if wishes.MatchString(comment.Body) {
			o.worked[comment.Body] = true
		}
	}
}

// unheardReview names a review or a comment of the maintainer's that no round has been through.
// Nobody but Drover resolves a thread here, so none has been taken back.
func (o *oracle) unheardReview(issue *boardtest.Issue) string {
	pull := issue.OpenPull()
	if pull == nil {
		return ""
	}
	var texts []forge.Writing
	for _, review := range pull.Opinions {
		texts = append(texts, review.Writing)
	}
	for _, thread := range pull.Threads {
		// After a restore, nothing says who has resolved it.
		if !thread.Resolved || o.w.restores == 0 {
			for _, comment := range thread.Comments {
				texts = append(texts, comment.Writing)
			}
		}
	}
	for _, text := range texts {
		if wish := wishes.FindString(text.Body); text.By == maintainer && wish != "" && !o.heard[wish] {
			return wish
		}
	}
	return ""
}

// withoutQuotes leaves out the comments in which a maintainer passes a stranger's on.
func (o *oracle) withoutQuotes(order job.Order) job.Order {
	order.Feedback.Comments = slices.DeleteFunc(slices.Clone(order.Feedback.Comments), func(comment job.Comment) bool {
		quote, isQuote := strings.CutPrefix(comment.Body, "> ")
		return isQuote && o.quoted[quote] && comment.Author == string(maintainer)
	})
	return order
}
