package query

import (
	"time"

	"github.com/drover/drover/app/job"
)

// Run is one attempt at one of a card's jobs.
type Run struct {
	Attempt   job.Attempt `json:"attempt" doc:"Names the attempt."`
	Kind      job.Kind    `json:"kind" doc:"The kind of job, such as build, fix or verify."`
	Runner    string      `json:"runner" doc:"The runner that claimed it."`
	StartedAt time.Time   `json:"started_at" doc:"When it was claimed."`
	Live      bool        `json:"live" doc:"A runner may still be working on it."`
	Usage     job.Usage   `json:"usage" doc:"The result's, or without one, as it stood when the lease was last renewed."`
	Result    *job.Result `json:"result" doc:"Null for an attempt that has not reported."`
}
