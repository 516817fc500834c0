// Package transcript records what an attempt does, and streams it to the service.
package transcript

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/secret"
)

const (
	interval = time.Second
	// maxPart keeps one call small, in entries.
	maxPart = 32
	// A talkative coder leaves this much for the runner's steps, which tell how the job ended.
	spareBytes, spareEntries = 32 << 10, 200
)

// Recorder keeps a transcript within the contract's limits, with secrets masked.
type Recorder struct {
	mu sync.Mutex
	// stream takes the text of the current entry, which has this kind.
	stream *secret.Writer
	kind   job.EntryKind
	// growing says that the last unsent entry can take more of that text.
	growing bool

	// step is for the next entry.
	step job.Step

	unsent      []job.Entry
	sent, bytes int
	full        bool

	// printed is what the attempt's commands have used of their share.
	printed atomic.Int64
}

// New returns an empty transcript.
func New(secrets *secret.Set) *Recorder {
	r := &Recorder{}
	r.stream = secrets.Writer(sink{r})
	return r
}

// Add records an entry. Messages and thoughts arrive in pieces, which are joined.
func (r *Recorder) Add(kind job.EntryKind, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if kind != r.kind {
		r.endEntry()
		r.kind = kind
	}
	_, _ = r.stream.Write([]byte(text))
	if kind != job.MessageEntry && kind != job.ThoughtEntry {
		r.endEntry()
	}
}

// Begin marks the next entry as the first of a step, which the card then shows.
func (r *Recorder) Begin(step job.Step) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.step = step
}

func (r *Recorder) endEntry() {
	r.stream.Flush()
	r.growing = false
}

// sink receives the redacted text, under the recorder's lock.
type sink struct{ *Recorder }

func (r sink) Write(p []byte) (int, error) {
	text := process.First(string(p), job.MaxEntry)
	bytes, entries := r.bytes+len(text), r.sent+len(r.unsent)+1
	switch last := len(r.unsent) - 1; {
	case bytes > job.MaxTranscript || entries > job.MaxEntries:
	case r.kind != job.StepEntry && (r.full || bytes > job.MaxTranscript-spareBytes || entries > job.MaxEntries-spareEntries):
		if !r.full {
			r.full = true
			r.append(job.StepEntry, "The transcript is full. Only the runner's steps follow.")
		}
	case r.growing && len(r.unsent[last].Text)+len(text) <= job.MaxEntry:
		r.unsent[last].Text += text
		r.bytes = bytes
	default:
		r.append(r.kind, text)
		r.growing = true
	}
	return len(p), nil
}

func (r *Recorder) append(kind job.EntryKind, text string) {
	r.unsent = append(r.unsent, job.Entry{At: time.Now(), Kind: kind, Text: text, Begins: r.step})
	r.step = ""
	r.bytes += len(text)
}

// Stream sends the transcript as it grows, and the rest once finished is closed.
// It gives up when send does.
func (r *Recorder) Stream(ctx context.Context, finished <-chan struct{}, send func(context.Context, job.Transcript) error) error {
	for last := false; !last; {
		select {
		case <-time.After(interval):
		case <-finished:
			last = true
		}
		from, entries := r.take(last)
		for part := range slices.Chunk(entries, maxPart) {
			if err := send(ctx, job.Transcript{From: from, Entries: part}); err != nil {
				return err
			}
			from += len(part)
		}
	}
	return nil
}

func (r *Recorder) take(last bool) (from int, entries []job.Entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last {
		r.endEntry()
	}
	from, entries = r.sent, r.unsent
	r.sent, r.unsent, r.growing = from+len(entries), nil, false
	return from, entries
}
