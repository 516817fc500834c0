// Package install keeps the frozen installs of a repository's trusted base, and
// hands out copies of them. No child ever sees one that is kept, so none can spoil it.
//
// A copy is made ahead of time, while the last one is in use. A worktree then gets its own by a rename.
package install

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/drover/drover/runner/internal/folder"
)

// maxInstalls is how many frozen installs of a repository are kept. That leaves room for branches that began before the
// lockfile changed.
//
//drover:limit runner
const maxInstalls = 3

// The names in an install's folder.
const (
	originalDir = "original"
	spareDir    = "spare"
)

// Key names all that goes into an install.
type Key string

// Made is an install that lies in the worktree where it was made.
type Made struct {
	Worktree Worktree
	// Paths are its files and folders there.
	Paths []string
	Facts Facts
}

// Worktree is a place for an install.
type Worktree struct {
	Dir string
	// Name is the one part of Dir in which worktrees differ.
	Name string
}

// Facts are what a user of an install needs to know.
type Facts struct {
	MadeAt time.Time
	// Tools are the versions that made it.
	Tools string
	// Rest is the command that completes setup once a worktree has it. It may be empty.
	Rest string
	// Unfit says why it cannot be moved to another worktree, if that is so.
	Unfit string
}

// Store is one repository's installs.
type Store struct {
	dir string
	// turn guards the list and the folders.
	turn *semaphore.Weighted
	// installs has the one that was used last at its end.
	installs []*kept
	// open ends with Close, and stops a copy that is being made ahead.
	open  context.Context
	close context.CancelFunc
}

type kept struct {
	Facts
	key Key
	dir string
	// origin is the name of the worktree that made it.
	origin string
	paths  []string
	// mentions are the files and links that have origin in them.
	mentions []string
	hasSpare bool
}

// NewStore returns an empty store, which keeps its files in dir.
func NewStore(dir string) *Store {
	open, cancel := context.WithCancel(context.Background())
	return &Store{dir: dir, turn: semaphore.NewWeighted(1), open: open, close: cancel}
}

// Maker installs in a worktree, and calls keep while that is still there, or else fails.
type Maker func(keep func(Made) error) error

// Find returns the facts of an install, which it has made if there is none. Jobs
// that start together share one.
func (s *Store) Find(ctx context.Context, key Key, maker Maker) (Facts, error) {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return Facts{}, err
	}
	defer s.turn.Release(1)
	if i := s.index(key); i >= 0 {
		return s.installs[i].Facts, nil
	}
	if err := maker(func(made Made) error { return s.keep(key, made) }); err != nil {
		return Facts{}, err
	}
	return s.installs[s.index(key)].Facts, nil
}

func (s *Store) index(key Key) int {
	return slices.IndexFunc(s.installs, func(k *kept) bool { return k.key == key })
}

func (s *Store) keep(key Key, made Made) error {
	k := &kept{Facts: made.Facts, key: key, dir: filepath.Join(s.dir, string(key)), origin: made.Worktree.Name, paths: made.Paths}
	if k.Unfit == "" {
		if err := k.moveIn(made.Worktree.Dir); err != nil {
			return errors.Join(err, folder.Remove(k.dir))
		}
	}
	s.installs = append(s.installs, k)
	if len(s.installs) > maxInstalls {
		return s.remove(0)
	}
	return nil
}

func (s *Store) remove(i int) error {
	dir := s.installs[i].dir
	s.installs = slices.Delete(s.installs, i, i+1)
	return folder.Remove(dir)
}

// Take gives a worktree its own copy of an install. Nothing may be running there.
func (s *Store) Take(ctx context.Context, key Key, into Worktree) error {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	i := s.index(key)
	if i < 0 {
		s.turn.Release(1)
		return errors.New("the install has made room for a newer one")
	}
	k := s.installs[i]
	s.installs = append(slices.Delete(s.installs, i, i+1), k)
	err := k.handOut(ctx, into)
	go func() {
		defer s.turn.Release(1)
		_ = k.makeSpare(s.open) // The next worktree tries again, and reports it.
	}()
	return err
}

// Forget removes an install that these tools have made.
func (s *Store) Forget(ctx context.Context, key Key, tools string) error {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.turn.Release(1)
	if i := s.index(key); i >= 0 && s.installs[i].Tools == tools {
		return s.remove(i)
	}
	return nil
}

// Clear removes every install.
func (s *Store) Clear(ctx context.Context) error {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.turn.Release(1)
	s.installs = nil
	return folder.Remove(s.dir)
}

// Close returns when the store has stopped writing.
func (s *Store) Close() {
	s.close()
	_ = s.turn.Acquire(context.Background(), 1) // That context never ends.
	s.turn.Release(1)
}
