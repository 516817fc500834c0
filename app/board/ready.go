package board

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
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
	lane := s.restingLane()
	if s.keepJob = s.Job != nil && s.Job.State == Running; s.keepJob {
		lane = s.workingLane()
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
	if s.card.Build != nil {
		return false
	}
	s.card.Status.Advice = s.text.Advice()
	var problems []string
	for _, problem := range s.text.Problems(s.policy.Ready.Require) {
		problems = append(problems, problem.String())
	}
	problems = slices.Concat(problems, s.breadthProblems(), s.pathProblems())
	if len(problems) == 0 {
		return false
	}
	return s.block(Backlog, listing(BlockSpec, "The issue is not ready to build", problems),
		"Waiting for someone with write access to edit the issue. Work then starts by itself.")
}

// uncounted matches the files that change along with others and take no thought.
var uncounted = regexp.MustCompile(`(?i)(^|/)(go\.sum|package-lock\.json|pnpm-lock\.yaml|[^/]+\.lockb?|changelog[^/]*|\.changeset/.*|dist/.*|generated/.*|[^/]+[._](gen|generated|pb)\.[^/]+)$`)

// breadthProblems refuses an issue so wide that a coder would time out on it.
func (s *situation) breadthProblems() []string {
	limit, next := s.policy.Ready.MaxFiles, large
	switch s.size() {
	case architectural:
		return nil
	case large:
		limit, next = s.policy.Ready.MaxFilesLarge, architectural
	case small, medium:
	}
	counted := len(slices.DeleteFunc(slices.Clone(s.text.Files), func(file spec.File) bool { return uncounted.MatchString(file.Path) }))
	if limit == 0 || counted <= limit {
		return nil
	}
	return []string{fmt.Sprintf("The issue lists %d files, and the limit for its size is %d. Split it, or label it `%s%s`.", counted, limit, s.policy.Labels.SizePrefix, next)}
}

// maxCheckedPaths bounds the query for an issue whose size has no limit.
const maxCheckedPaths = 100

// pathProblems catches guessed paths, which waste a run. They are looked up once
// per job, and not while a blocker that may add them is unmerged.
func (s *situation) pathProblems() (problems []string) {
	if s.Job != nil && sameBrief(s.Job.Order.Brief, s.brief()) || !s.blockersDone() {
		return nil
	}
	for _, file := range s.text.Files[:min(len(s.text.Files), maxCheckedPaths)] {
		if fixed := fixedPart(file.Path); !file.New && fixed != "" && !s.existsOnBase(fixed) {
			problems = append(problems, fmt.Sprintf("`%s` does not exist on `%s`. Correct the path, or put `(new)` after it.", file.Path, s.Base.Name))
		}
	}
	return problems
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
