package console

import (
	"errors"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/query"
)

// command is a button that says /drover VERB TEXT.
type command struct {
	Label string
	Verb  board.Verb
	// Text is fixed. Ask labels a field for it instead.
	Text, Ask string
	// Effect is shown before it is sent. A command without one is sent at once.
	Effect      string
	Destructive bool
	// Vouches is true for one that is offered only beside the text that it accepts, and names its revision.
	Vouches bool
	// fits says which unfinished cards have the button.
	fits func(query.Row) bool
	// resolves says for which of those it is the way on. It may be nil.
	resolves func(query.Row) bool
}

// commandButtons are in the order of their buttons. A new verb needs only an entry here.
var commandButtons = []command{
	{Label: "Approve", Verb: board.VerbApprove, Vouches: true, fits: awaitsApproval, resolves: awaitsApproval},
	{
		Label: "Reject", Verb: board.VerbReject, Ask: "What is wrong?", fits: hasOffer,
		Effect: "A deliverable or an outline goes back for another round. A draft is dropped.",
	},
	{
		Label: "Deliver", Verb: board.VerbDeliver, Ask: "The deliverable", fits: awaitsDelivery, resolves: func(row query.Row) bool { return row.NeedsPerson && row.Blocked == nil },
		Effect: "The task then waits for someone to approve what you hand in.",
	},
	{Label: "Mark ready", Verb: board.VerbReady, Vouches: true, fits: lacksApproval, resolves: blockedAs(board.BlockApproval)},
	{Label: "Refine", Verb: board.VerbRefine, Vouches: true, fits: mayBeThin, resolves: blockedAs(board.BlockSpec)},
	{Label: "Retry", Verb: board.VerbRetry, fits: isStuck, resolves: func(row query.Row) bool { return !blockedAs(mendedElsewhere...)(row) }},
	{
		Label: "Request a fix", Verb: board.VerbFix, Ask: "What is to be changed?", fits: hasPull,
		Effect: "A coder changes the pull request as you say.",
	},
	{
		Label: "Block", Verb: board.VerbBlock, Ask: "Why?", fits: isApproved,
		Effect: "Work stops until someone retries the card.",
	},
	{
		Label: "Start over", Verb: board.VerbRetry, Text: "fresh", fits: func(row query.Row) bool { return hasPull(row) || isStuck(row) },
		Effect: "The card is built afresh from the base. The old work is kept on a `stranded/` branch.",
	},
	{
		Label: "Move to backlog", Verb: board.VerbBacklog, fits: isApproved,
		Effect: "The approval is withdrawn, and work stops.",
	},
	{
		Label: "Cancel card", Verb: board.VerbCancel, Destructive: true, fits: func(query.Row) bool { return true },
		Effect: "Work stops, and the pull request and the issue are closed. The branch is kept.",
	},
}

// Blocks that a retry does not lift, by where their cause is mended.
var (
	mendedOnIssue   = []board.BlockClass{board.BlockSpec, board.BlockApproval, board.BlockDependency, board.BlockCycle}
	mendedInSetup   = []board.BlockClass{board.BlockPolicy, board.BlockPreflight, board.BlockInstallation, board.BlockGitHub}
	mendedOnRunner  = []board.BlockClass{board.BlockAuth}
	mendedElsewhere = slices.Concat(mendedOnIssue, mendedInSetup, mendedOnRunner)
)

func blockedAs(classes ...board.BlockClass) func(query.Row) bool {
	return func(row query.Row) bool { return row.Blocked != nil && slices.Contains(classes, row.Blocked.Class) }
}

func isApproved(row query.Row) bool { return row.Lane != board.Backlog }
func isStuck(row query.Row) bool    { return row.Blocked != nil && isApproved(row) }

func lacksApproval(row query.Row) bool {
	return !isApproved(row) && row.Kind != board.Epic && !blockedAs(board.BlockSpec)(row)
}

func hasPull(row query.Row) bool {
	return (row.Kind == board.Feature || row.Kind == board.Chore) && row.Lane == board.InReview
}

func mayBeThin(row query.Row) bool {
	return !isApproved(row) && !hasOffer(row) && (row.Kind == board.Feature || row.Kind == board.Task)
}

// hasOffer reports whether a draft, a deliverable or an outline waits for a verdict.
func hasOffer(row query.Row) bool {
	isJudged := row.Kind == board.Task || row.Kind == board.Plan && row.Progress.Total == 0
	return row.NeedsPerson && row.Blocked == nil && (row.Lane == board.Backlog || row.Lane == board.InReview && isJudged)
}

func awaitsApproval(row query.Row) bool {
	return hasOffer(row) || row.Kind == board.Epic && (row.NeedsPerson || !isApproved(row))
}

func awaitsDelivery(row query.Row) bool {
	return row.Kind == board.Task && isApproved(row) && row.Lane != board.InReview
}

// button is a command on one card.
type button struct {
	command
	Row query.Row
	// Primary is true for one that resolves what the card waits for.
	Primary bool
	// Revision is that of the text beside it.
	Revision board.Revision
}

// Beside is the button on the page that shows a card's text.
func (b button) Beside(revision board.Revision) button {
	b.Revision = revision
	return b
}

// Buttons are those that the viewer may press on a card.
func (v viewer) Buttons(row query.Row) (buttons []button) {
	if row.Lane.Finished() || !v.May(row.Repo) {
		return nil
	}
	for _, c := range commandButtons {
		if c.fits(row) {
			buttons = append(buttons, button{command: c, Row: row, Primary: c.resolves != nil && c.resolves(row)})
		}
	}
	return buttons
}

// link is a button that leads somewhere.
type link struct{ Label, URL string }

// remedy is where to go to deal with what a card waits for.
func (c *Console) remedy(row query.Row) link {
	switch {
	case hasOffer(row):
		return link{"Read it", cardPath(row.Card)}
	case blockedAs(mendedOnIssue...)(row):
		return link{"Open issue", c.onGitHub(row.Repo, "issues", row.Number)}
	case blockedAs(mendedInSetup...)(row):
		return link{"See repository", repoPath(row.Repo)}
	case blockedAs(mendedOnRunner...)(row):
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
	vouches := slices.ContainsFunc(commandButtons, func(c command) bool { return c.Vouches && c.Verb == in.Verb })
	if vouches && in.Revision == "" {
		return "", query.Invalid.Errorf("this page is out of date; reload it, and read the card again")
	}
	done, err := c.Cases.Command(v.Context(), v.Writer(), in)
	if done.Pending {
		return "Sent. The card will follow in a moment.", err
	}
	return string(done.Card) + ": " + done.NextAction, err
}
