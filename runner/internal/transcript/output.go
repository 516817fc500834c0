package transcript

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/drover/drover/app/job"
)

const (
	// commandBytes is how much of one command's output is recorded in full. After that come samples, and the end.
	//
	//drover:limit transcripts bytes
	commandBytes = 64 << 10
	// attemptBytes is how much output of all of an attempt's commands is recorded in full.
	//
	//drover:limit transcripts bytes
	attemptBytes = job.MaxTranscript / 4
	// entryBytes is how much more than its text each entry counts for.
	entryBytes = 256

	// gather is how long lines are collected into one entry.
	gather = interval / 2
	// sampleInterval is the time between two samples of a command's newest output, once it is past its share.
	//
	//drover:limit transcripts
	sampleInterval = 20 * time.Second
	sampleBytes    = 256
)

// Output records what one command prints, in whole lines, as it prints them. Of
// a command that prints more than its share, it records the start, a sample now
// and then, and the end.
type Output struct {
	recorder *Recorder
	record   func(job.EntryKind, string)

	mu sync.Mutex
	// held has yet to be recorded, and skipped counts the bytes dropped before it.
	held    []byte
	skipped int
	spent   int
	timer   *time.Timer
}

// Output returns a writer for one command, which passes its entries to record.
// The caller removes secrets first, because an entry may end in the middle of one.
func (r *Recorder) Output(record func(job.EntryKind, string)) *Output {
	return &Output{recorder: r, record: record}
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.held = append(o.held, p...)
	for len(o.held) > job.MaxOutput && o.inFull() {
		o.release(pieceOf(o.held, job.MaxOutput))
	}
	o.keepLast(job.MaxOutput)
	if o.timer == nil {
		pause := sampleInterval
		if o.inFull() {
			pause = gather
		}
		o.timer = time.AfterFunc(pause, o.releaseLines)
	}
	return len(p), nil
}

// Close records the end of the output.
func (o *Output) Close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.timer != nil {
		o.timer.Stop()
	}
	o.release(len(o.held))
	return nil
}

func (o *Output) inFull() bool {
	return o.skipped == 0 && o.spent < commandBytes && o.recorder.printed.Load() < attemptBytes
}

func (o *Output) releaseLines() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.timer = nil
	// Samples end too, so that a command that runs for hours leaves room for the rest.
	if o.recorder.printed.Load() >= 2*attemptBytes {
		return
	}
	if !o.inFull() {
		o.keepLast(sampleBytes)
	}
	o.release(bytes.LastIndexByte(o.held, '\n') + 1)
}

// keepLast drops all but the last limit bytes, and a line that this cuts in two.
func (o *Output) keepLast(limit int) {
	drop := len(o.held) - limit
	if drop <= 0 {
		return
	}
	drop += bytes.IndexByte(o.held[drop:len(o.held)-1], '\n') + 1
	o.skipped += drop
	o.held = o.held[drop:]
}

// release records the first size bytes of what is held.
func (o *Output) release(size int) {
	if size == 0 {
		return
	}
	text := strings.ToValidUTF8(string(o.held[:size]), "")
	if o.skipped > 0 {
		text = fmt.Sprintf("[%d bytes left out]\n%s", o.skipped, text)
	}
	o.held = o.held[size:]
	o.skipped = 0
	o.spent += len(text) + entryBytes
	o.recorder.printed.Add(int64(len(text) + entryBytes))
	o.record(job.OutputEntry, text)
}

// pieceOf is the size of the whole lines that fit in limit bytes, or limit if none does.
func pieceOf(text []byte, limit int) int {
	if end := bytes.LastIndexByte(text[:limit], '\n'); end >= 0 {
		return end + 1
	}
	return limit
}
