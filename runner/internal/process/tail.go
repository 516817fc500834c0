package process

import (
	"strings"
	"sync"
)

// Tail is a writer that keeps the end of what it is given.
type Tail struct {
	limit int
	mu    sync.Mutex
	kept  []byte
}

// NewTail returns a Tail that keeps limit bytes.
func NewTail(limit int) *Tail { return &Tail{limit: limit} }

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-t.limit):]
	return len(p), nil
}

// String returns what was kept, as valid text.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return Last(string(t.kept), t.limit)
}

// First returns at most limit bytes from the start of s, as valid text.
func First(s string, limit int) string {
	return strings.ToValidUTF8(s[:min(len(s), limit)], "")
}

// Last returns at most limit bytes from the end of s, as valid text.
func Last(s string, limit int) string {
	return strings.TrimSpace(strings.ToValidUTF8(s[max(0, len(s)-limit):], ""))
}
