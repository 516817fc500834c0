package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

const (
	// minFreeBytes is the free space that `/healthz` asks of SQLite's disk. Its log has room of its own, and takes small
	// writes for a while after the disk is full.
	//
	//drover:limit service bytes
	minFreeBytes = 8 << 20
	// probeLife is the least time between two of the small writes by which `/healthz` tries the store. Its callers need no
	// credential, and must not cause a write each.
	//
	//drover:limit service
	probeLife = 5 * time.Second
	// probePatience is how long a probe waits for its turn to write.
	probePatience = time.Second
)

type probe struct {
	mu  sync.Mutex
	at  time.Time
	err error
}

// Health reports whether the store can take work: it answers, has room, and commits a write.
func (s *Store) Health(ctx context.Context) error {
	if err := s.Ping(ctx); err != nil {
		return err
	}
	if err := s.checkRoom(); err != nil {
		return err
	}
	s.probe.mu.Lock()
	defer s.probe.mu.Unlock()
	if s.now().Sub(s.probe.at) >= probeLife {
		s.probe.err = s.tryWrite(ctx)
		s.probe.at = s.now()
	}
	return s.probe.err
}

func (s *Store) checkRoom() error {
	if s.file == "" {
		return nil
	}
	dir := filepath.Dir(s.file)
	var disk syscall.Statfs_t
	if err := syscall.Statfs(dir, &disk); err != nil {
		return fmt.Errorf("look at the disk of %s: %w", dir, err)
	}
	// A file system that gives no size cannot be judged by it.
	if disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < minFreeBytes {
		return fmt.Errorf("the disk of %s is full", dir)
	}
	return nil
}

// tryWrite adds a row and removes it, in one transaction.
func (s *Store) tryWrite(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probePatience)
	defer cancel()
	key := rand.Text()
	err := s.write(ctx, func(t *tx) error {
		if err := t.exec(ctx, `INSERT INTO sessions (hash, expires_at, doc) VALUES ($1, 0, '{}')`, key); err != nil {
			return err
		}
		return t.exec(ctx, `DELETE FROM sessions WHERE hash = $1`, key)
	})
	if err == nil || ctx.Err() != nil { // A store that is only busy is not broken.
		return nil
	}
	return fmt.Errorf("it takes no writes: %w", err)
}
