package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
)

// Backend names a program that confines children.
type Backend string

// The backends.
const (
	Bubblewrap Backend = "bubblewrap"
	SRT        Backend = "srt"
)

// Options choose a sandbox. The zero value is the system's own, closed.
type Options struct {
	Backend Backend
	// ShareLoopback lets children listen on ports where they have no loopback of
	// their own, as on macOS. They then reach all that listens on the machine's.
	ShareLoopback bool
}

// confinement is a backend that holds a child to its view.
type confinement interface {
	backend
	fmt.Stringer
	// remedy says what to do if it cannot start.
	remedy() string
	// sharesLoopback reports whether its children are meant to reach the machine's loopback.
	sharesLoopback() bool
}

// Enable proves a backend, and confines children with it from then on. Its error says what to do.
func (s *Sandbox) Enable(ctx context.Context, options Options) error {
	b, err := s.find(ctx, options)
	if err != nil {
		return err
	}
	if err := s.prove(ctx, b); err != nil {
		return err
	}
	s.backend = b
	return nil
}

func (s *Sandbox) find(ctx context.Context, options Options) (confinement, error) {
	usual := Bubblewrap
	if runtime.GOOS == "darwin" {
		usual = SRT
	}
	if cmp.Or(options.Backend, usual) == SRT {
		return s.newSrt(ctx, options.ShareLoopback)
	}
	return newBubblewrap(s.hidden)
}

// Enabled reports whether children are confined.
func (s *Sandbox) Enabled() bool {
	_, confined := s.backend.(confinement)
	return confined
}

// CanListen reports whether a child can listen on a port.
func (s *Sandbox) CanListen() bool {
	r, isSrt := s.backend.(srt)
	return !isSrt || !r.macOS || r.shareLoopback
}

// SharesLoopback reports whether confined children reach the machine's loopback.
func (s *Sandbox) SharesLoopback() bool {
	b, confined := s.backend.(confinement)
	return confined && b.sharesLoopback()
}

// String names the backend.
func (s *Sandbox) String() string {
	if b, confined := s.backend.(confinement); confined {
		return b.String()
	}
	return "off"
}
