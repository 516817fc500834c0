package job

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Limits on what a Teach proposes.
const (
	// MinLessonCards is the number of cards on which a mistake stops being bad luck, and can become a lesson.
	//
	//drover:limit lessons
	MinLessonCards = 2
	// MaxLessons is the most lessons in one proposal. Further ones are left out.
	//
	//drover:limit lessons
	MaxLessons = 8
	// MaxLesson is the longest lesson. A coder who writes a longer one is asked again.
	//
	//drover:limit lessons bytes
	MaxLesson = 300
)

// LessonID names one of Drover's own lessons.
type LessonID string

// Lesson is advice for a coder. One with an ID is in Drover's own words. Any other
// was drafted by a coder, and reaches a prompt only from a file that a person has merged.
type Lesson struct {
	ID      LessonID     `json:"id,omitempty" doc:"Names the lesson."`
	Text    string       `json:"text" doc:"The lesson."`
	Cards   []int        `json:"cards,omitempty" doc:"The numbers of the cards that show it."`
	Drawn   []EvidenceID `json:"drawn,omitempty" doc:"The ids of the evidence from those cards."`
	Example string       `json:"example,omitempty" doc:"The start of one piece of that evidence. It tells a later coder what the lesson was about, in words that no coder wrote."`
}

// Citation names the lesson's cards, as in "(#3, #5)".
func (l Lesson) Citation() string {
	var cards []string
	for _, number := range l.Cards {
		cards = append(cards, fmt.Sprint("#", number))
	}
	return "(" + strings.Join(cards, ", ") + ")"
}

// Study is what the coder of a Teach learns from.
type Study struct {
	// Evidence comes newest first.
	Evidence []Evidence `json:"evidence,omitempty"`
	// Decided are the lessons of earlier proposals, which people have merged, struck out or rejected.
	Decided []Lesson `json:"decided,omitempty"`
}

// Evidence is one thing that was asked of a card's work, or that refused it.
type Evidence struct {
	Card   int            `json:"card"`
	Source EvidenceSource `json:"source"`
	Text   string         `json:"text"`
	// Siblings are the ids of the private repositories that the text may quote.
	Siblings []int64 `json:"siblings,omitempty"`
}

// EvidenceSource says who is behind a piece of evidence.
type EvidenceSource string

// The sources.
const (
	FromPerson EvidenceSource = "person"
	// FromBot is one of the policy's trust.reviewers.
	FromBot EvidenceSource = "bot"
	// FromGate and FromCI are output, which any code may have written.
	FromGate EvidenceSource = "gate"
	FromCI   EvidenceSource = "ci"
)

// EvidenceID is the same in every study.
type EvidenceID string

// ID is made from the card and the text.
func (e Evidence) ID() EvidenceID {
	return EvidenceID(fmt.Sprintf("%d-%.4x", e.Card, sha256.Sum256([]byte(e.Text))))
}

// Within leaves out the evidence that may quote a private repository other than these siblings.
func (s Study) Within(siblings Siblings) Study {
	given := siblings.PrivateIDs()
	s.Evidence = slices.DeleteFunc(slices.Clone(s.Evidence), func(evidence Evidence) bool {
		return slices.ContainsFunc(evidence.Siblings, func(id int64) bool { return !slices.Contains(given, id) })
	})
	return s
}

// Cards counts those that the evidence is from.
func (s Study) Cards() int {
	cards := map[int]bool{}
	for _, evidence := range s.Evidence {
		cards[evidence.Card] = true
	}
	return len(cards)
}
