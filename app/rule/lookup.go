package rule

import (
	"reflect"
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
)

// MissingFacts are those that cost a further call, and that a rule has turned
// out to need. So the rules alone say what a pass reads.
type MissingFacts struct {
	// Writers are the people whose access is to be looked up.
	Writers []forge.Login
	// Paths are to be looked up on the base's head.
	Paths []string
	// Details are the failed checks whose annotations and logs are wanted.
	Details []forge.Check
	// Work is a commit whose changes and workflows are wanted.
	Work job.SHA

	BranchRules, BaseChecks, Precedent, ChangedFiles, Runners, OwnIssues bool
}

// Any reports whether a fact is missing.
func (m MissingFacts) Any() bool { return !reflect.DeepEqual(m, MissingFacts{}) }

// Answers has a field for each of MissingFacts, which is nil until it has been read.
type Answers struct {
	Writers      map[forge.Login]bool
	Paths        map[string]bool
	Details      map[forge.CheckID]job.FailedCheck
	BranchRules  *forge.BranchRules
	BaseChecks   *forge.Checks
	Precedent    *forge.Precedent
	ChangedFiles *forge.ChangedFiles
	Work         map[job.SHA]forge.Work
	// Runners are those online whose token reaches the repository.
	Runners *[]job.Runner
	// OwnIssues are those that the App has opened since the card's own was opened.
	OwnIssues *[]forge.OwnIssue
}

// Lookup gives rules the answers. Where there is none yet it notes the fact as missing
// and gives a zero value, which does not matter: such a decision is thrown away.
type Lookup struct {
	Answers Answers
	Trust   policy.Trust
	// Protection is the base's classic branch protection, which costs no further call.
	Protection forge.BranchRules
	Missing    MissingFacts
}

// Trusts reports whether someone may steer: a person with write access, or a bot
// that the policy names.
func (l *Lookup) Trusts(login forge.Login) bool {
	switch {
	case login == "":
		return false
	case login.IsBot():
		return l.Trust.Bot(string(login))
	}
	return answerFor(login, l.Answers.Writers, &l.Missing.Writers)
}

// TrustsText reports whether a text is all a trusted person's own.
func (l *Lookup) TrustsText(text forge.Writing) bool {
	return !text.Ours && l.Trusts(text.By) && (text.EditedBy == nil || l.Trusts(*text.EditedBy))
}

// ExistsOnBase reports whether the base's head has a file or a folder.
func (l *Lookup) ExistsOnBase(path string) bool {
	return answerFor(path, l.Answers.Paths, &l.Missing.Paths)
}

// BranchRules are the base's rulesets together with its classic protection.
func (l *Lookup) BranchRules() forge.BranchRules {
	return Known(l.Answers.BranchRules, &l.Missing.BranchRules).And(l.Protection)
}

// BaseChecks are the checks on the base's head.
func (l *Lookup) BaseChecks() forge.Checks {
	return Known(l.Answers.BaseChecks, &l.Missing.BaseChecks)
}

// Precedent shows which checks a pull request into the base is likely to get.
func (l *Lookup) Precedent() forge.Precedent {
	return Known(l.Answers.Precedent, &l.Missing.Precedent)
}

// ChangedFiles are the paths that the pull request touches.
func (l *Lookup) ChangedFiles() forge.ChangedFiles {
	return Known(l.Answers.ChangedFiles, &l.Missing.ChangedFiles)
}

// Runners are those online whose token reaches the repository.
func (l *Lookup) Runners() []job.Runner { return Known(l.Answers.Runners, &l.Missing.Runners) }

// OwnIssues are those that the App has opened since the card's own was opened.
func (l *Lookup) OwnIssues() []forge.OwnIssue {
	return Known(l.Answers.OwnIssues, &l.Missing.OwnIssues)
}

// Details are a failed check's annotations and log.
func (l *Lookup) Details(check forge.Check) job.FailedCheck {
	details, answered := l.Answers.Details[check.ID]
	if !answered {
		l.Missing.Details = append(l.Missing.Details, check)
	}
	return details
}

// Work says what a commit changes, and which workflows it could start.
func (l *Lookup) Work(commit job.SHA) forge.Work {
	work, answered := l.Answers.Work[commit]
	if !answered {
		l.Missing.Work = commit
	}
	return work
}

// Known gives an answer. Without one, it marks the fact as missing.
func Known[T any](answer *T, missing *bool) (value T) {
	if answer == nil {
		*missing = true
		return value
	}
	return *answer
}

func answerFor[Key comparable](key Key, answers map[Key]bool, missing *[]Key) bool {
	answer, answered := answers[key]
	if !answered && !slices.Contains(*missing, key) {
		*missing = append(*missing, key)
	}
	return answer
}
