package board

import (
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	// settleTime is how long a write of unknown outcome gets to show up before
	// it is sent again. GitHub ends a request after ten seconds.
	settleTime = 12 * time.Second
	// lagTime is the pause before a stale read is repeated.
	lagTime = 2 * time.Second
)

// IntentKey names a write that must not happen twice.
type IntentKey string

const (
	statusKey       IntentKey = "status"
	closeIssueKey   IntentKey = "close-issue"
	deleteBranchKey IntentKey = "delete-branch"
)

// Intent is committed before its write is sent, so a pass that follows a crash
// knows that the write may have happened.
type Intent struct {
	SentAt time.Time `json:"sent_at,omitzero"`
	// Done is set once GitHub has confirmed the write or shown its effect.
	Done bool `json:"done,omitempty"`
}

func (k IntentKey) marker() string { return "<!-- drover:" + string(k) + " -->" }

// mark puts the marker first, where no quoted text can be.
func (k IntentKey) mark(body string) string { return k.marker() + "\n" + body }

// marked finds the App's own comments for a key. Anyone can type a marker.
func marked(comments []Comment, key IntentKey) []Comment {
	return slices.DeleteFunc(slices.Clone(comments), func(c Comment) bool {
		return !c.Ours || !strings.HasPrefix(c.Body, key.marker())
	})
}

// send writes something whose effect is not to be seen, unless an earlier try
// may still land.
func (s *situation) send(key IntentKey, write Write) {
	if settled := s.card.Intents[key].SentAt.Add(settleTime); s.now.Before(settled) {
		s.lookAgain(settled)
		return
	}
	s.card.intend(key, Intent{SentAt: s.now})
	s.write(write)
}

// postOnce posts a comment once, and lets a person delete it.
func (s *situation) postOnce(existing []Comment, post PostComment) {
	switch {
	case s.card.Intents[post.Key].Done:
	case len(marked(existing, post.Key)) > 0:
		s.card.intend(post.Key, Intent{Done: true})
	default:
		s.send(post.Key, post)
	}
}

// ensureOnce repeats a harmless write until it has taken effect, and never after.
func (s *situation) ensureOnce(key IntentKey, holds bool, write Write) {
	switch {
	case s.card.Intents[key].Done:
	case holds:
		s.card.intend(key, Intent{Done: true})
	default:
		s.write(write)
	}
}

func (c *Card) intend(key IntentKey, intent Intent) {
	if c.Intents == nil {
		c.Intents = map[IntentKey]Intent{}
	}
	c.Intents[key] = intent
}

// Receipt is what GitHub answered to a write.
type Receipt struct {
	// Pull is the number of a pull request that was opened.
	Pull int
}

// Confirm returns the card once GitHub has accepted a write.
func (c Card) Confirm(write Write, receipt Receipt) Card {
	c.Intents = maps.Clone(c.Intents)
	done := func(key IntentKey) { c.intend(key, Intent{SentAt: c.Intents[key].SentAt, Done: true}) }
	described := func() {
		build := *c.Build
		build.Described = true
		c.Build = &build
	}
	switch write := write.(type) {
	case PostComment:
		done(write.Key)
	case CloseIssue:
		done(closeIssueKey)
	case DeleteBranch:
		done(deleteBranchKey)
	case OpenPull:
		c.Pull = receipt.Pull
		described()
	case DescribePull:
		described()
	}
	return c
}
