package job

import (
	"strings"
	"time"
)

// Size limits of a transcript, in bytes of text. The service drops what is over.
const (
	// MaxEntry is the size of one entry of a transcript. The rest is cut.
	//
	//drover:limit transcripts bytes
	MaxEntry = 16 << 10
	// MaxTranscript is the size of one attempt's transcript. Near it, only the runner's own steps are still recorded.
	//
	//drover:limit transcripts bytes
	MaxTranscript = 1 << 20
	// MaxEntries is the most entries of one attempt's transcript.
	//
	//drover:limit transcripts
	MaxEntries = 5000
)

// Transcript is the next part of what an attempt has done, with secrets removed.
type Transcript struct {
	// From is the number of the first entry, counted from 0, so that a part sent
	// twice is stored once.
	From    int     `json:"from"`
	Entries []Entry `json:"entries"`
}

// Entry is one thing that the coder or the runner said or did.
type Entry struct {
	At     time.Time `json:"at" doc:"When it was recorded."`
	Kind   EntryKind `json:"kind" doc:"step, prompt, message, thought, plan, tool, diff or output."`
	Text   string    `json:"text" doc:"Its text."`
	Begins Step      `json:"begins,omitempty" doc:"On the first entry of a step, that step: preflight, setup, coder, gate or proof."`
}

// Step is a part of a job that takes long enough for its card to name it.
type Step string

// The steps of a job.
const (
	PreflightStep Step = "preflight"
	SetupStep     Step = "setup"
	CoderStep     Step = "coder"
	GateStep      Step = "gate"
	ProofStep     Step = "proof"
)

// Continues reports whether the entry is the next piece of the previous one's text.
// Output comes in whole lines, so a piece of it that ends otherwise is the last.
func (e Entry) Continues(previous Entry) bool {
	if e.Kind != previous.Kind {
		return false
	}
	return e.Kind == MessageEntry || e.Kind == ThoughtEntry || e.Kind == OutputEntry && strings.HasSuffix(previous.Text, "\n")
}

// EntryKind says how to show an entry.
type EntryKind string

// The kinds of entry.
const (
	// StepEntry is the runner starting or ending a step, such as the gate.
	StepEntry    EntryKind = "step"
	PromptEntry  EntryKind = "prompt"
	MessageEntry EntryKind = "message"
	ThoughtEntry EntryKind = "thought"
	// PlanEntry has a line for each step, as "[status] text".
	PlanEntry EntryKind = "plan"
	ToolEntry EntryKind = "tool"
	// DiffEntry is a line with a path, and then the hunks of a unified diff.
	DiffEntry   EntryKind = "diff"
	OutputEntry EntryKind = "output"
)
