package query

import (
	"time"

	"github.com/drover/drover/app/job"
)

// Run is one attempt at one of a card's jobs.
type Run struct {
	Attempt   job.Attempt `json:"attempt"`
	Kind      job.Kind    `json:"kind"`
	Runner    string      `json:"runner"`
	StartedAt time.Time   `json:"started_at"`
	// Live is true while a runner may still be working on it.
	Live bool `json:"live"`
	// Usage is the result's, or without one, as it stood when the lease was last renewed.
	Usage job.Usage `json:"usage"`
	// Result is nil for one that has not reported.
	Result *job.Result `json:"result"`
}
