package transcript

import (
	"strings"
	"sync"

	"github.com/drover/drover/app/job"
)

// Voice is one of several coders that write to a transcript at once. It holds a
// message back until it is whole: mixed with the others' pieces it could not be
// read, and a secret in it would not be recognised.
type Voice struct {
	recorder *Recorder
	label    string

	mu   sync.Mutex
	kind job.EntryKind
	held strings.Builder
}

// Voice returns one whose entries carry a label.
func (r *Recorder) Voice(label string) *Voice { return &Voice{recorder: r, label: "[" + label + "]"} }

// Add records an entry. A message or a thought ends with an entry of another kind.
func (v *Voice) Add(kind job.EntryKind, text string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if kind != v.kind && v.held.Len() > 0 {
		v.recorder.Add(v.kind, v.label+"\n"+v.held.String()+"\n\n")
		v.held.Reset()
	}
	switch v.kind = kind; {
	case text == "":
	case kind == job.PlanEntry: // Each of its lines must start with the step's state.
		v.recorder.Add(kind, text+" "+v.label)
	case kind != job.MessageEntry && kind != job.ThoughtEntry:
		v.recorder.Add(kind, v.label+" "+text)
	case v.held.Len() < job.MaxTranscript:
		v.held.WriteString(text)
	}
}
