package runner

import (
	"sync"
	"time"

	"github.com/drover/drover/app/job"
)

// meter is what an attempt and all its candidates have used so far. Renewals carry
// it, because an attempt that is stopped or superseded can report nothing.
type meter struct {
	began time.Time

	mu       sync.Mutex
	reported job.Usage
}

func (m *meter) add(more job.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reported = m.reported.Plus(more)
}

func (m *meter) read() job.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.reported.Plus(job.Usage{Seconds: m.seconds()})
}

func (m *meter) seconds() float64 { return time.Since(m.began).Seconds() }
