package faults

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/job"
)

// work is one attempt on a runner. It is careless on purpose: when it comes back
// from being away it goes on where it was, and leaves it to the service to stop it.
type work struct {
	*runner
	job.Assignment
	// from and base are what it has fetched.
	from, base job.SHA
	// merged are the issues whose changes that base has.
	merged []int
	// heard are the notes that its coder has been given, and steering those that came after the job was queued.
	heard    []string
	steering []job.Remark
	// unreported are the deliveries that the service has yet to learn of.
	unreported []job.CommentID
}

func (w *work) note(format string, args ...any) {
	w.log("%s, job %d.%d: %s", w.name, w.Attempt.Job, w.Attempt.Number, fmt.Sprintf(format, args...))
}

func (w *work) do() {
	if w.Order.Kind == job.Ask {
		w.answer()
		return
	}
	if w.Order.Kind == job.OneOffFix {
		w.fixOnce()
		return
	}
	w.from, w.base = w.github.Issues[w.Order.Brief.Issue].Branch, w.github.Base
	w.merged = mergedIssues(w.github.GitHub)
	if w.Order.IsStacked() {
		w.base = w.Order.Stack.On
	}
	if w.Order.Kind.NeedsCoder() {
		w.hearOrder()
	}
	if w.Order.Kind.Talks() && !w.calm && w.chance(0.2) {
		w.after(w.upTo(10*time.Second), func() { w.tell(w.anybody(), w.Order.Brief.Issue, "fix", "fix", "answer", "retry") })
	}
	if !w.spend(15*time.Second) || w.chance(0.5) && (!w.renew() || !w.spend(15*time.Second)) {
		return
	}
	result := w.outcome()
	w.judgeTree(&result)
	result.Steered = len(w.steering)
	restoresBeforePush := w.restores
	if kind := w.Order.Kind; result.Failure == nil && !w.reply(&result) {
		result.Head = w.from
	} else if result.Failure == nil && kind.Pushes() && (kind != job.Plan || len(result.Outline.Decisions) > 0) {
		if result.Head = w.github.Commit(); !w.push(result.Head) {
			result = failure(job.BranchMoved)
		}
		if !w.spend(time.Second) {
			return
		}
	}
	w.addProof(&result)
	result.Coder, result.Usage.Seconds = "coder", 10
	if w.Order.Kind.NeedsCoder() && !result.Unstarted() {
		result.Usage.CostUSD = 1
	}
	w.oracle.found(w.Order, result)
	if err := w.insist(func(ctx context.Context, d *dispatch.Dispatcher) error {
		err := d.Report(ctx, w.token, w.Attempt, result)
		// A restore can lose the record of a push. The service is then right to take no runner's word for it.
		if errors.Is(err, dispatch.ErrInvalid) && result.Head != "" && w.restores > restoresBeforePush {
			w.note("its report is refused after a restore: %v", err)
			return nil
		}
		return err
	}); err != nil {
		w.note("its report is refused: %v", err)
		return
	}
	w.oracle.workedIn(w, result)
}

// spend lets time pass, and reports whether the runner still has the job in hand.
func (w *work) spend(limit time.Duration) bool {
	w.pause(w.upTo(limit))
	if w.chance(w.weather.Vanishes) {
		w.note("vanishes")
		w.pause(w.upTo(3 * runnerLease))
		w.note("returns")
	}
	if w.chance(w.weather.Restarts) {
		w.note("restarts, and forgets the job")
		return false
	}
	return !w.over
}

func (w *work) renew() bool {
	var renewal job.Renewal
	err := w.ask(func(ctx context.Context, d *dispatch.Dispatcher) (err error) {
		renewal, err = d.Renew(ctx, w.token, w.Attempt, job.Renew{Usage: job.Usage{Seconds: 5}, Received: len(w.steering), Delivered: w.unreported})
		return err
	})
	if err == nil {
		w.unreported = nil
		w.hearSteering(renewal.Steering)
	}
	return !dispatch.Fenced(err)
}

