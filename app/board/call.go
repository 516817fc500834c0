package board

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// EventCalled is recorded once for each cause for which a card needs a person. Notifications
// are made from it. A card's own history leaves it out, since other events say as much.
const EventCalled EventType = "needs-person"

// Call is what a card asks of a person.
type Call struct {
	Need rule.Need
	// Text is Drover's, on one line, and Words are the coder's.
	Text, Words string
}

// maxCallText bounds each text of a call.
const maxCallText = 1500

// event has the need, a colon and the text, and then the words on further lines.
func (c Call) event(at time.Time) Event {
	detail := fmt.Sprintf("%s: %s\n%s", c.Need, markdown.Cut(markdown.Line(c.Text), maxCallText), markdown.Cut(c.Words, maxCallText))
	return Event{Type: EventCalled, At: at, Detail: strings.TrimSpace(detail)}
}

// Call is what an EventCalled asks for.
func (e Event) Call() Call {
	line, words, _ := strings.Cut(e.Detail, "\n")
	need, text, _ := strings.Cut(line, ": ")
	return Call{Need: rule.Need(need), Text: text, Words: words}
}

// PastCall is a cause that a person has been called for.
type PastCall struct {
	// Cause is a digest.
	Cause string `json:"cause"`
	// EndedAt is zero while the cause stands.
	EndedAt time.Time `json:"ended_at,omitzero"`
}

const (
	// callMemory is how long a cause may lapse and still be the same one. A rerun of
	// CI interrupts the wait for a review, and each try of a coder lifts its block.
	callMemory   = 6 * time.Hour
	maxPastCalls = 8
)

// Calling returns the decision with an EventCalled if it leaves the card in need of a person
// for a new cause. It is asked at each commit, since a refused write blocks a card after Decide.
func (d Decision) Calling(was Card, now time.Time) Decision {
	call, cause := d.Card.call()
	_, causeWas := was.call()
	d.Card.Calls = was.Calls
	if d.Card.Lane.Finished() && cause == "" {
		d.Card.Calls = nil
		return d
	}
	// What comes back after a person has dealt with it is news.
	acted := slices.ContainsFunc(d.Events, Event.isPersonsMove)
	if cause == causeWas && !acted {
		return d
	}
	var calls []PastCall
	for _, past := range was.Calls {
		past.EndedAt = cmp.Or(past.EndedAt, now)
		if !acted && now.Sub(past.EndedAt) < callMemory {
			calls = append(calls, past)
		}
	}
	if cause != "" {
		isSame := func(past PastCall) bool { return past.Cause == cause }
		if cause != causeWas && !slices.ContainsFunc(calls, isSame) {
			d.Events = append(slices.Clip(d.Events), call.event(now))
		}
		calls = prose.Newest(slices.DeleteFunc(calls, isSame), []PastCall{{Cause: cause}}, maxPastCalls)
	}
	d.Card.Calls = calls
	return d
}

func (e Event) isPersonsMove() bool {
	return e.Type == EventCommand || e.Type == EventApproved || e.Type == EventAnswered
}

// call gives no cause if the card needs nobody. A cause leaves out what changes
// while one wait lasts, such as the reviewers who have yet to answer.
func (c Card) call() (call Call, cause string) {
	status := c.Shown()
	if !status.NeedsPerson() {
		return Call{}, ""
	}
	call = Call{Need: c.need(), Text: status.NextAction}
	about := ""
	if block := status.Block; block != nil {
		call.Text = prose.Sentence(block.Explanation()) + " " + status.NextAction
		call.Words = block.Words
		about = block.Reason + block.Words
	} else if call.Need == rule.NeedAction {
		about = status.NextAction
	}
	if c.WriteError != "" {
		about = string(rule.BlockGitHub) // GitHub's wording may vary for ever.
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%s %s %d %s", call.Need, c.Evidence.Head, c.Offers, about))
	return call, fmt.Sprintf("%.6x", digest)
}

func (c Card) need() rule.Need {
	switch status := c.Shown(); {
	case status.Block == nil:
		return cmp.Or(status.Need, rule.NeedAction)
	case status.Block.Class == rule.BlockQuestion:
		return rule.NeedAnswer
	default:
		return rule.NeedUnblock
	}
}

// waitForApproval is a wait for someone to accept or reject what the card has put before them.
func waitForApproval(lane Lane, format string, args ...any) step {
	waiting := waitForPerson(lane, format, args...)
	waiting.Need = rule.NeedApproval
	return waiting
}
