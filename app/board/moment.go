package board

import (
	"time"

	"github.com/drover/drover/app/forge"
)

// ClockDoubt is how much longer the order of two commands is in doubt when the service's clock differs from GitHub's,
// which tells only whole seconds.
//
//drover:limit comments
const ClockDoubt = 2 * time.Second

// Moment is when someone said something to a card. Two of them cannot always be
// told apart by At, so it also keeps the way that the word came.
type Moment struct {
	// At is by GitHub's clock, in whole seconds.
	At time.Time `json:"at"`
	// Comment is set for a command in a comment, and Label for a change of label.
	Comment forge.CommentID `json:"comment,omitempty"`
	Label   bool            `json:"label,omitempty"`
	// MadeAt is set for a request from the console or the API. It is by the service's clock.
	MadeAt time.Time `json:"made_at,omitzero"`
	// Via is set for a request that another Drover has passed on.
	Via forge.Login `json:"via,omitempty"`
	// HeardAt is when a pass took it in, by the service's clock.
	HeardAt time.Time `json:"heard_at,omitzero"`
}

// compare places a word that is being heard against one that was heard before.
// It is positive if the word surely came later, negative if it surely came
// earlier, and zero in doubt.
func (m Moment) compare(heard Moment) int {
	fromAPI := !m.MadeAt.IsZero()
	switch {
	case heard.At.IsZero():
		return 1
	case m.Comment != 0 && heard.Comment != 0:
		if m.Comment < heard.Comment {
			return -1
		}
		return 1
	case fromAPI && !heard.MadeAt.IsZero() && (m.Via == "" || m.Via == heard.Via):
		return 1 // The store hands these over in order, and so does another Drover.
	case fromAPI && !heard.MadeAt.IsZero():
		return m.MadeAt.Compare(heard.MadeAt)
	case fromAPI && m.MadeAt.After(heard.HeardAt):
		return 1
	case m.Comment != 0 && heard.Label && m.At.Equal(heard.At) && m.HeardAt.After(heard.HeardAt):
		return 1 // The read that showed the label would have shown the comment too.
	}
	return m.At.Compare(heard.At)
}

// advance keeps the later of the two.
func (m *Moment) advance(to Moment) {
	if to.compare(*m) >= 0 {
		*m = to
	}
}

// onGitHub moves a time from the service's clock to GitHub's. Only then may it be
// compared with a time that GitHub gave.
func (s situation) onGitHub(at time.Time) time.Time { return at.Add(s.Skew).Truncate(time.Second) }

// doubt is how far off onGitHub may be.
func (s situation) doubt() time.Duration {
	if s.Skew == 0 {
		return 0
	}
	return ClockDoubt
}

// momentOf takes a stop in an edited comment as given now, since the comment's
// time is that of its first text.
func (s situation) momentOf(command Request) Moment {
	if command.edited && command.Verb.Stops() {
		return Moment{At: s.onGitHub(s.now), HeardAt: s.now}
	}
	return Moment{At: command.At, Comment: command.comment, MadeAt: command.MadeAt, Via: command.Via, HeardAt: s.now}
}

func (s situation) momentOfLabel(change forge.Labelling) Moment {
	return Moment{At: change.At, Label: true, HeardAt: s.now}
}
