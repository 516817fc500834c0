package console

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
)

// button is a command on one card.
type button struct {
	board.CardButton
	Row query.Row
	// Revision is that of the text beside it.
	Revision board.Revision
}

// Beside is the button on the page that shows a card's text.
func (b button) Beside(revision board.Revision) button {
	b.Revision = revision
	return b
}

// IsOnRow reports whether a list shows the button: it is the way on, or the row names it and it takes one press.
func (b button) IsOnRow() bool {
	isNamed := strings.Contains(say(b.Row, b.Row.NextAction), quote(b.Label))
	return !b.Vouches && (b.Primary || isNamed && b.Effect == "")
}

// Buttons are those that the viewer may press on a card.
func (v viewer) Buttons(row query.Row) []button {
	if !v.May(row.Repo) {
		return nil
	}
	return buttonsOf(row)
}

func buttonsOf(row query.Row) (buttons []button) {
	for _, offered := range row.Summary().Buttons() {
		buttons = append(buttons, button{CardButton: offered, Row: row})
	}
	return buttons
}

// link is a button that leads somewhere.
type link struct{ Label, URL string }

// remedy is where to go to deal with what a card waits for.
func (c *Console) remedy(row query.Row) link {
	card := row.Summary()
	switch place := card.Block.MendPlace(); {
	case card.HasOffer():
		return link{"Read it", cardPath(row.Card)}
	case row.ActOn != 0:
		return link{fmt.Sprintf("Open epic #%d", row.ActOn), numberedCardPath(row.Repo, row.ActOn)}
	case place == rule.MendOnIssue && row.Kind != board.Adopted:
		return link{"Open issue", c.onGitHub(row.Repo, "issues", row.Number)}
	case place == rule.MendInRepository:
		return link{"See repository", repoPath(row.Repo)}
	case place == rule.MendOnRunner:
		return link{"See runners", "/runners"}
	case row.PR != nil:
		return link{"Open pull request", c.onGitHub(row.Repo, "pull", *row.PR)}
	}
	return link{"See card", cardPath(row.Card)}
}

var errReadOnly = errors.New("this takes write access to the repository")

func (c *Console) command(v visit) (string, error) {
	if !v.May(v.repo()) {
		return "", errReadOnly
	}
	in := commands.Command{Card: v.card().Card, Verb: board.Verb(v.FormValue("verb")), Text: v.FormValue("text"), Revision: board.Revision(v.FormValue("revision"))}
	in.Key = v.submission.Key
	if in.Verb.Vouches() && in.Revision == "" {
		return "", query.Invalid.Errorf("this page is out of date; reload it, and read the card again")
	}
	done, err := c.Cases.Command(v.Context(), v.Writer(), in)
	if refused, isRefusal := errors.AsType[*query.Error](err); isRefusal {
		return "", refused.Fault.Errorf("%s", c.sayOfCard(v, refused.Message))
	}
	if err != nil {
		return "", err
	}
	if done.Pending {
		return cmp.Or(done.Waiting, "Sent. The card will follow in a moment."), nil
	}
	return string(done.Card) + ": " + c.sayOfCard(v, cmp.Or(done.Answer, done.NextAction)), nil
}

// sayOfCard is say for what came of a command. That must be told even if the card cannot be read.
func (c *Console) sayOfCard(v visit, text string) string {
	card, err := c.Cases.Card(v.Context(), v.Reader(), v.card())
	if err != nil {
		return text
	}
	return say(card.Row, text)
}
