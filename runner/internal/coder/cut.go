package coder

import (
	"bufio"
	"unicode/utf8"
)

const (
	// keptOfString is how much is kept of each end of a long string in an agent's message. That is more than a transcript or
	// a reply shows, so no secret is shown with its other half cut off.
	//
	//drover:limit transcripts bytes
	keptOfString = maxMessageBytes + 64<<10
	// payloadDepth is where a tool call's input, output and content are: below the
	// message, its params and the call. All above it is needed to act on the message.
	payloadDepth = 4
	// maxPayload is the size from which the input, output or content of an agent's tool call loses its further entries.
	//
	//drover:limit transcripts bytes
	maxPayload = 1 << 20
	// maxLine is below the SDK's limit. What is still longer after cutting is no message.
	maxLine = 9 << 20
)

// readCutLine reads one line of JSON in bounded memory. Long strings lose their
// middle and long payloads their end, and the result is valid if the line was.
func readCutLine(from *bufio.Reader) ([]byte, error) {
	var line cutter
	for {
		c, err := from.ReadByte()
		switch {
		case err != nil && len(line.kept) == 0:
			return nil, err
		case (err != nil || c == '\n') && len(line.kept) >= maxLine:
			return nil, nil
		case err != nil || c == '\n':
			return line.kept, nil
		case len(line.kept) >= maxLine:
		case line.inString:
			line.takeInString(c)
		default:
			line.take(c)
		}
	}
}

type cutter struct {
	kept []byte

	depth        int
	payloadStart int
	// skipDepth is that of the array or object whose rest is being left out, or zero.
	skipDepth int

	inString bool
	// afterBackslash and hexDigitsDue say that an escape is under way.
	afterBackslash bool
	hexDigitsDue   int
	// marks are places between the string's characters, keptOfString apart.
	marks []int
}

func (l *cutter) keep(c byte) {
	if l.skipDepth == 0 {
		l.kept = append(l.kept, c)
	}
}

func (l *cutter) take(c byte) {
	switch c {
	case '"':
		l.inString = true
		l.marks = append(l.marks[:0], len(l.kept))
	case '{', '[':
		l.depth++
		if l.depth == payloadDepth {
			l.payloadStart = len(l.kept)
		}
	case '}', ']':
		if l.depth == l.skipDepth {
			l.skipDepth = 0
		}
		l.depth--
	case ',':
		if l.skipDepth == 0 && l.depth >= payloadDepth && len(l.kept)-l.payloadStart > maxPayload {
			l.skipDepth = l.depth
		}
	}
	l.keep(c)
}

func (l *cutter) takeInString(c byte) {
	switch {
	case l.afterBackslash:
		l.afterBackslash = false
		if c == 'u' {
			l.hexDigitsDue = 4
		}
	case l.hexDigitsDue > 0:
		l.hexDigitsDue--
	case c == '"':
		l.inString = false
	case utf8.RuneStart(c):
		l.afterBackslash = c == '\\'
		l.mark()
	}
	l.keep(c)
}

// mark drops the second of a string's three stretches whenever the third is full.
func (l *cutter) mark() {
	if len(l.kept)-l.marks[len(l.marks)-1] < keptOfString {
		return
	}
	if len(l.marks) == 3 {
		l.kept = append(l.kept[:l.marks[1]], l.kept[l.marks[2]:]...)
		l.marks = l.marks[:2]
	}
	l.marks = append(l.marks, len(l.kept))
}
