package store

import (
	"context"
	"sync"
	"time"

	"github.com/drover/drover/app/due"
)

const intakeTimeout = 8 * time.Second

// intake is a group commit: while one batch of hints is being written, the next
// gathers. The first caller to join a batch writes it, so there is no timer and
// no goroutine of its own.
type intake struct {
	writing sync.Mutex

	mu        sync.Mutex
	gathering *batch
}

type batch struct {
	hints   []due.Hint
	written chan struct{}
	err     error
}

// Accept marks due what the hints point at. They are durable when it returns nil.
func (s *Store) Accept(ctx context.Context, hints ...due.Hint) error {
	if len(hints) == 0 {
		return nil
	}
	joined, leads := s.intake.join(hints)
	if leads {
		s.intake.writing.Lock()
		s.intake.seal()
		// Others depend on this write, so it outlives its own caller's patience.
		writeCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), intakeTimeout)
		joined.err = s.write(writeCtx, func(t *tx) error { return t.route(writeCtx, joined.hints) })
		cancel()
		s.intake.writing.Unlock()
		close(joined.written)
	}
	<-joined.written
	return joined.err
}

func (i *intake) join(hints []due.Hint) (joined *batch, leads bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if leads = i.gathering == nil; leads {
		i.gathering = &batch{written: make(chan struct{})}
	}
	i.gathering.hints = append(i.gathering.hints, hints...)
	return i.gathering, leads
}

func (i *intake) seal() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.gathering = nil
}
