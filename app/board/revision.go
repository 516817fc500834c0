package board

import (
	"crypto/sha256"
	"fmt"
	"regexp"
)

// Revision names all that a person reads on a card before they approve it: the
// issue's title and body, what the card has put forward, an epic's sub-issues, and an adopted head.
type Revision string

// Revision is that of the card as surfaces show it.
func (c Card) Revision() Revision { return c.revisionWith(c.Text()) }

func (c Card) revisionWith(body string) Revision {
	var children []Key
	if c.Kind == Epic {
		children = c.Children
	}
	seen := fmt.Appendf(nil, "%q %q %q %q %v", c.Kind, c.Title, body, c.offered(), children)
	seen = append(seen, c.Adoption.Head...)
	// It is long enough that nobody can write a second text to match it.
	return Revision(fmt.Sprintf("%.16x", sha256.Sum256(seen)))
}

// offered is the commit, deliverable, draft or outline that waits for a verdict, if one does.
func (c Card) offered() string {
	switch {
	case c.HeldWork() != nil:
		return string(c.Held.Commit)
	case c.Deliverable != nil:
		return c.Deliverable.Text
	case c.hasDraft():
		return c.Refinement.Addition
	case c.Planning != nil && !c.planIsFinal():
		return c.Planning.asText()
	}
	return ""
}

// outdated says why a command is not about the card as it is now, if it is not.
func (d *decider) outdated(command Request) string {
	if command.Revision == "" {
		return ""
	}
	if d.card.Kind == Epic {
		d.card.noteChildren(d.children())
	}
	if command.Revision == d.card.revisionWith(d.Issue.Body) {
		return ""
	}
	return "The card has changed since you read it, so nothing was done. Read it again, then repeat the command."
}

// showText has an unfinished card show the text that an approval would be of.
func (d *decider) showText() {
	if d.card.Lane.Finished() {
		return
	}
	d.card.Draft = d.Issue.Body
	if approval := d.card.Approval; approval != nil && approval.Void == "" && approval.Body == d.Issue.Body {
		d.card.Draft = ""
	}
}

// Text is the issue's body, as the card shows it.
func (c Card) Text() string {
	if c.Approval != nil && c.Approval.Void == "" && c.Draft == "" {
		return c.Approval.Body
	}
	return c.Draft
}

var revisionForm = regexp.MustCompile(`^[0-9a-f]{32}$`)

// IsWellFormed reports whether some card could have this revision.
func (r Revision) IsWellFormed() bool { return revisionForm.MatchString(string(r)) }
