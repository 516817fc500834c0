package board

import (
	"fmt"
	"reflect"
	"strconv"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/spec"
)

// holdOnBadPolicy starts and publishes nothing under rules that Drover cannot
// read. A running job was ordered under a valid policy, so it may finish.
func holdOnBadPolicy(s *situation) bool {
	var block Block
	switch {
	case len(s.PolicyProblems) > 0:
		block = listing(BlockPolicy, "The policy is invalid", s.PolicyProblems)
	case s.Base.Head == "":
		block = Block{Class: BlockPolicy, Reason: fmt.Sprintf("The base branch `%s` does not exist.", s.Base.Name)}
	default:
		return false
	}
	lane := InProgress
	if s.Job == nil || s.Job.State != Running {
		s.stopJob("the policy is invalid")
		lane = s.restingLane()
	}
	return s.block(lane, block, "Waiting for a maintainer to correct `%s` on the default branch. Work then resumes by itself.", policy.Path)
}

// requireFeature keeps a coder from opening a pull request for a card that did
// not ask for one.
func requireFeature(s *situation) bool {
	if s.card.Kind == Feature {
		return false
	}
	s.stopJob("the card is not a feature")
	label := s.policy.Labels.Task
	if s.card.Kind == Plan {
		label = s.policy.Labels.Plan
	}
	return s.wait(Backlog, "Waiting for a person: Drover builds only features. Remove the `%s` label to have a pull request built.", label)
}

// requireReady is the Ready gate. It guards the build alone: an edit cannot
// take a delivered card out of review.
func requireReady(s *situation) bool {
	if s.built() {
		return false
	}
	s.card.Status.Advice = s.text.Advice()
	var problems []string
	for _, problem := range s.text.Problems(s.policy.Ready.Require) {
		problems = append(problems, problem.String())
	}
	if len(problems) == 0 {
		return false
	}
	s.stopJob("the issue is no longer ready")
	return s.block(Backlog, listing(BlockSpec, "The issue is not ready to build", problems),
		"Waiting for someone with write access to edit the issue. Work then starts by itself.")
}

// listing is a block with several causes, all of which are told at once.
func listing(class BlockClass, what string, problems []string) Block {
	return Block{Class: class, Reason: what + ":", Details: problems}
}

// brief is the approved text as a coder gets it.
func (s *situation) brief() job.Brief {
	brief := job.Brief{Issue: s.card.Number, Title: spec.VisibleLine(s.card.Approval.Title), Spec: s.text.Spec}
	for i, criterion := range s.text.Criteria {
		brief.Requirements = append(brief.Requirements, job.Requirement{ID: "r" + strconv.Itoa(i+1), Text: criterion})
	}
	for _, file := range s.text.Files {
		brief.Files = append(brief.Files, file.Path)
	}
	return brief
}

func sameBrief(a, b job.Brief) bool { return reflect.DeepEqual(a, b) }
