package board

import (
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/rule"
)

// MissingFacts are those that cost a further call, and that a decision has
// turned out to need.
type MissingFacts struct {
	rule.MissingFacts
	// Blockers asks for GitHub's own dependencies of the issue, and for these.
	Blockers *[]forge.IssueRef
	// Linked asks whether the card has links, which costs no call to GitHub.
	Linked   bool
	Children bool
	// Base asks for Facts.Base to be read again, by this choice.
	Base     *string
	Branches bool
	// Below is no fact of its own. If it is set, BaseChecks are to be those on this commit.
	Below job.SHA
	// Pushes and Protected are about the branch of an adopted pull request.
	Pushes, Protected bool
}

// Any reports whether a fact is missing.
func (m MissingFacts) Any() bool {
	return m.Blockers != nil || m.Linked || m.Children || m.Base != nil || m.Branches || m.Pushes || m.Protected || m.MissingFacts.Any()
}

// Answers has a field for each of MissingFacts, which is nil until it has been read.
type Answers struct {
	rule.Answers
	Blockers *[]Blocker
	Linked   *bool
	// Children are the issue's sub-issues.
	Children *[]Child
	Branches *[]string
	Pushes   *forge.Pushes
	// Protected is true of the default branch too.
	Protected *bool
}

// lookup adds the facts that only the board needs to a rule.Lookup.
type lookup struct {
	rule.Lookup
	missingBlockers  *[]forge.IssueRef
	missingLinked    bool
	missingBase      *string
	missingBranches  bool
	below            job.SHA
	missingChildren  bool
	missingPushes    bool
	missingProtected bool
}

func newLookup(facts Facts, rules policy.Policy) *lookup {
	return &lookup{Lookup: rule.Lookup{Answers: facts.Answers.Answers, Trust: rules.Trust, Protection: facts.Protection}}
}

func (l *lookup) missing() MissingFacts {
	return MissingFacts{
		Base: l.missingBase, Branches: l.missingBranches, Below: l.below, Linked: l.missingLinked,
		MissingFacts: l.Missing, Blockers: l.missingBlockers, Children: l.missingChildren, Pushes: l.missingPushes, Protected: l.missingProtected,
	}
}

func (l *lookup) isMissingFacts() bool { return l.missing().Any() }