// push offers to replace whatever is on the branch, and the relay is to refuse.
func (w *work) push(commit job.SHA) (pushed bool) {
	g, number := w.github, w.Order.Brief.Issue
	update := dispatch.RefUpdate{Ref: w.Order.StagingRef(), New: commit}
	w.oracle.made(w.Order, commit)
	w.oracle.parents[commit] = w.from
	if !w.Order.Stages() {
		update.Ref, update.Old = "refs/heads/"+w.Order.Branch, g.Issues[number].Branch
	}
	err := w.insist(func(ctx context.Context, d *dispatch.Dispatcher) error {
		_, err := d.AllowPush(ctx, w.token, w.Attempt, []dispatch.RefUpdate{update})
		return err
	})
	if err != nil || w.Order.Stages() {
		w.note("pushes %s to %s: %v", commit.Short(), update.Ref, err)
		return err == nil
	}
	w.pause(w.upTo(time.Second))
	if g.change(true, func() { pushed = g.Push(number, update.Old, commit) }); pushed {
		w.note("pushes %s onto %q", commit.Short(), update.Old.Short())
		w.oracle.reachedCI(number, commit)
		w.oracle.pushed(w.Attempt.Job, w.from, update)
		w.drawReviewers(number)
	}
	return pushed
}

func failure(class job.FailureClass) job.Result {
	return job.Result{Failure: &job.Failure{Class: class, Reason: "it went wrong"}}
}

func (w *work) outcome() job.Result {
	order, bad := w.Order, w.chance(w.weather.BadWork)
	switch {
	case order.Kind.Pushes() && !slices.Contains(w.Heads, w.from):
		return failure(job.BranchMoved)
	case order.MayAsk && !w.calm && w.chance(0.12):
		return job.Result{Failure: &job.Failure{Class: job.Question, Reason: "it asks", Words: "Which one?"}}
	case bad && order.Kind == job.Restack:
		return failure(oneOf(w.schedule, job.Conflict, job.Infrastructure))
	case bad && order.Kind == job.Verify && w.chance(0.3):
		return failure(oneOf(w.schedule, job.Conflict, job.Infrastructure))
	case bad && order.Kind != job.Verify && w.chance(0.5):
		return failure(oneOf(w.schedule, job.NoDiff, job.Timeout, job.Infrastructure, job.Infrastructure, job.Unavailable))
	}
	result := job.Result{Base: w.base, Summary: "Did it."}
	draft := func(file string) job.Draft {
		return job.Draft{Spec: "Add " + file + ".", Criteria: []string{"It shall be there."}, Files: []job.File{{Path: file, New: true}}}
	}
	switch order.Kind {
	case job.Task:
		result.Deliverable = fmt.Sprint("The answer is ", w.Attempt.Job, ".")
	case job.Refine:
		result.Draft = new(draft("a.txt"))
	case job.Plan:
		result.Outline = w.outline(draft, bad)
	case job.Prove: // It needs no gate.
	case job.Review:
		if bad {
			result.Findings = []job.Finding{{Severity: job.Major, Message: "It is wrong."}}
		}
	default:
		// The base has been merged in, unless it has moved meanwhile.
		if result.Gate = (job.Gate{Verdict: job.Passed, Command: "make"}); order.Kind == job.Verify || w.chance(0.7) {
			result.Gate.Base = w.base
		}
		if bad {
			result.Gate.Verdict = oneOf(w.schedule, job.Failed, job.NoVerdict)
		}
	}
	return result
}

// outline has titles that only its plan's number changes, so the oracle can tell an issue that is filed twice.
func (w *work) outline(draft func(string) job.Draft, disputed bool) *job.Outline {
	heading := job.Heading{Title: fmt.Sprint("Plan ", w.Order.Brief.Issue), Summary: "All of it."}
	features := []job.Feature{
		{ID: "f1", Title: heading.Title + ", first part", Draft: draft("p.txt")},
		{ID: "f2", Title: heading.Title + ", second part", Draft: draft("q.txt"), DependsOn: []job.FeatureID{"f1"}},
	}
	milestone := job.Milestone{Heading: heading, Features: features[:oneOf(w.schedule, 1, 2)]}
	outline := &job.Outline{Summary: "Do it in steps.", Epics: []job.Epic{{Heading: heading, Milestones: []job.Milestone{milestone}}}}
	if w.chance(0.3) {
		outline.Decisions = []job.Decision{{Title: "Format", Context: "One is needed.", Options: []string{"text", "JSON"}, Chosen: "text", Because: "It is plain."}}
	}
	if disputed {
		outline.Objections = []string{"It is too much."}
	}
	return outline
}
