package due

import (
	"context"
	"time"

	"github.com/drover/drover/app/forge"
)

// RateLimits are what GitHub has said about how soon one identity may call it
// again. They are stored as JSON, and change seldom: the counting is GitHub's.
type RateLimits struct {
	REST    Quota `json:"rest,omitzero"`
	GraphQL Quota `json:"graphql,omitzero"`
	// A secondary limit on writes leaves reads free, and they can stop a job.
	ReadsAfter  time.Time `json:"reads_after,omitzero"`
	WritesAfter time.Time `json:"writes_after,omitzero"`
	// Strikes counts the secondary limits in a row that named no time.
	Strikes int `json:"strikes,omitempty"`
	// ChoresUntil is when the writes that nobody waited for will be paid off.
	ChoresUntil time.Time `json:"chores_until,omitzero"`
}

// Quota is a primary rate limit. It is zero while there is plenty left.
type Quota struct {
	// ShortUntil is when one that is down to its reserve is renewed.
	ShortUntil time.Time `json:"short_until"`
	// Spent is true when the reserve is gone too.
	Spent bool `json:"spent,omitempty"`
}

// Ledger keeps rate limits for every process of a service. Those of the App
// itself are under installation 0.
type Ledger interface {
	RateLimits(ctx context.Context, id forge.InstallationID) (RateLimits, error)
	// ChangeRateLimits applies changes one at a time.
	ChangeRateLimits(ctx context.Context, id forge.InstallationID, change func(*RateLimits)) error
}
