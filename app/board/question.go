package board

import (
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/rule"
)

// Questions are the facts that cost a further call, and that a decision has
// turned out to need.
type Questions struct {
	rule.Questions
	// Blockers asks for GitHub's own dependencies of the issue, and for these.
	Blockers *[]forge.IssueRef
	Children bool
}

// Any reports whether there is a question.
func (q Questions) Any() bool { return q.Blockers != nil || q.Children || q.Questions.Any() }

// Answers has a field for each of Questions, which is nil until it is answered.
type Answers struct {
	rule.Answers
	Blockers *[]Blocker
	// Children are the issue's sub-issues.
	Children *[]Child
}

// lookup adds the questions about other cards to a rule.Lookup.
type lookup struct {
	rule.Lookup
	askedBlockers *[]forge.IssueRef
	askedChildren bool
}

func newLookup(facts Facts, rules policy.Policy) *lookup {
	return &lookup{Lookup: rule.Lookup{Answers: facts.Answers.Answers, Trust: rules.Trust, Protection: facts.Protection}}
}

func (l *lookup) questions() Questions {
	return Questions{Questions: l.Asked, Blockers: l.askedBlockers, Children: l.askedChildren}
}

func (l *lookup) hasAsked() bool { return l.questions().Any() }
