package store

import "sync"

// topic is something that callers wait for. Replicas tell each other of one by
// its number, so a new one goes last.
type topic int

const (
	dueChanged topic = iota
	jobsOffered
	jobsRevoked
	eventsAdded
	topics
)

type signals [topics]signal

// signal wakes everyone who is waiting, and nobody who comes later. So a waiter
// asks for the channel first and looks at the database second.
type signal struct {
	mu    sync.Mutex
	fired chan struct{}
}

func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fired == nil {
		s.fired = make(chan struct{})
	}
	return s.fired
}

func (s *signal) fire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fired != nil {
		close(s.fired)
		s.fired = nil
	}
}

// DueChanged is closed when a subject is next marked due.
func (s *Store) DueChanged() <-chan struct{} { return s.signals[dueChanged].next() }

// JobsOffered is closed when a job next becomes claimable.
func (s *Store) JobsOffered() <-chan struct{} { return s.signals[jobsOffered].next() }

// JobsRevoked is closed when an attempt is next stopped, superseded or steered.
func (s *Store) JobsRevoked() <-chan struct{} { return s.signals[jobsRevoked].next() }
