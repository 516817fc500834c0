package job

// Feedback is what a job is to answer. It comes first in the prompt.
type Feedback struct {
	// Previous is how the last try at the same job failed, on a lower tier.
	Previous string `json:"previous,omitempty"`
	// Checks have failed on the branch's head.
	Checks []FailedCheck `json:"checks,omitempty"`
	// Comments are all by trusted people, and none has been in a round before.
	Comments []Comment `json:"comments,omitempty"`
	// Rejected is the deliverable or the outline that Comments have turned down.
	Rejected string `json:"rejected,omitempty"`
	// Findings are for a Fix to mend, or those of the last round for a Review to look at again.
	Findings []Finding `json:"findings,omitempty"`
}

// FailedCheck is one red check, with what it has to say.
type FailedCheck struct {
	Name        string    `json:"name"`
	Summary     string    `json:"summary,omitempty"`
	Annotations []Finding `json:"annotations,omitempty"`
	// Log is the end of its log.
	Log string `json:"log,omitempty"`
}

// CheckNames lists the names of the failed checks.
func (f Feedback) CheckNames() (names []string) {
	for _, check := range f.Checks {
		names = append(names, check.Name)
	}
	return names
}

// Finding is a remark on the code by a reviewing coder or a check.
type Finding struct {
	Severity Severity `json:"severity,omitempty" doc:"blocker, major or minor."`
	Path     string   `json:"path,omitempty" doc:"The file that it is about."`
	Line     int      `json:"line,omitempty" doc:"The line in that file."`
	Message  string   `json:"message" doc:"What is wrong."`
	OnDiff   bool     `json:"on_diff,omitempty" doc:"The diff of a one-off review shows the line. GitHub takes a comment on no other."`
}

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Blocking Severity = "blocker"
	Major    Severity = "major"
	Minor    Severity = "minor"
)

// Serious reports whether the finding sends the work back.
func (f Finding) Serious() bool { return f.Severity == Blocking || f.Severity == Major }
