package gitrelay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	flush = "0000"
	// maxPayload is git's limit on one pkt-line, less its four bytes of length.
	maxPayload = 65516
)

var errMalformed = errors.New("malformed git request")

// readLine reads one pkt-line without its newline. At a flush, more is false.
func readLine(r io.Reader) (line string, more bool, err error) {
	var prefix [4]byte
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return "", false, fmt.Errorf("%w: %w", errMalformed, err)
	}
	if string(prefix[:]) == flush {
		return "", false, nil
	}
	length, err := strconv.ParseUint(string(prefix[:]), 16, 16)
	if err != nil || length <= 4 || length-4 > maxPayload {
		return "", false, fmt.Errorf("%w: %q is not a line's length", errMalformed, prefix)
	}
	payload := make([]byte, length-4)
	if _, err := io.ReadFull(r, payload); err != nil {
		return "", false, fmt.Errorf("%w: %w", errMalformed, err)
	}
	return strings.TrimSuffix(string(payload), "\n"), true, nil
}

// lines builds a message out of pkt-lines.
type lines struct{ bytes.Buffer }

func (l *lines) add(payload string) { fmt.Fprintf(l, "%04x%s", len(payload)+4, payload) }

func (l *lines) flush() { l.WriteString(flush) }
