package job

// ChoreOptions is what an Onboard or a Teach is told besides the rest of its order.
type ChoreOptions struct {
	// HasPolicy is about the default branch, which NamedBase says the base may not be.
	HasPolicy bool `json:"has_policy,omitempty"`
	NamedBase bool `json:"named_base,omitempty"`
	// These are what the policy in force asks for.
	NeedsCI       bool `json:"needs_ci,omitempty"`
	NeedsCriteria bool `json:"needs_criteria,omitempty"`
	NeedsFiles    bool `json:"needs_files,omitempty"`

	// Lessons are those that the card has drafted before, which its branch may have.
	Lessons []Lesson `json:"lessons,omitempty"`
}

// Observation is what a chore found on one topic.
type Observation struct {
	Topic  string `json:"topic" doc:"What was checked."`
	State  Remedy `json:"state" doc:"ok, fixed by the pull request, decide for a person, or omitted for a drafted line that is left out."`
	Text   string `json:"text" doc:"What was found, as plain text with code spans."`
	Output string `json:"output,omitempty" doc:"The end of what a failing command printed."`
}

// Remedy is what an Observation calls for.
type Remedy string

// The remedies.
const (
	Sound Remedy = "ok"
	// Mended is put right by the chore's commit.
	Mended Remedy = "fixed"
	// Undecided is left to a person.
	Undecided Remedy = "decide"
	// Omitted is a drafted line that the commit leaves out.
	Omitted Remedy = "omitted"
)
