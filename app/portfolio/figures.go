package portfolio

import "time"

// Lanes counts cards by lane.
type Lanes struct {
	Backlog    int `json:"backlog" doc:"Cards in the backlog."`
	Ready      int `json:"ready" doc:"Cards that are ready."`
	InProgress int `json:"in_progress" doc:"Cards in progress."`
	InReview   int `json:"in_review" doc:"Cards in review."`
	Done       int `json:"done" doc:"Cards that are done."`
	Cancelled  int `json:"cancelled" doc:"Cards that are cancelled."`
}

// Counts counts cards by lane and by flag. A card can have several flags.
type Counts struct {
	Lanes       Lanes `json:"lanes" doc:"The number of cards in each lane."`
	Blocked     int   `json:"blocked" doc:"The number of blocked cards."`
	NeedsPerson int   `json:"needs_person" doc:"The number of cards that need a person."`
	Waiting     int   `json:"waiting" doc:"Cards that wait for other cards."`
}

// Add adds more, times a factor.
func (c *Counts) Add(more Counts, times int) {
	c.Lanes.Backlog += times * more.Lanes.Backlog
	c.Lanes.Ready += times * more.Lanes.Ready
	c.Lanes.InProgress += times * more.Lanes.InProgress
	c.Lanes.InReview += times * more.Lanes.InReview
	c.Lanes.Done += times * more.Lanes.Done
	c.Lanes.Cancelled += times * more.Lanes.Cancelled
	c.Blocked += times * more.Blocked
	c.NeedsPerson += times * more.NeedsPerson
	c.Waiting += times * more.Waiting
}

// Flow is what was finished and spent in some span of time.
type Flow struct {
	Done         int     `json:"done" doc:"Throughput: the cards that were done."`
	CycleSeconds float64 `json:"cycle_seconds" doc:"Their mean time from the start of work to done."`
	CostUSD      float64 `json:"cost_usd" doc:"Spend, as the coders reported it."`
}

// Add takes more in, and keeps the cycle time a mean over all the cards.
func (f *Flow) Add(more Flow) {
	if more.Done > 0 {
		f.CycleSeconds += (more.CycleSeconds - f.CycleSeconds) * float64(more.Done) / float64(f.Done+more.Done)
	}
	f.Done += more.Done
	f.CostUSD += more.CostUSD
}

// Day is the flow of one day in UTC.
type Day struct {
	Date string `json:"date" format:"date" doc:"The day, in UTC."`
	Flow
}

// DayOf is the start of the day, in UTC, that a time counts to.
func DayOf(at time.Time) time.Time { return at.UTC().Truncate(24 * time.Hour) }
