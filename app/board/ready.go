package board

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/spec"
)

// holdOnBadPolicy starts and publishes nothing under rules that Drover cannot
// read. A running job was ordered under a valid policy, so it may finish.
func holdOnBadPolicy(s situation) step {
	var held step
	switch {
	case len(s.PolicyProblems) > 0:
		held = blocked(s.restingLane(), listing(rule.BlockPolicy, "The policy is invalid", s.PolicyProblems), "%s", s.Repo.AwaitPolicy())
	case s.Base.Head == "" && s.card.ChosenBase == "":
		block := rule.Block{Class: rule.BlockPolicy, Reason: fmt.Sprintf("The base branch `%s` does not exist.", s.Base.Name)}
		held = blocked(s.restingLane(), block, "%s", s.Repo.AwaitPolicy()).until(s.now.Add(outsideWatch))
	default:
		return pass
	}
	if s.Job != nil && s.Job.State == Running {
		held.KeepsJob = true
		held.Lane = s.workingLane()
	}
	return held
}

// requireReadable holds work that is built, if its issue has become too costly to
// read. The criteria may have changed, and the dependencies in it are unknown.
func (s approved) requireReadable() step {
	problems := s.text.Problems(nil)
	if len(problems) == 0 {
		return pass
	}
	return blocked(s.restingLane(), rule.Block{Class: rule.BlockSpec, Reason: problems[0].String()},
		"Waiting for someone with write access to edit the issue. Work then resumes by itself.")
}

// requireReady is the Ready gate. It guards the start of work.
func requireReady(s approved) step {
	if !s.card.Kind.HasReadyGate() {
		return pass
	}
	if s.card.Build != nil {
		return s.requireReadable()
	}
	var problems []string
	for _, problem := range s.text.Problems(s.required()) {
		problems = append(problems, problem.String())
	}
	action := "Waiting for someone with write access to edit the issue. Work then starts by itself."
	if problems != nil {
		action = "Waiting for someone with write access to edit the issue, or to comment `/drover refine` for a draft. Work then starts by itself."
	}
	if s.card.Kind == Feature {
		s.card.Absent = s.absentFiles()
	}
	needsFiles := slices.Contains(s.required(), spec.PartFiles)
	if needsFiles {
		problems = append(problems, s.fileProblems()...)
	}
	next := pass
	if len(problems) > 0 {
		next = blocked(Backlog, listing(rule.BlockSpec, "The issue is not ready to build", problems), "%s", action)
	}
	if needsFiles && s.card.Absent != nil {
		next = next.until(s.now.Add(outsideWatch)) // A push may add them.
	}
	return next.remembering(s.card)
}

// required lists the parts that the policy wants of this kind of card. Nobody knows which files will mend a red base.
func (s situation) required() []spec.Part {
	if s.card.Trigger.Base != "" {
		return nil
	}
	return s.card.Kind.Required(s.policy)
}

// textAdvice is what would improve the approved text. It is given until the work is delivered.
func (s situation) textAdvice() []string {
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
func (s situation) fileProblems() []string {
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
func (s situation) maxFiles() (limit int, next size) {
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
func (s situation) breadthProblems() []string {
	limit, next := s.maxFiles()
	counted := len(slices.DeleteFunc(slices.Clone(s.text.Files), func(file spec.File) bool { return uncounted.MatchString(file.Path) }))
	if limit == 0 || counted <= limit {
		return nil
	}
	return []string{fmt.Sprintf("The issue lists %d files, and the limit for its size is %d. Split it, or label it `%s%s`.", counted, limit, s.policy.Labels.SizePrefix, next)}
}

// maxCheckedPaths is how many of an issue's files are checked to exist. It bounds the query for an issue whose size has
// no limit.
//
//drover:limit issues
const maxCheckedPaths = 100

// absentFiles catches guessed paths, which can waste a run. They are looked up
// once per job, and not while a blocker that may add them is unmerged.
func (s approved) absentFiles() (absent []string) {
	if s.Job != nil && sameBrief(s.Job.Order.Brief, s.brief()) {
		return s.card.Absent
	}
	if !s.blockersDone() {
		return nil
	}
	for _, file := range s.text.Files[:min(len(s.text.Files), maxCheckedPaths)] {
		if fixed := fixedPart(file.Path); !file.New && fixed != "" && !s.lookup.ExistsOnBase(fixed) {
			absent = append(absent, file.Path)
		}
	}
	return absent
}

// AwaitPolicy is the next action of work that a mistake in the policy holds. That may be in the account's defaults.
func (r Repo) AwaitPolicy() string {
	home := r.Name
	if mistakes := r.PolicyMistakes(); len(mistakes) > 0 {
		home = mistakes[0].Home
	}
	return fmt.Sprintf("Waiting for a maintainer to correct `%s` on the default branch of `%s`. Work then resumes by itself.", policy.Path, home)
}
