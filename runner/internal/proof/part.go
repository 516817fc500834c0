package proof

import (
	"slices"
	"strings"
)

// part is what belongs to the gate in a file that also has code or dependencies.
type part struct {
	// find returns where its pieces start and end, in order.
	find func(text string) [][]int
	// movable says that a piece means the same at the end of the file.
	movable bool
	// entries, if set, lists the members of a workspace. Losing one takes its tests from the gate.
	entries func(text string) []string
	// graft, if set, takes the place of swapping the pieces.
	graft func(into, from string) (string, bool)
}

func (p *part) pieces(text string) []string {
	var pieces []string
	for _, span := range p.find(text) {
		pieces = append(pieces, text[span[0]:span[1]])
	}
	return pieces
}

func (p *part) text(of version) string { return strings.Join(p.pieces(of.Text), "\n") }

func (p *part) differs(e edit) bool {
	return e.Old.Unread || e.New.Unread || !slices.Equal(p.pieces(e.Old.Text), p.pieces(e.New.Text)) || p.losesEntry(e.New.Text, e.Old.Text)
}

func (p *part) losesEntry(text, other string) bool {
	if p.entries == nil {
		return false
	}
	return len(linesBeyond(strings.Join(p.entries(other), "\n"), strings.Join(p.entries(text), "\n"))) > 0
}

// transplant returns one version of a file with the part of another. Where that cannot be
// done, it returns all of the other, under the first one's path.
func (p *part) transplant(into, from version) version {
	from.Path = into.Path
	if !into.Exists() || !from.Exists() || into.Unread || from.Unread || p.losesEntry(into.Text, from.Text) {
		return from
	}
	text, ok := p.swapPieces(into.Text, from.Text)
	if !ok {
		return from
	}
	return version{Path: into.Path, Mode: into.Mode, Text: text}
}

// swapPieces keeps each piece in its place if it can, since a gate may check the formatting.
func (p *part) swapPieces(into, from string) (string, bool) {
	if p.graft != nil {
		return p.graft(into, from)
	}
	spans := p.find(into)
	pieces := p.pieces(from)
	inPlace := len(spans) == len(pieces)
	if !inPlace && !p.movable {
		return "", false
	}
	var text strings.Builder
	rest := 0
	for i, span := range spans {
		if inPlace {
			text.WriteString(into[rest:span[0]] + pieces[i])
		} else {
			text.WriteString(strings.TrimRight(into[rest:span[0]], "\r\n"))
		}
		rest = span[1]
	}
	text.WriteString(into[rest:])
	if inPlace {
		return text.String(), true
	}
	return strings.Join(append([]string{strings.TrimSpace(text.String())}, pieces...), "\n\n") + "\n", true
}
