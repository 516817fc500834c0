package faults

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

const (
	// stillness is long enough for a sweep to find what no webhook told of.
	stillness = sweep + 20*time.Second
	// patience is for the longest waits in a row: backoffs, leases and the deadline on CI.
	patience = time.Hour
)

var (
	forPerson = regexp.MustCompile("someone with write access|for a person|for a maintainer|for `maintainer`|for reviewers|comment `/drover ready`|a maintainer must")
	forCards  = regexp.MustCompile(`^Waiting for (.#\d+.*|the card below) to be done`)
)

// awaitRest waits until nothing has changed for a sweep and every card has ended
// well. Then it looks at every issue again, which must change nothing: if it
// does, the service had lost track of it.
func (w *world) awaitRest() {
	for deadline := now().Add(patience); w.violation == ""; {
		w.runFor(max(stillness-time.Since(w.github.latest().since), 30*time.Second))
		unrest := w.unrest()
		if unrest == "" && time.Since(w.github.latest().since) >= stillness {
			break
		} else if now().After(deadline) {
			w.violate("rest: an hour after the last fault, %s", cmp.Or(unrest, "the writes go on"))
		}
	}
	w.log("every issue gets one more look")
	rested := w.github.latest()
	for _, number := range w.github.numbers() {
		w.must(w.store.MarkDue(context.Background(), due.Card(w.github.Key(number))))
	}
	if w.runFor(10 * time.Second); rested != w.github.latest() {
		w.violate("rest: a card had been forgotten, and moves when it is looked at")
	}
	for _, number := range w.github.numbers() {
		issue := w.github.Issues[number]
		if lost := w.lostWord(number, issue); lost != "" {
			w.violate("lost word: no coder has heard %s, and #%d does not say so", lost, number)
		}
		if next := nextAction(issue); strings.HasPrefix(next, "Nothing") {
			w.oracle.tally["cards ended"]++
		} else if next != "" {
			w.oracle.tally["cards waiting"]++
		}
	}
}

// unrest names an issue that, as GitHub shows it, has not ended well.
func (w *world) unrest() string {
	for _, number := range w.github.numbers() {
		issue := w.github.Issues[number]
		if question := w.unanswered(issue); question != "" {
			return fmt.Sprintf("#%d has no reply to %s", number, question)
		}
		if fix := w.unansweredFix(issue); fix != "" {
			return fmt.Sprintf("#%d has no reply to %s", number, fix)
		}
		if problem := w.problemOf(number, issue); problem != "" {
			return fmt.Sprintf("#%d %s; it says %q", number, problem, nextAction(issue))
		}
	}
	for _, pass := range w.newest {
		if !pass.succeeded {
			return "a subject is still backing off"
		}
	}
	return ""
}

func (w *world) problemOf(number int, issue *boardtest.Issue) string {
	comments, next := statusComments(issue), nextAction(issue)
	capped := strings.Contains(next, "Waiting for midnight") && w.oracle.dailyRuns[now().Truncate(24*time.Hour)] >= w.rules.DailyRuns
	entered := issue.Open && slices.ContainsFunc([]string{"ready", "backlog", "plan"}, issue.Labels.Has)
	if issue.IsPull {
		entered = issue.Open && hasApproval(issue)
	}
	isFeature := !slices.ContainsFunc(issue.Labellings, func(l forge.Labelling) bool { return forge.Labels{"plan", "epic", "task"}.Has(l.Label) })
	switch pull := issue.Pull(); {
	// A card that is newer than the backup is not found again without a label.
	case (len(comments) == 0 || w.restores > 0) && !entered && w.oracle.of(number).said == "":
		return ""
	case len(comments) != 1:
		return fmt.Sprintf("has %d status comments", len(comments))
	case issue.IsPull && w.isLeftToAuthor(number, issue):
	case w.oracle.of(number).open && !capped:
		return "has a job"
	case strings.Contains(next, "auto-merge is off") && w.oracle.unheardReview(issue) != "":
		return "is left to a person, and no round has heard " + w.oracle.unheardReview(issue)
	case strings.Contains(comments[0], "Drover: Done"):
		if !w.oracle.isFinished(number) {
			return "is done, with nothing merged or accepted"
		}
	case w.lagsBehind(issue):
		return "has not followed the card below it"
	case pull != nil && pull.State == forge.PullMerged && isFeature && pull.Base == boardtest.Main:
		return "is merged, and not done"
	case strings.Contains(comments[0], "Drover: Cancelled") == issue.Open:
		return "is cancelled or closed, and not both"
	case issue.Open && !forPerson.MatchString(next) && !forCards.MatchString(next) && !capped:
		return "waits for nobody"
	}
	return ""
}
