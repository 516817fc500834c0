package network

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/drover/drover/app/job"
)

// maxLearned is how many hosts a runner remembers from a repository's setup and gate. The oldest go first.
//
//drover:limit runner
const maxLearned = 500

// Memory is what a runner knows of the hosts that one repository's trusted base uses.
type Memory struct {
	// path is a file with a host on each line.
	path string

	mu    sync.Mutex
	hosts []job.Host
	// changed is closed and replaced when a host is added.
	changed chan struct{}
	// tried is the last base on which setup and the gate have run.
	tried Base
	// unused are hosts that were asked for, and that a base then did not reach.
	unused []job.Host
}

// Base is a commit, with the commands that run on it.
type Base struct {
	Commit   job.SHA
	Commands job.Fingerprint
}

// Memories has one Memory for each file.
type Memories struct{ byPath sync.Map }

// At returns the Memory that is kept at path, as that file is now.
func (all *Memories) At(path string) *Memory {
	stored, _ := all.byPath.LoadOrStore(path, &Memory{path: path, changed: make(chan struct{})})
	m := stored.(*Memory)
	m.mu.Lock()
	defer m.mu.Unlock()
	text, _ := os.ReadFile(path) // What cannot be read is learned again.
	known := len(m.hosts)
	m.hosts = nil
	for word := range strings.FieldsSeq(string(text)) {
		m.hosts = append(m.hosts, job.Host(word))
	}
	if len(m.hosts) < known {
		m.tried = Base{}
		m.unused = nil
	}
	return m
}

// knows also returns a channel that is closed when the answer may have changed.
func (m *Memory) knows(host job.Host) (known bool, changed <-chan struct{}) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Contains(m.hosts, host), m.changed
}

func (m *Memory) learn(host job.Host) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if slices.Contains(m.hosts, host) {
		return nil
	}
	m.hosts = withNewest(m.hosts, host)
	close(m.changed)
	m.changed = make(chan struct{})

	var text strings.Builder
	for _, known := range m.hosts {
		text.WriteString(string(known) + "\n")
	}
	draft := m.path + ".new"
	if err := errors.Join(os.MkdirAll(filepath.Dir(m.path), 0o700), os.WriteFile(draft, []byte(text.String()), 0o600)); err != nil {
		return err
	}
	return os.Rename(draft, m.path)
}

// Tried records that setup and the gate have run on a trusted base.
func (m *Memory) Tried(base Base) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.tried.Commands != base.Commands {
		m.unused = nil
	}
	m.tried = base
}

// mayUse reports whether trying base could still show that it uses host. A host that
// an earlier commit left unused is not worth another run of the same commands.
func (m *Memory) mayUse(base Base, host job.Host) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.tried.Commands != base.Commands {
		return true
	}
	return m.tried.Commit != base.Commit && !slices.Contains(m.unused, host)
}

func (m *Memory) markUnused(host job.Host) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.unused = withNewest(m.unused, host)
}

func withNewest(hosts []job.Host, host job.Host) []job.Host {
	return append(hosts[max(0, len(hosts)-maxLearned+1):], host)
}
