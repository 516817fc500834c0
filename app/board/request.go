package board

import (
	"fmt"
	"time"

	"github.com/drover/drover/app/job"
)

// RequestKey makes a request happen once, however often it is stored.
type RequestKey string

// Request is something for a card that exists only as an event, so it cannot be
// read from GitHub again. It is stored as JSON, and has one of Verb, Rescue and Note.
type Request struct {
	Key RequestKey `json:"key"`
	// Verb is a command of By's, given at At. It is ignored unless they are trusted.
	Verb Verb      `json:"verb,omitempty"`
	Text string    `json:"text,omitempty"`
	By   Login     `json:"by,omitempty"`
	At   time.Time `json:"at,omitzero"`

	Rescue *job.Rescue `json:"rescue,omitempty"`
	// Note is for the status comment, and holds nothing up.
	Note string `json:"note,omitempty"`
}

// takeRequests settles nothing. A command waits while the issue cannot be read.
func takeRequests(s *situation) bool {
	for _, request := range s.Requests {
		switch {
		case request.Rescue != nil:
			s.takeRescue(*request.Rescue)
		case request.Note != "":
			s.card.note(request.Note)
		case s.Issue == nil:
			continue
		case s.trusts(request.By):
			s.obey(request)
		}
		s.decision.Handled = append(s.decision.Handled, request.Key)
	}
	return false
}

func (s *situation) takeRescue(rescue job.Rescue) {
	if rescue.Problem != "" {
		s.card.note(rescue.Problem)
		s.stick(Block{Class: BlockStranded, Reason: rescue.Problem})
		return
	}
	s.record(Event{Type: EventRescued, Detail: rescue.Branch})
	s.card.note(fmt.Sprintf("Unfinished work was saved on the branch `%s`.", rescue.Branch))
}
