package login

import (
	"bytes"
	"errors"
	"os"
	"sync"
	"time"
)

// Loan is one session's copy of a login.
type Loan struct {
	file File

	mu   sync.Mutex
	copy *os.File
	lent content
	// size is the length of the copy, which never shrinks.
	size    int
	version int
}

// Lend writes a copy of the login to path. The caller must Close it.
func (f File) Lend(path string) (*Loan, error) {
	current, err := f.read()
	if err != nil {
		return nil, err
	}
	created, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	l := &Loan{file: f, copy: created}
	if err := l.write(current); err != nil {
		return nil, errors.Join(err, created.Close())
	}
	return l, nil
}

// write changes the copy in place, because a mount would keep showing a file that
// was replaced. Spaces cover the rest of a longer login, so that one write is enough.
func (l *Loan) write(current content) error {
	l.size = max(l.size, len(current.data))
	padded := bytes.Repeat([]byte{' '}, l.size)
	copy(padded, current.data)
	if _, err := l.copy.WriteAt(padded, 0); err != nil {
		return err
	}
	l.lent = current
	l.version++
	return nil
}

// Update brings the copy up to date, and returns a number that rises with each
// change. A login that is missing or half written leaves the copy as it is.
func (l *Loan) Update() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	current, err := l.file.read()
	if err == nil && !bytes.Equal(current.data, l.lent.data) {
		_ = l.write(current) // The next update tries again.
	}
	return l.version
}

func (l *Loan) expiries() []time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lent.expiries
}

// Close ends the updates. The caller removes the copy.
func (l *Loan) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.copy.Close()
}
