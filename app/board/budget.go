package board

import (
	"fmt"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/prose"
)

// maxVerifications is how many of a card's runs with the base merged in may fail to pass. Then its budget is spent.
//
//drover:limit cards
const maxVerifications = 5

// Spent is what a card has used of its budgets.
type Spent struct {
	Runs  int       `json:"runs,omitempty"`
	Usage job.Usage `json:"usage,omitzero"`
	// Retries counts the transient failures that were tried again unasked.
	Retries int `json:"retries,omitempty"`

	CIRounds       int `json:"ci_rounds,omitempty"`
	CommentRounds  int `json:"comment_rounds,omitempty"`
	BotRounds      int `json:"bot_rounds,omitempty"`
	ReviewRounds   int `json:"review_rounds,omitempty"`
	ConflictRounds int `json:"conflict_rounds,omitempty"`
	// Questions counts the runs that ended with one. They are not among Runs.
	Questions int `json:"questions,omitempty"`
	// Verifications counts the merged-state runs that were red or gave no verdict.
	Verifications int `json:"verifications,omitempty"`

	// Tier is the one that failures have made the card climb to, and Previous
	// how the last coder failed.
	Tier     job.Tier `json:"tier,omitempty"`
	Previous string   `json:"previous,omitempty"`
	// ParkedAt is when a runner last gave a job back unstarted.
	ParkedAt time.Time `json:"parked_at,omitzero"`
}

func (c *Card) charge(used job.Usage) {
	c.Total = c.Total.Plus(used)
	c.Spent.Usage = c.Spent.Usage.Plus(used)
}

// chargeFor spends no budget on a run behind other cars, which their troubles can repeat or prolong.
func (c *Card) chargeFor(order job.Order, used job.Usage) {
	if order.Car.IsBehind() {
		c.Total = c.Total.Plus(used)
	} else {
		c.charge(used)
	}
}

// chargeVerdict counts the last verdict on the merged state, if it is no pass. A head's
// failure counts once, since it is other people's merges that have it verified again.
func (c *Card) chargeVerdict() {
	if !landing.Clears(*c.Evidence.Merged) && !c.Evidence.FailedAgain() {
		c.Spent.Verifications++
	}
}

// Charge is what a job's attempts have used and not reported in a result.
type Charge struct {
	Job   job.ID    `json:"job"`
	Usage job.Usage `json:"usage"`
	// Forgiven says that it spends no budget, as when the budgets have been renewed since.
	Forgiven bool `json:"forgiven,omitempty"`
}

// chargeLate adds what a stopped attempt has used since its last renewal.
func (c *Card) chargeLate(total Charge) {
	if total.Job != c.Charged.Job {
		return
	}
	more := total.Usage.Minus(c.Charged.Usage)
	c.Charged.Usage = total.Usage
	if c.Charged.Forgiven {
		c.Total = c.Total.Plus(more)
	} else {
		c.charge(more)
	}
}

// round is the budget of one kind of round.
type round struct {
	used  *int
	limit int
	name  string
}

// roundOf is nil for an order that is no round.
func (s *Spent) roundOf(order job.Order, budget policy.Budget) *round {
	switch {
	case order.Kind == job.Resolve:
		return &round{&s.ConflictRounds, budget.ConflictRounds, "conflict round"}
	case order.Kind != job.Fix:
		return nil
	case order.Feedback.OnlyAdvice():
		return &round{&s.BotRounds, budget.BotRounds, "bot round"}
	case len(order.Feedback.Comments) > 0:
		return &round{&s.CommentRounds, budget.CommentRounds, "comment round"}
	case len(order.Feedback.Findings) > 0:
		return &round{&s.ReviewRounds, budget.ReviewRounds, "review round"}
	default:
		return &round{&s.CIRounds, budget.CIRounds, "CI round"}
	}
}

