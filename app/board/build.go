package board

import (
	"fmt"
	"reflect"

	"github.com/drover/drover/app/job"
)

const (
	// maxRuns ends any loop that the other budgets miss.
	maxRuns = 12
	// maxAttempts stops a job that takes its runner down from taking them all.
	maxAttempts = 5
)

// built reports whether the card's work is on GitHub.
func (s *situation) built() bool {
	return s.card.Build != nil
}

// followJob says how the open job is getting on, and replaces it when what it
// was ordered to do is out of date.
func followJob(s *situation) bool {
	switch open := s.Job; {
	case open == nil:
		return false
	case !sameBrief(open.Order.Brief, s.brief()):
		s.stopJob("the issue was edited")
		return false
	case open.State == Queued && !reflect.DeepEqual(open.Order, s.buildOrder()):
		s.stopJob("the policy changed")
		return false
	case open.State == Lapsed && open.Attempts >= maxAttempts:
		s.stopJob("too many runners fell silent")
		s.stick(Block{Class: BlockInfrastructure, Reason: fmt.Sprintf("%d runs of this job ended with their runner falling silent.", open.Attempts)})
		return awaitPerson(s)
	case open.State == Running:
		return s.wait(InProgress, "Waiting for the coder on runner `%s` to finish.", open.Runner)
	default:
		return s.awaitRunner(*open)
	}
}

func (s *situation) awaitRunner(waiting Job) bool {
	lane := Ready
	if waiting.State == Lapsed {
		lane = InProgress
	}
	if waiting.Refusal != "" {
		return s.wait(lane, "%s", waiting.Refusal)
	}
	return s.wait(lane, "Waiting for a runner to take the job.")
}

// startBuild queues the build of a card that has none.
func startBuild(s *situation) bool {
	if s.built() {
		return false
	}
	if s.card.Spent.Runs >= maxRuns {
		s.stick(Block{Class: BlockBudget, Reason: fmt.Sprintf("The card has had its %d runs.", maxRuns)})
		return awaitPerson(s)
	}
	queued := Job{Card: s.card.Key, State: Queued, Order: s.buildOrder(), Heads: []job.SHA{s.Branch.Head}, BaseHead: s.Base.Head}
	s.decision.Queue = &queued
	s.record(Event{Type: EventQueued, Detail: string(queued.Order.Kind)})
	return s.awaitRunner(queued)
}

func (s *situation) buildOrder() job.Order {
	return job.Order{
		Kind:     job.Build,
		Brief:    s.brief(),
		Base:     s.Base.Name,
		Branch:   s.card.Branch(),
		Commands: job.Commands{Setup: s.policy.Setup, Format: s.policy.Format, Gate: s.policy.Gate},
	}
}

// stopJob ends the open job, if there is one.
func (s *situation) stopJob(why string) {
	if s.Job != nil {
		s.record(Event{Type: EventStopped, Detail: why})
		s.retireJob()
	}
}

// retireJob counts a run for every job that reached a runner, however it ended.
func (s *situation) retireJob() {
	if s.Job.Attempts > 0 {
		s.card.Spent.Runs++
	}
	s.decision.Retire, s.Job = s.Job.ID, nil
}
