package board

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// maxAttempts stops a job that takes its runner down from taking them all.
const maxAttempts = 5

// followJob lets a job that has begun finish, unless what it works on is gone.
// One that is only queued has to be asked for again by the rule that wants it.
func followJob(s *situation) bool {
	open := s.Job
	if open == nil || open.State == Queued {
		return false
	}
	switch {
	case !s.card.Kind.does(open.Order.Kind):
		s.stopJob("the card is now a " + string(s.card.Kind))
		return false
	case open.Order.Kind.Begins() && !sameBrief(open.Order.Brief, s.brief()):
		s.stopJob("the issue was edited")
		return false
	case open.Order.Head != "" && open.Order.Head != s.card.Evidence.Head:
		s.stopJob("the pull request has a new head")
		return false
	case open.Attempts > 1 && !s.card.Spent.affordsTakeover(*open, s.policy.Budget):
		s.stopJob("its earlier attempts have used up the budget")
		return false
	case open.Order.Kind == job.Verify:
		return false // It holds the merge slot, so it must be wanted afresh each time.
	}
	return s.showJob(*open)
}

func (s *situation) showJob(open Job) bool {
	if open.State == Lapsed && open.Attempts >= maxAttempts {
		s.card.Slot = ""
		return s.giveUp(Block{Class: BlockInfrastructure, Reason: fmt.Sprintf("%d runs of this job ended with their runner falling silent.", open.Attempts)})
	}
	s.keepJob = true
	lane := s.restingLane()
	if open.State != Queued {
		lane = s.workingLane()
	}
	switch wait := open.WaitReason; {
	case open.State == Running:
		return s.showRunning(lane, open)
	case wait.Class != "":
		return s.block(lane, Block{Class: wait.Class, Reason: wait.Reason, Output: wait.Output}, "%s", wait.NextAction)
	case wait.NextAction != "":
		return s.wait(lane, "%s", wait.NextAction)
	}
	return s.wait(lane, "Waiting for a free runner to %s.", purpose(open.Order))
}

// workingLane is the lane of a card on which a runner is working. The rounds of
// a pull request are part of its review.
func (s *situation) workingLane() Lane {
	if s.card.Refinement != nil || s.card.Build != nil && s.card.Pull != 0 {
		return s.restingLane()
	}
	return InProgress
}

// startBuild queues the build of a card that has none.
func startBuild(s *situation) bool {
	if s.card.Build != nil {
		return false
	}
	if s.startingOver() {
		return s.wait(Ready, "Waiting for GitHub to set the old branch aside.")
	}
	if s.card.Kind == Chore {
		return s.run(s.choreOrder(), nil)
	}
	order := s.order(job.Build)
	order.Feedback.Comments = append(order.Feedback.Comments, s.card.PendingFixes[:min(len(s.card.PendingFixes), maxRoundComments)]...)
	// A card of the first priority may be the one that mends a red base.
	order.Preflight = s.policy.Preflight && s.card.Priority > 0
	order.Solve = s.policy.Search()
	return s.run(order, nil)
}

func (s *situation) order(kind job.Kind) job.Order { return s.orderFor(kind, s.brief()) }

// orderFor is what every job of the card is told.
func (s *situation) orderFor(kind job.Kind, brief job.Brief) job.Order {
	order := job.Order{
		Kind: kind, Brief: brief, Base: s.Base.Name, Branch: s.card.Branch(), RunsOn: s.policy.RunsOn,
		Commands: s.policy.Commands(),
	}
	if len(order.RunsOn) == 0 {
		order.RunsOn = nil // as it comes back from the store
	}
	if kind.NeedsCoder() {
		order.Tier = s.tier()
		order.Thread = s.threadFor(kind)
	}
	if kind.NeedsCoder() && s.card.Build != nil {
		order.Reading = s.card.Build.Reading
	}
	if kind.Pushes() {
		order.Signoff = job.Signoff(s.policy.Commit.Signoff)
	}
	if kind.Judges() {
		order.Head = s.card.Evidence.Head
	} else {
		order.Staged, order.Feedback.Previous = kind.Pushes() && s.branchRules().SignedCommits, s.card.Spent.Previous
	}
	return order
}

// run settles the card on a job: the open one if that is the same, else a new
// one if the budgets allow. The failed checks are looked into only then.
func (s *situation) run(order job.Order, failed forge.Checks) bool {
	if open := s.Job; open != nil && sameOrder(open.Order, order) && !open.missesRemarks(order) && slices.Contains(open.Heads, s.Branch.Head) {
		return s.showJob(*open)
	}
	s.stopJob("other work comes first")
	for _, check := range failed {
		order.Feedback.Checks = append(order.Feedback.Checks, s.detailsOf(check))
	}
	if spent := s.card.Spent.exhausted(order, s.policy.Budget); spent != "" {
		s.card.Slot = ""
		return s.giveUp(Block{Class: BlockBudget, Reason: fmt.Sprintf("The card has used %s, so Drover will not %s.", spent, purpose(order))})
	}
	if order.Kind == job.Build {
		order.Solve.Allowance = s.card.Spent.left(s.policy.Budget)
	}
	queued := Job{Card: s.card.Key, State: Queued, Order: s.withWording(order), Heads: []job.SHA{s.Branch.Head}, BaseHead: s.Base.Head}
	if resume := s.card.Resume; resume != nil && resume.Work == workOf(queued) {
		queued.Checkpoints = resume.Checkpoints
	}
	s.decision.Queue = &queued
	s.record(Event{Type: EventQueued, Detail: string(order.Kind)})
	return s.showJob(queued)
}

// sameOrder leaves out what is added only as a job is queued: the checks' logs, the allowance and the wording.
// It leaves out the thread too, because a comment stops no work.
func sameOrder(a, b job.Order) bool {
	a.Thread = b.Thread
	a.Feedback.Checks, b.Feedback.Checks = nil, nil
	a.Solve.Allowance = b.Solve.Allowance
	return reflect.DeepEqual(withoutWording(a), withoutWording(b))
}

// stopJob ends the open job, if there is one.
func (s *situation) stopJob(why string) {
	if s.Job == nil {
		return
	}
	if s.Job.Attempts > 0 && s.Job.Order.Kind.NeedsCoder() {
		s.card.Spent.Runs++
	}
	s.record(Event{Type: EventStopped, Detail: why})
	s.retireJob()
}

func (s *situation) retireJob() {
	s.card.charge(s.Job.Unreported)
	if s.Job.Attempts > 0 {
		s.card.Charged = Charge{Job: s.Job.ID, Usage: s.Job.Unreported}
	}
	if len(s.Job.Checkpoints) > 0 {
		s.card.Resume = &Resume{Work: workOf(*s.Job), Checkpoints: s.Job.Checkpoints}
		s.leaveScratch(job.CheckpointRef(s.card.Number))
	}
	s.decision.Retire, s.decision.RetireFrom, s.Job = s.Job.ID, s.Job.State, nil
}

func (s *situation) leaveScratch(ref string) {
	if !slices.Contains(s.card.Scratch, ref) {
		s.card.Scratch = append(s.card.Scratch, ref)
	}
}
