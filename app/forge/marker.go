package forge

import (
	"slices"
	"strings"
)

// Marker is the hidden first line by which Drover knows a comment of its own.
type Marker string

// Line is the marker as an HTML comment.
func (m Marker) Line() string { return "<!-- drover:" + string(m) + " -->" }

// Mark puts the marker first, where no quoted text can be.
func (m Marker) Mark(body string) string { return m.Line() + "\n" + body }

// MarkerOf is the inverse of Mark. It is empty for a body that has no marker.
func MarkerOf(body string) Marker {
	line, _, _ := strings.Cut(body, "\n")
	name, opens := strings.CutPrefix(line, "<!-- drover:")
	name, _, closes := strings.Cut(name, " -->")
	if !opens || !closes {
		return ""
	}
	return Marker(name)
}

// IsOn reports whether the App wrote the text with this marker. Anyone can type one.
func (m Marker) IsOn(text Writing) bool { return text.Ours && strings.HasPrefix(text.Body, m.Line()) }

// Find lists the App's comments that have the marker.
func (m Marker) Find(comments []Comment) []Comment {
	return slices.DeleteFunc(slices.Clone(comments), func(c Comment) bool { return !m.IsOn(c.Writing) })
}
