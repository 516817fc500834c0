// Package layer gives each worktree a private, writable view of its repository's
// shared caches: an overlay mount where the system allows one, and a copy elsewhere.
//
// No child writes the shared caches. They are a series of generations, and one
// that a layer stands on never changes. A trusted run works in a layer like any
// other, which the runner then publishes as the next generation.
package layer

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/drover/drover/runner/internal/folder"
)

const generationPrefix = "generation-"

// Shared is one repository's caches.
type Shared struct {
	dir string

	mu sync.Mutex
	// readers counts the layers that stand on each generation.
	readers map[string]int
}

// NewShared returns the caches in dir, which no other Shared may use. The folder
// can be deleted whenever no layer is open.
func NewShared(dir string) *Shared { return &Shared{dir: dir, readers: map[string]int{}} }

func (s *Shared) generation(number int) string {
	return filepath.Join(s.dir, generationPrefix+strconv.Itoa(number))
}

// newest is the number of the current generation, or zero if there is none.
func (s *Shared) newest() int {
	entries, _ := os.ReadDir(s.dir) // A folder that is missing has none.
	newest := 0
	for _, entry := range entries {
		if number, err := strconv.Atoi(strings.TrimPrefix(entry.Name(), generationPrefix)); err == nil {
			newest = max(newest, number)
		}
	}
	return newest
}

// acquire returns the current generation, which stays as it is until release.
func (s *Shared) acquire() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	current := s.generation(s.newest())
	if err := os.MkdirAll(current, 0o700); err != nil {
		return "", err
	}
	s.readers[current]++
	return current, nil
}

// release also removes whatever is neither current nor in use.
func (s *Shared) release(generation string) error {
	var problems []error
	for _, path := range s.leave(generation) {
		problems = append(problems, folder.Remove(path))
	}
	return errors.Join(problems...)
}

// leave returns the garbage, so that it can be removed without the lock.
func (s *Shared) leave(generation string) (garbage []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readers[generation]--
	if s.readers[generation] == 0 {
		delete(s.readers, generation)
	}
	current := s.generation(s.newest())
	entries, _ := os.ReadDir(s.dir) // The next release tries again.
	for _, entry := range entries {
		if path := filepath.Join(s.dir, entry.Name()); path != current && s.readers[path] == 0 {
			garbage = append(garbage, path)
		}
	}
	return garbage
}

// add makes dir the current generation. Of two runs that began on the same one,
// the later wins whole: a mix of their files might make sense to no tool.
func (s *Shared) add(dir string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return os.Rename(dir, s.generation(s.newest()+1))
}

func (s *Shared) hasOneReader(generation string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return generation == s.generation(s.newest()) && s.readers[generation] == 1
}

// amend changes the current generation itself, if the caller is its only reader.
// That happens at the path aside, so that a crash leaves nothing half changed.
func (s *Shared) amend(generation, aside string, change func() error) (done bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	number := s.newest()
	if generation != s.generation(number) || s.readers[generation] > 1 {
		return false, nil
	}
	if err := os.Rename(generation, aside); err != nil {
		return true, err
	}
	if err := change(); err != nil {
		return true, err
	}
	return true, os.Rename(aside, s.generation(number+1))
}
