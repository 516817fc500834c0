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
		s.lookAgain(s.now.Add(outsideWatch))
	default:
		return false
	}
	lane := s.restingLane()
	if s.keepJob = s.Job != nil && s.Job.State == Running; s.keepJob {
		lane = s.workingLane()
	}
	return s.block(lane, block, "Waiting for a maintainer to correct `%s` on the default branch. Work then resumes by itself.", policy.Path)
}

// requireReadable holds work that is built, if its issue has become too costly to
// read. The criteria may have changed, and the dependencies in it are unknown.
func requireReadable(s *situation) bool {
	refusals := s.text.Problems(nil)
	if len(refusals) == 0 {
		return false
	}
	return s.block(s.restingLane(), Block{Class: BlockSpec, Reason: refusals[0].String()},
		"Waiting for someone with write access to edit the issue. Work then resumes by itself.")
}

// requireReady is the Ready gate. It guards the start of work.
func requireReady(s *situation) bool {
	if !s.card.Kind.HasReadyGate() {
		return false
	}
	if s.card.Build != nil {
		return requireReadable(s)
	}
	var problems []string
	for _, problem := range s.text.Problems(s.required()) {
		problems = append(problems, problem.String())
	}
	next := "Waiting for someone with write access to edit the issue. Work then starts by itself."
	if problems != nil {
		next = "Waiting for someone with write access to edit the issue, or to comment `/drover refine` for a draft. Work then starts by itself."
	}
	if s.card.Kind == Feature {
		s.lookForFiles()
	}
	if slices.Contains(s.required(), spec.PartFiles) {
		problems = append(problems, s.fileProblems()...)
		if s.card.Absent != nil {
			s.lookAgain(s.now.Add(outsideWatch)) // A push may add them.
		}
	}
	return len(problems) > 0 && s.block(Backlog, listing(BlockSpec, "The issue is not ready to build", problems), "%s", next)
}

// required lists the parts that the policy wants of this kind of card.
func (s *situation) required() []spec.Part { return s.card.Kind.Required(s.policy) }

// textAdvice is what would improve the approved text. It is given until the work is delivered.
func (s *situation) textAdvice() []string {
	delivered := s.card.Build != nil || s.card.Deliverable != nil
	if s.Issue == nil || delivered || !s.card.Kind.HasReadyGate() {
		return nil
	}
	advice := s.text.Advice(s.required())
	if s.card.Kind == Feature && !slices.Contains(s.required(), spec.PartFiles) {
		problems := s.fileProblems()
		advice = append(advice, problems[:min(len(problems), maxFileAdvice)]...)
	}
	return advice
}

const maxFileAdvice = 4

// fileProblems hold a card where files are required, and are advice elsewhere.
func (s *situation) fileProblems() []string {
	problems := s.breadthProblems()
	for _, file := range s.text.Files {
		if !file.New && slices.Contains(s.card.Absent, file.Path) {
			problems = append(problems, fmt.Sprintf("`%s` does not exist on `%s`. Correct the path, or put `(new)` after it.", file.Path, s.Base.Name))
		}
	}
	return problems
}

// uncounted matches the files that change along with others and take no thought.
var uncounted = regexp.MustCompile(`(?i)(^|/)(go\.sum|package-lock\.json|pnpm-lock\.yaml|[^/]+\.lockb?|changelog[^/]*|\.changeset/.*|dist/.*|generated/.*|[^/]+[._](gen|generated|pb)\.[^/]+)$`)

// maxFiles is the most that the issue may list, or zero, and the size that allows more.
func (s *situation) maxFiles() (limit int, next size) {
	switch s.size() {
	case architectural:
		return 0, architectural
	case large:
		return s.policy.Ready.MaxFilesLarge, architectural
	default:
		return s.policy.Ready.MaxFiles, large
	}
}

// breadthProblems tells of an issue so wide that a coder may time out on it.
func (s *situation) breadthProblems() []string {
	limit, next := s.maxFiles()
	counted := len(slices.DeleteFunc(slices.Clone(s.text.Files), func(file spec.File) bool { return uncounted.MatchString(file.Path) }))
	if limit == 0 || counted <= limit {
		return nil
	}
	return []string{fmt.Sprintf("The issue lists %d files, and the limit for its size is %d. Split it, or label it `%s%s`.", counted, limit, s.policy.Labels.SizePrefix, next)}
}

// maxCheckedPaths bounds the query for an issue whose size has no limit.
const maxCheckedPaths = 100

// lookForFiles catches guessed paths, which can waste a run. They are looked up
// once per job, and not while a blocker that may add them is unmerged.
func (s *situation) lookForFiles() {
	if s.Job != nil && sameBrief(s.Job.Order.Brief, s.brief()) {
		return
	}
	s.card.Absent = nil
	if !s.blockersDone() {
		return
	}
	for _, file := range s.text.Files[:min(len(s.text.Files), maxCheckedPaths)] {
		if fixed := fixedPart(file.Path); !file.New && fixed != "" && !s.existsOnBase(fixed) {
			s.card.Absent = append(s.card.Absent, file.Path)
		}
	}
}

// listing is a block with several causes, all of which are told at once.
func listing(class BlockClass, what string, problems []string) Block {
	return Block{Class: class, Reason: what + ":", Details: problems}
}

// brief is the approved text as a coder gets it.
func (s *situation) brief() job.Brief { return briefOf(s.card.Number, s.card.Approval.Title, s.text) }

func briefOf(number int, title string, text spec.Issue) job.Brief {
	brief := job.Brief{Issue: number, Title: spec.VisibleLine(title), Spec: text.Spec}
	for i, criterion := range text.Criteria {
		brief.Requirements = append(brief.Requirements, job.Requirement{ID: "r" + strconv.Itoa(i+1), Text: criterion})
	}
	for _, file := range text.Files {
		brief.Files = append(brief.Files, file.Path)
	}
	return brief
}

func sameBrief(a, b job.Brief) bool { return reflect.DeepEqual(a, b) }