// exhausted names the budget that leaves no room for an order, if one does.
func (s *Spent) exhausted(order job.Order, budget policy.Budget) string {
	round := s.roundOf(order, budget)
	coder := order.Kind.NeedsCoder()
	switch {
	case outOfTime(s.Usage, budget):
		return fmt.Sprintf("its %s on runners", budget.Time)
	case coder && s.Runs >= budget.Runs:
		return "its " + prose.Counted(budget.Runs, "run")
	case coder && outOfMoney(s.Usage, budget):
		return fmt.Sprintf("its $%.2f", budget.Cost)
	case round != nil && *round.used >= round.limit:
		return "its " + prose.Counted(round.limit, round.name)
	case order.Kind == job.Verify && s.Verifications >= maxVerifications:
		return fmt.Sprintf("its %d merged-state runs that did not pass", maxVerifications)
	}
	return ""
}

// affordsBots is asked before a bot gets a round, because a bot must never block a card.
func (s *Spent) affordsBots(budget policy.Budget) bool {
	advice := job.Feedback{Comments: []job.Comment{{Advisory: true}}}
	return s.exhausted(job.Order{Kind: job.Fix, Feedback: advice}, budget) == ""
}

// isFree reports whether a round has only found people talking, which spends no run and no round.
func isFree(done landing.Delivery) bool {
	return done.Result.Failure == nil && done.OnlyTalk() && !done.Order.Feedback.OnlyAdvice()
}

func outOfTime(used job.Usage, budget policy.Budget) bool {
	return used.Seconds >= budget.Time.Seconds()
}

func outOfMoney(used job.Usage, budget policy.Budget) bool {
	return budget.Cost > 0 && used.CostUSD >= float64(budget.Cost)
}

// affordsTakeover holds a job that another attempt has begun again to the caps that a new job meets.
func (s *Spent) affordsTakeover(open Job, budget policy.Budget) bool {
	if open.Order.Car.IsBehind() {
		return true
	}
	used := s.Usage.Plus(open.Superseded)
	return !outOfTime(used, budget) && (!open.Order.Kind.NeedsCoder() || !outOfMoney(used, budget))
}

// left is the time and cost that remain of a budget that is not exhausted.
func (s *Spent) left(budget policy.Budget) job.Usage {
	return job.Usage{Seconds: budget.Time.Seconds() - s.Usage.Seconds, CostUSD: max(float64(budget.Cost)-s.Usage.CostUSD, 0)}
}

// renew is a person's new start, given at a moment: every block from before it
// is lifted, and every budget is whole.
func (d *decider) renew(given Moment) {
	if !d.blockOutlasts(given) {
		d.card.StickyBlock = nil
		d.card.Alerted = ""
	}
	if question := d.card.Question; question != nil && !given.At.Add(d.doubt()).Before(question.At) {
		d.card.Question = nil
	}
	d.card.Last.Lifted.advance(given)
	d.card.Retry = nil
	d.card.Spent = Spent{}
	d.card.Charged.Forgiven = d.card.Charged.Job != 0
	// An open job is charged in full at its end, so what it has used so far is a credit.
	if d.Job != nil && !d.Job.Order.Car.IsBehind() {
		d.card.Spent.Usage = job.Usage{}.Minus(d.Job.Unreported)
	}
	d.card.Forgive(d.Pull, d.now)
	d.card.dropReferred()
	if d.Pull.Is(forge.PullClosed) && !d.Pull.ClosedAt.After(given.At) {
		d.abandon()
	}
}

var startingTiers = map[size]job.Tier{small: 1, medium: 2, large: 2, architectural: 3}

// tier is the one that the card's size and failures ask for, or the best that
// is online.
func (s situation) tier() job.Tier {
	wanted := max(startingTiers[s.size()], s.card.Spent.Tier)
	if wanted == 1 {
		return wanted
	}
	if top := s.topTier(); top > 0 {
		return min(wanted, top)
	}
	return wanted
}

func (s situation) topTier() job.Tier { return TopTier(s.lookup.Runners(), s.policy.RunsOn) }

// TopTier counts resting coders too, since they will be back. It is zero when
// no runner has the labels.
func TopTier(runners []job.Runner, runsOn []string) (top job.Tier) {
	for _, runner := range runners {
		if hasLabels(runner, runsOn) {
			for _, coder := range runner.Coders {
				top = max(top, coder.Tier, 1)
			}
		}
	}
	return top
}
