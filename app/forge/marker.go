package forge

import (
	"slices"
	"strings"
	"time"
)

// SettleTime is how long a write of unknown outcome gets to show up before it is
// sent again. GitHub ends a request after ten seconds.
const SettleTime = 12 * time.Second

// Marker is the hidden first line by which Drover knows a comment of its own.
type Marker string

// Line is the marker as an HTML comment.
func (m Marker) Line() string { return "<!-- drover:" + string(m) + " -->" }

// Mark puts the marker first, where no quoted text can be.
func (m Marker) Mark(body string) string { return m.Line() + "\n" + body }

// IsOn reports whether the App wrote the text with this marker. Anyone can type one.
func (m Marker) IsOn(text Writing) bool { return text.Ours && strings.HasPrefix(text.Body, m.Line()) }

// Find lists the App's comments that have the marker.
func (m Marker) Find(comments []Comment) []Comment {
	return slices.DeleteFunc(slices.Clone(comments), func(c Comment) bool { return !m.IsOn(c.Writing) })
}
