package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing/synctest"
	"time"
)

// schedule runs one thing at a time on the virtual clock of a synctest bubble,
// so that a seed decides all that happens.
type schedule struct {
	*rand.Rand
	// turn is free while time passes, for the product's own timers.
	turn   sync.Mutex
	agenda []entry
	trace  []string
	// violation is the first invariant that broke. It ends the history.
	violation string
	over      bool
}

type entry struct {
	at time.Time
	do func()
	// wakes is true for one that a paused goroutine waits for.
	wakes bool
}

func newSchedule(seed uint64) *schedule {
	s := &schedule{Rand: rand.New(rand.NewPCG(seed, 0))}
	s.turn.Lock()
	return s
}

func now() time.Time { return time.Now().UTC() }

func (s *schedule) add(next entry) {
	at := slices.IndexFunc(s.agenda, func(other entry) bool { return other.at.After(next.at) })
	if at < 0 {
		at = len(s.agenda)
	}
	s.agenda = slices.Insert(s.agenda, at, next)
}

// after does something that never pauses.
func (s *schedule) after(d time.Duration, do func()) { s.add(entry{at: now().Add(d), do: do}) }

// start does something that may pause.
func (s *schedule) start(do func()) {
	s.add(entry{at: now(), do: func() { go do() }, wakes: true})
}

// pause lets all else go on for a while.
func (s *schedule) pause(d time.Duration) {
	woken := make(chan struct{})
	s.add(entry{at: now().Add(d), do: func() { close(woken) }, wakes: true})
	<-woken
}

// step does the next thing, until each goroutine has paused again.
func (s *schedule) step() {
	next := s.agenda[0]
	s.agenda = s.agenda[1:]
	if s.over && !next.wakes {
		return
	}
	if wait := time.Until(next.at); wait > 0 && !s.over {
		s.turn.Unlock()
		time.Sleep(wait)
		synctest.Wait()
		s.turn.Lock()
	}
	next.do()
	synctest.Wait()
}

// end lets every goroutine finish.
func (s *schedule) end() {
	for s.over = true; len(s.agenda) > 0; {
		s.step()
	}
}

func (s *schedule) log(format string, args ...any) {
	if !s.over && s.violation == "" {
		s.trace = append(s.trace, now().Format("15:04:05.000 ")+fmt.Sprintf(format, args...))
	}
}

func (s *schedule) violate(format string, args ...any) {
	if !s.over && s.violation == "" {
		s.violation = fmt.Sprintf(format, args...)
	}
}

func (s *schedule) chance(p float64) bool { return p > 0 && s.Float64() < p }

// upTo is in whole milliseconds, as the store's times are.
func (s *schedule) upTo(limit time.Duration) time.Duration {
	return time.Duration(1+s.Int64N(limit.Milliseconds())) * time.Millisecond
}

func oneOf[T any](s *schedule, choices ...T) T { return choices[s.IntN(len(choices))] }
