package board

import (
	"fmt"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

// maxAttempts is how many runners may fall silent on one job before its card is blocked. So a job that takes its runner
// down cannot take them all.
//
//drover:limit cards
const maxAttempts = 5

func (j Job) keepsLapsing() bool { return j.State == Lapsed && j.Attempts >= maxAttempts }

// followJob lets a job that has begun finish, unless what it works on is gone.
// One that is only queued has to be asked for again by the rule that wants it.
func followJob(s approved) step {
	switch open := s.Job; {
	case open == nil || open.State == Queued:
		return pass
	case !s.card.Kind.does(open.Order.Kind):
		return pass.stopping("the card is now a " + string(s.card.Kind))
	case open.Order.Kind.Begins() && !sameBrief(open.Order.Brief, s.brief()):
		return pass.stopping("the issue was edited")
	case open.Order.Head != "" && open.Order.Head != s.card.Evidence.Head:
		return pass.stopping("the pull request has a new head")
	case open.Attempts > 1 && !s.card.Spent.affordsTakeover(*open, s.policy.Budget):
		return pass.stopping("its earlier attempts have used up the budget")
	case open.Order.Kind == job.Verify:
		return pass // Its place in line may have changed, so it must be wanted afresh each time.
	}
	return s.continueJob(*s.Job)
}

// continueJob is the step that lets a job go on, and says how it stands.
func (s situation) continueJob(open Job) step {
	if open.keepsLapsing() {
		return giveUp(rule.Block{Class: rule.BlockInfrastructure, Reason: fmt.Sprintf("%d runs of this job ended with their runner falling silent.", open.Attempts)})
	}
	lane := s.restingLane()
	if open.State != Queued {
		lane = s.workingLane()
	}
	var status step
	switch why := open.WaitReason; {
	case open.State == Running:
		status = s.showRunning(lane, open)
	case why.Class != "":
		status = blocked(lane, rule.Block{Class: why.Class, Reason: why.Reason, Output: why.Output}, "%s", why.NextAction)
	case why.NextAction != "":
		status = wait(lane, "%s", why.NextAction)
	default:
		status = wait(lane, "Waiting for a free runner to %s.", purpose(open.Order))
	}
	status.KeepsJob = true
	return status
}

// stopJob ends the open job, if there is one.
func (d *decider) stopJob(why string) {
	if d.Job == nil {
		return
	}
	if d.Job.Attempts > 0 && d.Job.Order.Kind.NeedsCoder() {
		d.card.Spent.Runs++
	}
	d.record(Event{Type: EventStopped, Detail: why})
	d.retireJob()
}

func (d *decider) retireJob() {
	d.card.chargeFor(d.Job.Order, d.Job.Unreported)
	if d.Job.Attempts > 0 {
		d.card.Charged = Charge{Job: d.Job.ID, Usage: d.Job.Unreported, Forgiven: d.Job.Order.Car.IsBehind()}
	}
	if d.Job.Attempts > 0 && d.Job.Order.Kind.Pushes() {
		d.card.Stack.mayHold(d.Job.Order.Stack.On)
	}
	if len(d.Job.Checkpoints) > 0 {
		d.card.Resume = d.card.resumeAfter(*d.Job)
		d.leaveScratch(job.CheckpointRef(d.card.Number))
	}
	d.decision.Retire = d.Job.ID
	d.decision.RetireFrom = d.Job.State
	d.Job = nil
}

func (d *decider) leaveScratch(ref string) {
	if !slices.Contains(d.card.Scratch, ref) {
		d.card.Scratch = append(d.card.Scratch, ref)
	}
}

// whyReplacedBy says why the job, which may be nil, gives way to one with this order.
func (j *Job) whyReplacedBy(order job.Order) string {
	if j != nil && j.Order.Car.IsBehind() && order.Kind == job.Verify && order.Head == j.Order.Head {
		return "the line ahead of it has changed"
	}
	return "other work comes first"
}

// startJob keeps the open job if it is the wanted one, and otherwise queues a new
// one if the budgets allow. It returns the step that says how that went.
func (d *decider) startJob(want rule.Want) step {
	order := want.Order
	order.Vouched = d.vouches()
	if open := d.Job; open != nil && sameOrder(open.Order, order) && !open.missesRemarks(order) && slices.Contains(open.Heads, d.Branch.Head) {
		return d.continueJob(*open)
	}
	d.stopJob(d.Job.whyReplacedBy(order))
	for _, check := range want.Failed {
		order.Feedback.Checks = append(order.Feedback.Checks, d.lookup.Details(check))
	}
	if spent := d.card.Spent.exhausted(order, d.policy.Budget); spent != "" {
		return giveUp(rule.Block{Class: rule.BlockBudget, Reason: fmt.Sprintf("The card has used %s, so Drover will not %s.", spent, purpose(order))})
	}
	if order.Kind == job.Build {
		order.Solve.Allowance = d.card.Spent.left(d.policy.Budget)
	}
	d.noteStranger(order)
	d.noteStart(order)
	order.Untrusted = d.holds(order.Kind)
	order.Vouched = d.vouches() // A stranger may have been noticed only now.
	queued := Job{Card: d.card.Key, State: Queued, Order: d.withWording(order), Heads: []job.SHA{d.Branch.Head}, BaseHead: d.target().Head}
	if d.card.Resume.suits(queued) {
		queued.Checkpoints = d.card.Resume.Checkpoints
	} else if order.Kind.Pushes() {
		d.keepLastingWork()
	}
	d.decision.Queue = &queued
	d.record(Event{Type: EventQueued, Detail: string(order.Kind)})
	return d.continueJob(queued)
}
