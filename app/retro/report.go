package retro

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

// Attempt is one reported attempt at a card's job.
type Attempt struct {
	Card int
	Kind job.Kind
	// Tier is the one that the job asked for.
	Tier           job.Tier
	Coder          string
	Cause, Outcome Class
	// HasEvidence says that a coder could learn from it.
	HasEvidence bool
}

// Block is a time that a card was blocked.
type Block struct {
	Card  int
	Class rule.BlockClass
}

// History is what has happened in one repository, oldest first.
type History struct {
	Attempts []Attempt
	Blocks   []Block
}

// Occurrences lists the classes in attempts.
func Occurrences(attempts []Attempt) (occurrences []Occurrence) {
	for _, attempt := range attempts {
		for _, class := range slices.Compact([]Class{attempt.Cause, attempt.Outcome}) {
			if class != "" {
				occurrences = append(occurrences, Occurrence{Class: class, Card: attempt.Card})
			}
		}
	}
	return occurrences
}

// Share is some of the cards.
type Share struct {
	Cards int     `json:"cards" doc:"The number of such cards."`
	Rate  float64 `json:"rate" doc:"From 0 to 1."`
}

func (s Share) String() string { return fmt.Sprintf("%.0f%% (%d)", 100*s.Rate, s.Cards) }

// Rates say how some cards have fared.
type Rates struct {
	Cards     int   `json:"cards" doc:"The features and tasks that a coder has tried."`
	FirstTry  Share `json:"first_try" doc:"Those whose first try has needed no other, and no round."`
	Escalated Share `json:"escalated" doc:"Those that climbed to a higher tier."`
	Blocked   Share `json:"blocked" doc:"Those on which the work gave out and a person was needed."`
}

// CoderRates are those of the cards that a coder was the first to try.
type CoderRates struct {
	Coder string `json:"coder" doc:"The coder that tried these cards first."`
	Rates
}

// Report is the retro of one repository.
type Report struct {
	Rates
	Coders   []CoderRates `json:"coders" doc:"The same rates for each coder."`
	Failures []Setback    `json:"failures" doc:"What went wrong, by class."`
	Teaches  bool         `json:"teaches" doc:"Reviewers, the gate or CI have sent two or more cards back, so a coder may find lessons for AGENTS.md."`
}

// fate is how one card has fared.
type fate struct {
	first                       Attempt
	setBack, escalated, blocked bool
}

// Review sums a history up.
func Review(history History) Report {
	report := Report{Coders: []CoderRates{}, Failures: Group(Occurrences(history.Attempts))}
	sentBack := map[int]bool{}
	for _, attempt := range history.Attempts {
		if attempt.HasEvidence {
			sentBack[attempt.Card] = true
		}
	}
	report.Teaches = len(sentBack) >= job.MinLessonCards
	fates := fatesOf(history)
	byCoder := map[string][]*fate{}
	for _, card := range fates {
		byCoder[card.first.Coder] = append(byCoder[card.first.Coder], card)
	}
	report.Rates = ratesOf(slices.Collect(maps.Values(fates)))
	for _, coder := range slices.Sorted(maps.Keys(byCoder)) {
		report.Coders = append(report.Coders, CoderRates{Coder: coder, Rates: ratesOf(byCoder[coder])})
	}
	return report
}

func fatesOf(history History) map[int]*fate {
	fates := map[int]*fate{}
	for _, attempt := range history.Attempts {
		if fates[attempt.Card] == nil && attempt.isTry() {
			fates[attempt.Card] = &fate{first: attempt}
		}
		if card := fates[attempt.Card]; card != nil {
			card.setBack = card.setBack || attempt.Cause != "" || attempt.Outcome != "" && !attempt.wasPrevented()
			card.escalated = card.escalated || attempt.Tier > card.first.Tier
		}
	}
	for _, block := range history.Blocks {
		if card := fates[block.Card]; card != nil && block.Class.IsSetback() {
			card.blocked = true
		}
	}
	return fates
}

// isTry reports whether a coder had its chance at a card's main work.
func (a Attempt) isTry() bool {
	return (a.Kind == job.Build || a.Kind == job.Task) && a.Coder != "" && !a.wasPrevented()
}

// wasPrevented reports whether it failed through no fault of the coder's.
func (a Attempt) wasPrevented() bool {
	return slices.Contains([]job.FailureClass{job.Infrastructure, job.Unavailable, job.PreflightFailed}, job.FailureClass(a.Outcome))
}

func ratesOf(fates []*fate) Rates {
	share := func(counts func(*fate) bool) (s Share) {
		for _, card := range fates {
			if counts(card) {
				s.Cards++
			}
		}
		s.Rate = math.Round(1000*float64(s.Cards)/float64(max(len(fates), 1))) / 1000
		return s
	}
	return Rates{
		Cards:     len(fates),
		FirstTry:  share(func(card *fate) bool { return !card.setBack }),
		Escalated: share(func(card *fate) bool { return card.escalated }),
		Blocked:   share(func(card *fate) bool { return card.blocked }),
	}
}
