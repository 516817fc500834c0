// Package job is the contract between the service and its runners: what a job
// asks for, what comes back, and the messages that carry both. Its JSON is the
// runner protocol, so fields are added and never renamed or removed.
package job

// ID names a job.
type ID int64

// Kind says what a job asks of a runner.
type Kind string

// Build turns a card's brief into a commit on the card's branch.
const Build Kind = "build"

// Attempt names one claim of a job. It is the fence: only a job's newest
// attempt can renew, report or push.
type Attempt struct {
	Job    ID  `json:"job"`
	Number int `json:"number"`
}

// SHA is a full git object name. The empty SHA stands for "no such ref".
type SHA string

// Short abbreviates s for people.
func (s SHA) Short() string { return string(s[:min(len(s), 7)]) }

// Order is what a job asks for. It is fixed when the job is queued.
type Order struct {
	Kind  Kind  `json:"kind"`
	Brief Brief `json:"brief"`
	// Base is the branch that the work will be merged into.
	Base string `json:"base"`
	// Branch is the branch that the job may push.
	Branch   string   `json:"branch"`
	Commands Commands `json:"commands"`
}

// Brief is the approved text of a card, with nothing hidden in it.
type Brief struct {
	Issue        int           `json:"issue"`
	Title        string        `json:"title"`
	Spec         string        `json:"spec"`
	Requirements []Requirement `json:"requirements,omitempty"`
	Files        []string      `json:"files,omitempty"`
}

// Requirement is one acceptance criterion. IDs run from r1.
type Requirement struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// Commands are the repository's own steps around the coder's turn.
type Commands struct {
	Setup  Command `json:"setup"`
	Format Command `json:"format"`
	Gate   Command `json:"gate"`
}

// Command is a shell command line, Auto, or empty for none.
type Command string

// Auto asks the runner to work the command out from the files on the base.
const Auto Command = "auto"
