package query

import (
	"fmt"
	"regexp"

	"github.com/drover/drover/app/portfolio"
)

// Error is a refusal that is the caller's to mend, and that they may be shown.
type Error struct {
	Fault   Fault
	Message string
	// Path is the cycle that a link would close.
	Path []portfolio.Name
}

func (e *Error) Error() string { return e.Message }

// Fault says what is wrong with a request.
type Fault int

// The faults.
const (
	Invalid Fault = iota
	NotFound
	Conflict
)

// Errorf makes an Error.
func (f Fault) Errorf(format string, args ...any) error {
	return &Error{Fault: f, Message: fmt.Sprintf(format, args...)}
}

// Each of these is the one answer both for what does not exist and for what is
// outside the caller's scope, so that neither gives the other away.
var (
	ErrNoCard  = NotFound.Errorf("no such card; an issue becomes one when it is labelled ready or backlog, and a pull request goes by its issue's number")
	ErrNoBoard = NotFound.Errorf("no such board; name a repository that the App is installed on, as owner/name")
)

// ErrPlanned is the answer to what takes an issue, for a card that has none yet.
var ErrPlanned = NotFound.Errorf("a planned card has no issue yet; read it to see what it waits for, or remove its links to withdraw it")

var errRemote = Invalid.Errorf("a remote gives its cards one by one, or as the list of one board; the rest is read on the remote itself")

// bounded gives a number that the caller may have left out.
func bounded(field string, asked, usual, most int) (int, error) {
	switch {
	case asked == 0:
		return usual, nil
	case asked < 0 || asked > most:
		return 0, Invalid.Errorf("%s must be between 1 and %d", field, most)
	}
	return asked, nil
}

var key = regexp.MustCompile(`^` + portfolio.KeyPattern + `$`)

// CheckKey checks a name that the caller has chosen.
func CheckKey(field, text string) error {
	if !key.MatchString(text) {
		return Invalid.Errorf("%s takes up to 100 letters, digits, dots, colons, dashes and underscores", field)
	}
	return nil
}
