package job

import (
	"fmt"
	"strings"
)

// Solve is how far a Build may search for work that passes the tests. The zero
// value is a single attempt.
type Solve struct {
	Mode SolveMode `json:"mode,omitempty"`
	// Candidates is how many are built side by side.
	Candidates int `json:"candidates,omitempty"`
	// Generations bounds the candidates of all rungs together.
	Generations int `json:"generations,omitempty"`
	// Allowance is the time and cost that the card has left. A search that has used
	// either begins nothing more. Zero is no limit.
	Allowance Usage `json:"allowance,omitzero"`
	// GoalCheck has a second coder hold the whole diff against the requirements.
	GoalCheck bool `json:"goal_check,omitempty"`
	// Only is the one rung that a Trial runs.
	Only Rung `json:"only,omitempty"`
}

// SolveMode says how a search begins. It is empty for none.
type SolveMode string

// The modes of a search.
const (
	// Ladder builds more only after a failure.
	Ladder SolveMode = "ladder"
	// Max always builds several candidates.
	Max SolveMode = "max"
)

// Rung is one way to come by candidates.
type Rung string

// The rungs. MaxRung stands in for the first two in Max mode.
const (
	AttemptRung Rung = "attempt"
	BestOfKRung Rung = "best-of-k"
	TreeRung    Rung = "tree-search"
	FusionRung  Rung = "fusion"
	MaxRung     Rung = "max"
	// GoalRung mends a winner after the goal check, and cannot be run alone.
	GoalRung Rung = "goal-check"
)

// Rungs lists those that a Trial can run.
func Rungs() []Rung { return []Rung{AttemptRung, BestOfKRung, TreeRung, FusionRung, MaxRung} }

// MaxGenerations is the largest budget of a search.
const MaxGenerations = 30

// Search is how the work of a Build or a Trial was found.
type Search struct {
	Outcome     Outcome     `json:"outcome" doc:"solved, exhausted, stuck, unproven or single."`
	Chosen      int         `json:"chosen" doc:"The number of the candidate that became the work."`
	Rung        Rung        `json:"rung" doc:"The rung that found that candidate."`
	Generations int         `json:"generations" doc:"How many candidates were built."`
	Reason      string      `json:"reason,omitempty" doc:"Why it was a single attempt, why it ended early, or why a judge chose as it did."`
	Candidates  []Candidate `json:"candidates,omitempty" doc:"A row for each candidate."`
}

// Add lists a candidate. One that never reached a coder is no generation.
func (s *Search) Add(c Candidate) {
	if s.Candidates = append(s.Candidates, c); c.Coder != "" {
		s.Generations++
	}
}

// Outcome is why a search ended.
type Outcome string

// The outcomes of a search.
const (
	// Solved is a candidate that passes the tests.
	Solved Outcome = "solved"
	// Single is one attempt, where no search was possible or wanted.
	Single Outcome = "single"
	// Unproven is a candidate on which no test gave a verdict.
	Unproven Outcome = "unproven"
	// Spent is a search that has used its generations, its rungs or its allowance.
	Spent Outcome = "exhausted"
	// Stuck is a search whose best candidates all fail in the same way.
	Stuck Outcome = "stuck"
)

// Failed reports whether the search ended with the tests red.
func (o Outcome) Failed() bool { return o == Spent || o == Stuck }

// Candidate is one generation of a search.
type Candidate struct {
	Number  int     `json:"number" doc:"Counts the candidates, from 1."`
	Rung    Rung    `json:"rung" doc:"The rung that built it."`
	Parent  int     `json:"parent,omitempty" doc:"The candidate whose files it started from. It is absent for the base."`
	Coder   string  `json:"coder,omitempty" doc:"The coder that built it."`
	Tests   Verdict `json:"tests,omitempty" doc:"The verdict of its tests. It is absent if they were not run."`
	Problem string  `json:"problem,omitempty" doc:"Why they were not run."`
}

// String tells of the search in plain text, in the same words wherever it is shown.
// Reviewers read it, so it speaks of tries.
func (s Search) String() string {
	var text string
	switch chosen := tryOf(s.Chosen, max(s.Generations, s.Chosen)); s.Outcome {
	case Single:
		return "This was a single attempt: " + s.Reason + "."
	case Solved:
		text = strings.ToUpper(chosen[:1]) + chosen[1:] + " passed the tests."
	case Unproven:
		text = "No test gave a verdict. This is " + chosen + "."
	case Stuck:
		text = "The tests kept failing in the same way, so the fault may be in the issue or a test. The best is " + chosen + "."
	default:
		text = "No try passed the tests. The best is " + chosen + "."
	}
	return strings.TrimSpace(text + " " + s.Reason)
}

// tryOf gives "the third of four tries".
func tryOf(number, total int) string {
	ordinals := strings.Fields("first second third fourth fifth sixth seventh eighth ninth")
	counts := strings.Fields("one two three four five six seven eight nine")
	switch {
	case total <= 1:
		return "the first try"
	case number < 1 || total > len(counts):
		return fmt.Sprintf("try %d of %d", number, total)
	}
	return fmt.Sprintf("the %s of %s tries", ordinals[number-1], counts[total-1])
}
