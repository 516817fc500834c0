package board

import (
	"fmt"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/prose"
)

// missedNotes names the notes that no run is left to hear, as in "1 note by `ada`".
// It is empty when there are none.
func (c Card) missedNotes() string {
	var authors []string
	for _, note := range c.NotesToCoder() {
		if note.Missed {
			authors = append(authors, note.Author)
		}
	}
	if authors == nil {
		return ""
	}
	return prose.Counted(len(authors), "note") + " by " + prose.Quoted(authors)
}

// noteAdvice says why notes have not reached a coder, and what can be done about it.
func (s situation) noteAdvice() []string {
	switch missed := s.card.missedNotes(); {
	case missed == "":
		return s.withheldNoteAdvice()
	case s.card.planIsFinal():
		return []string{"The plan was made without " + missed + ". Edit its issues instead."}
	default:
		return []string{"The coder did not hear " + missed + ". After `/drover reject WHY` the next run does."}
	}
}

// withheldNoteAdvice is for the notes that maySteer has kept from the job under way.
func (s situation) withheldNoteAdvice() []string {
	if s.Issue == nil || s.Job == nil || !s.Job.takesNotes() {
		return nil
	}
	order := s.Job.Order
	var advice []string
	for _, note := range s.card.NotesToCoder() {
		isThis := func(remark job.Remark) bool { return remark.ID == note.ID }
		isGiven := slices.ContainsFunc(slices.Concat(order.Thread.Remarks, order.Steering), isThis) || isFeedback(note.Remark, order.Feedback)
		if !note.Delivered && !isGiven && !s.maySteer(note.Remark) {
			advice = append(advice, fmt.Sprintf("A note by `%s` quotes words that nobody with write access wrote here, so it waits for the next job, "+
				"to protect CI's secrets. To reach the coder now, say it in your own words.", note.Author))
		}
	}
	return advice
}
