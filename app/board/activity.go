package board

import (
	"cmp"
	"fmt"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

// A running job's status is brought up to date once a minute at first, and less
// often as the job gets older, because each time costs calls to GitHub.
const (
	// minUpdatePause is the least time between two updates of a running job's status. A shorter job causes none.
	//
	//drover:limit cards
	minUpdatePause = time.Minute
	// maxUpdatePause is the time between those updates once the job has run for long.
	//
	//drover:limit cards
	maxUpdatePause = 5 * time.Minute
)

// Activity is the step that a running job is at.
type Activity struct {
	// Step is empty until the runner has told of one.
	Step  job.Step
	Since time.Time
	// ClaimedAt is when the attempt began.
	ClaimedAt time.Time
}

// Update is what a card last said of its running job. It stands until Until,
// however many passes there are.
type Update struct {
	Attempt job.Attempt `json:"attempt"`
	Text    string      `json:"text"`
	Until   time.Time   `json:"until"`
}

// showRunning says what the runner is doing, and for how long.
func (s situation) showRunning(lane Lane, open Job) step {
	attempt := job.Attempt{Job: open.ID, Number: open.Attempts}
	update := s.was.Update
	if update.Attempt != attempt || !s.now.Before(update.Until) {
		age := s.now.Sub(cmp.Or(open.Activity.ClaimedAt, s.now))
		pause := min(max(age/10, minUpdatePause), maxUpdatePause)
		update = Update{Attempt: attempt, Text: describeActivity(open, age, s.now), Until: s.now.Add(pause)}
	}
	s.card.Update = update
	return wait(lane, "%s", update.Text).until(update.Until).remembering(s.card)
}

func describeActivity(open Job, age time.Duration, now time.Time) string {
	if age < minUpdatePause {
		return fmt.Sprintf("Runner `%s` has started to %s.", open.Runner, purpose(open.Order))
	}
	// The step's time is by the runner's clock.
	took := prose.Spoken(min(max(now.Sub(open.Activity.Since), time.Second), age))
	switch open.Activity.Step {
	case job.PreflightStep:
		return fmt.Sprintf("Running setup and the tests on `%s` before any change, for %s.", open.Runner, took)
	case job.SetupStep:
		return fmt.Sprintf("Running setup on `%s`, for %s.", open.Runner, took)
	case job.CoderStep:
		return fmt.Sprintf("Running the coder on `%s` to %s, for %s.", open.Runner, purpose(open.Order), took)
	case job.GateStep:
		return fmt.Sprintf("Running the tests on `%s`, for %s.", open.Runner, took)
	case job.ProofStep:
		return fmt.Sprintf("Checking on `%s` that the old tests hold and the new ones bite, for %s.", open.Runner, took)
	default:
		return fmt.Sprintf("Runner `%s` has been working to %s for %s.", open.Runner, purpose(open.Order), prose.Spoken(age))
	}
}

// liveLog says in Markdown where to follow the running job. It is empty without one.
func (s situation) liveLog() string {
	switch {
	case s.card.Update.Text == "":
		return ""
	case s.Console == "":
		return markdown.Code(fmt.Sprintf("drover logs --follow %s#%d", s.Repo.Name, s.card.Number))
	}
	return "[follow it in the console](<" + s.consolePage() + ">)"
}

func (s situation) consolePage() string {
	return fmt.Sprintf("%s/cards/%s/%d", s.Console, s.Repo.Name, s.card.Number)
}
