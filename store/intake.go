package store

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/drover/drover/app/due"
)

const (
	intakeTimeout = 8 * time.Second
	// maxBatch keeps a crowd from holding the writer for long.
	maxBatch = 256
)

// intake is a group commit: while one batch is being written, the next gathers.
// The first caller to join a batch writes it, so there is no timer and no
// goroutine of its own, and a crowd takes one place in the queue for the writer.
type intake[Item any] struct {
	writing sync.Mutex

	mu        sync.Mutex
	gathering *batch[Item]
}

type batch[Item any] struct {
	items   []Item
	written chan struct{}
	err     error
}

// Accept marks due what the hints point at. They are durable when it returns nil.
func (s *Store) Accept(ctx context.Context, hints ...due.Hint) error {
	if len(hints) == 0 {
		return nil
	}
	return s.hints.commit(ctx, s, (*tx).route, hints...)
}

// commit returns once the batch that the items joined has been written, or has failed.
func (i *intake[Item]) commit(ctx context.Context, s *Store, write func(*tx, context.Context, []Item) error, items ...Item) error {
	joined, leads := i.join(items)
	if leads {
		i.write(ctx, s, joined, write)
	}
	<-joined.written
	return joined.err
}

var errAbandoned = errors.New("the write ended in a panic")

// write ends the batch and lets the next one start, even after a panic.
func (i *intake[Item]) write(ctx context.Context, s *Store, taken *batch[Item], write func(*tx, context.Context, []Item) error) {
	defer close(taken.written)
	i.writing.Lock()
	defer i.writing.Unlock()
	i.seal(taken)
	// Others depend on this write, so it outlives its own caller's patience.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), intakeTimeout)
	defer cancel()
	taken.err = errAbandoned // It stays if the next line never returns.
	taken.err = s.write(ctx, func(t *tx) error { return write(t, ctx, taken.items) })
}

func (i *intake[Item]) join(items []Item) (joined *batch[Item], leads bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if leads = i.gathering == nil; leads {
		i.gathering = &batch[Item]{written: make(chan struct{})}
	}
	joined = i.gathering
	if joined.items = append(joined.items, items...); len(joined.items) >= maxBatch {
		i.gathering = nil
	}
	return joined, leads
}

func (i *intake[Item]) seal(taken *batch[Item]) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.gathering == taken {
		i.gathering = nil
	}
}
