// Package secret knows the runner's secrets, to keep them out of what leaves it.
package secret

import (
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

const mask = "[redacted]"

// Set is the known secrets. Its zero value is empty and ready.
type Set struct {
	mu sync.Mutex
	// expiry is zero for a secret that lasts.
	expiry map[string]time.Time
}

const (
	// minSecret is the shortest value that counts as a secret.
	//
	//drover:limit runner characters
	minSecret = 8
	// minSecretWord is the shortest word of lower-case letters that counts as a secret.
	//
	//drover:limit runner characters
	minSecretWord = 16
)

// Add learns a secret.
func (s *Set) Add(value string) { s.AddUntil(value, time.Time{}) }

// AddUntil learns a secret that is worthless after expiry. A value that could be
// an ordinary word is passed over: it would be found in every file.
func (s *Set) AddUntil(value string, expiry time.Time) {
	value = strings.TrimSpace(value)
	if len(value) < minSecret || len(value) < minSecretWord && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") == "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.expiry == nil {
		s.expiry = map[string]time.Time{}
	}
	maps.DeleteFunc(s.expiry, func(_ string, at time.Time) bool { return !at.IsZero() && time.Since(at) > time.Hour })
	s.expiry[value] = expiry
}

// Values returns the secrets.
func (s *Set) Values() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.expiry))
}

// Redact masks every secret in text.
func (s *Set) Redact(text string) string { return masked(text, spans(text, s.Values())) }

type span struct{ start, end int }

// spans returns where the secrets are, in order, with overlapping ones joined.
func spans(text string, secrets []string) []span {
	var found, joined []span
	for _, secret := range secrets {
		for from := 0; ; from++ {
			at := strings.Index(text[from:], secret)
			if at < 0 {
				break
			}
			from += at
			found = append(found, span{from, from + len(secret)})
		}
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	for _, next := range found {
		if last := len(joined) - 1; last >= 0 && next.start < joined[last].end {
			joined[last].end = max(joined[last].end, next.end)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}

func masked(text string, spans []span) string {
	var out strings.Builder
	done := 0
	for _, s := range spans {
		out.WriteString(text[done:s.start] + mask)
		done = s.end
	}
	return out.String() + text[done:]
}

// Writer redacts a stream. It holds back what may turn out to be the start of a
// secret, until a later write or Flush settles it.
type Writer struct {
	set *Set
	out io.Writer

	mu    sync.Mutex
	held  string
	found bool
}

// Writer returns a Writer onto out, which must be one that cannot fail.
func (s *Set) Writer(out io.Writer) *Writer { return &Writer{set: s, out: out} }

func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.held += string(p)
	secrets := w.set.Values()
	w.release(undecided(w.held, secrets), secrets)
	return len(p), nil
}

// Flush ends the stream.
func (w *Writer) Flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.release(len(w.held), w.set.Values())
}

// Found reports whether a secret has been masked.
func (w *Writer) Found() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.found
}

// release writes what is held up to end, but never a part of a secret.
func (w *Writer) release(end int, secrets []string) {
	all := spans(w.held, secrets)
	if cut := slices.IndexFunc(all, func(s span) bool { return s.end > end }); cut >= 0 {
		end, all = min(end, all[cut].start), all[:cut]
	}
	if end > 0 {
		_, _ = io.WriteString(w.out, masked(w.held[:end], all))
	}
	w.held, w.found = w.held[end:], w.found || len(all) > 0
}

// undecided returns where the end of text starts to look like a secret.
func undecided(text string, secrets []string) int {
	first := len(text)
	for _, secret := range secrets {
		for at := max(0, len(text)-len(secret)+1); at < first; at++ {
			if strings.HasPrefix(secret, text[at:]) {
				first = at
			}
		}
	}
	return first
}
