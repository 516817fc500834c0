package work

import (
	"sync"
	"time"

	"github.com/drover/drover/app/job"
)

// Meter is what an attempt and all its candidates have used so far. Renewals carry
// it, because an attempt that is stopped or superseded can report nothing.
type Meter struct {
	began time.Time

	mu       sync.Mutex
	reported job.Usage
}

// Add counts more usage.
func (m *Meter) Add(more job.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reported = m.reported.Plus(more)
}

// Read returns the total so far.
func (m *Meter) Read() job.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.reported.Plus(job.Usage{Seconds: m.Seconds()})
}

// Seconds returns how long the job has run.
func (m *Meter) Seconds() float64 { return time.Since(m.began).Seconds() }
