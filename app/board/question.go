package board

import (
	"reflect"
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// Questions are the facts that cost a further call, and that a decision has
// turned out to need. So the rules alone say what a pass reads.
type Questions struct {
	Writers []forge.Login
	// Paths are to be looked up on the base's head.
	Paths []string
	// Blockers asks for GitHub's own dependencies of the issue, and for these.
	Blockers *[]forge.IssueRef
	// Details are the failed checks whose annotations and logs are wanted.
	Details []forge.Check

	BranchRules, BaseChecks, Precedent, ChangedFiles, Runners, Children, OwnIssues bool
}

// Any reports whether there is a question.
func (q Questions) Any() bool { return !reflect.DeepEqual(q, Questions{}) }

// Answers has a field for each of Questions, which is nil until it is answered.
type Answers struct {
	Writers      map[forge.Login]bool
	Paths        map[string]bool
	Blockers     *[]Blocker
	Details      map[forge.CheckID]job.FailedCheck
	BranchRules  *forge.BranchRules
	BaseChecks   *forge.Checks
	Precedent    *forge.Precedent
	ChangedFiles *forge.ChangedFiles
	// Runners are those online whose token reaches the repository.
	Runners *[]job.Runner
	// Children are the issue's sub-issues.
	Children *[]Child
	// OwnIssues are those that the App has opened since the card's own was opened.
	OwnIssues *[]forge.OwnIssue
}

// Each of these gives an answer, or asks for it and gives a stand-in that does
// not matter: a decision that has asked is thrown away.

func (s *situation) canWrite(login forge.Login) bool {
	return lookUp(s.Writers, login, &s.decision.Questions.Writers)
}

func (s *situation) existsOnBase(path string) bool {
	return lookUp(s.Paths, path, &s.decision.Questions.Paths)
}

func (s *situation) branchRules() forge.BranchRules {
	return known(s.BranchRules, &s.decision.Questions.BranchRules).And(s.Protection)
}

func (s *situation) baseChecks() forge.Checks {
	return known(s.BaseChecks, &s.decision.Questions.BaseChecks)
}

func (s *situation) changedFiles() forge.ChangedFiles {
	return known(s.ChangedFiles, &s.decision.Questions.ChangedFiles)
}

func (s *situation) runners() []job.Runner { return known(s.Runners, &s.decision.Questions.Runners) }

func (s *situation) detailsOf(check forge.Check) job.FailedCheck {
	details, answered := s.Details[check.ID]
	if !answered {
		s.decision.Questions.Details = append(s.decision.Questions.Details, check)
	}
	return details
}

func lookUp[Key comparable](answers map[Key]bool, key Key, asked *[]Key) bool {
	answer, answered := answers[key]
	if !answered && !slices.Contains(*asked, key) {
		*asked = append(*asked, key)
	}
	return answer
}

func known[T any](answer *T, asked *bool) (value T) {
	if answer == nil {
		*asked = true
		return value
	}
	return *answer
}
