package board

import (
	"cmp"
	"slices"

	"github.com/drover/drover/app/rule"
)

// Button is a command as the console offers it. The rows of commandTable hold them.
type Button struct {
	// Rank is its place among a card's buttons, lowest first.
	Rank  int
	Label string
	// Ask labels the field for the command's text, if it takes one.
	Ask string
	// Effect is shown before the command is sent. One without it is sent at once.
	Effect      string
	Destructive bool
	// Vouches is true for a button that is offered only beside the text that it
	// accepts, and that names the revision of that text.
	Vouches bool

	// fits says which unfinished cards have the button.
	fits func(Summary) bool
	// resolves says for which of those it is the way on. It may be nil.
	resolves func(Summary) bool
}

// CardButton is a Button on one card, with the command that it sends.
type CardButton struct {
	Button
	Verb Verb
	Text string
	// Primary is true if it resolves what the card waits for.
	Primary bool
}

// Summary is the part of a card that every list has, and that decides its buttons.
type Summary struct {
	Kind Kind
	Lane Lane
	// Block is empty for a card that is not blocked.
	Block       rule.BlockClass
	NeedsPerson bool
	// HoldsWork is true while a commit waits for someone to read its diff.
	HoldsWork bool
	Progress  Progress
}

// Buttons are the commands that fit the card.
func (c Summary) Buttons() []CardButton {
	if c.Lane.Finished() {
		return nil
	}
	var buttons []CardButton
	for _, row := range commandTable() {
		for _, form := range row.forms {
			if button := form.button; button != nil && button.fits(c) {
				primary := button.resolves != nil && button.resolves(c)
				buttons = append(buttons, CardButton{Button: *button, Verb: row.verb, Text: form.option, Primary: primary})
			}
		}
	}
	slices.SortStableFunc(buttons, func(a, b CardButton) int { return cmp.Compare(a.Rank, b.Rank) })
	return buttons
}

// Vouches reports whether the command's button must name the revision that was read.
func (v Verb) Vouches() bool {
	return slices.ContainsFunc(v.row().forms, func(form commandForm) bool { return form.button != nil && form.button.Vouches })
}

// HasOffer reports whether a diff, a draft, a deliverable or an outline waits for a verdict.
func (c Summary) HasOffer() bool {
	isJudged := c.Kind == Task || c.Kind == Plan && c.Progress.Total == 0
	return isPersonsTurn(c) && (c.HoldsWork || c.Lane == Backlog || c.Lane == InReview && isJudged)
}

// HasQuestion reports whether the coder waits for an answer.
func (c Summary) HasQuestion() bool { return c.Block == rule.BlockQuestion }

// CanBeSteered reports whether a coder is at work on the card, or will be.
func (c Summary) CanBeSteered() bool {
	isWorkedOn := c.Kind.HasPull() || c.Kind != Epic && c.Lane != InReview && c.Progress.Total == 0
	return isWorkedOn && isApproved(c) && !c.Lane.Finished() && !c.HasQuestion()
}

func anyCard(Summary) bool { return true }

func blockedAs(class rule.BlockClass) func(Summary) bool {
	return func(c Summary) bool { return c.Block == class }
}

func isApproved(c Summary) bool { return c.Lane != Backlog }
func isBlocked(c Summary) bool  { return isApproved(c) && c.Block != "" }
func canRetry(c Summary) bool   { return isBlocked(c) || c.Block == rule.BlockManual }
func isMendedOnCard(c Summary) bool {
	return c.Block.MendPlace() == rule.MendOnCard && !c.HasQuestion()
}
func isPersonsTurn(c Summary) bool { return c.NeedsPerson && c.Block == "" }
func hasOpenPull(c Summary) bool   { return c.Kind.HasPull() && c.Lane == InReview }
func canStartOver(c Summary) bool  { return c.Kind != Adopted && (hasOpenPull(c) || isBlocked(c)) }
func lacksApproval(c Summary) bool {
	return !isApproved(c) && c.Kind != Epic && c.Block != rule.BlockSpec
}
func mayBeThin(c Summary) bool      { return !isApproved(c) && !c.HasOffer() && c.Kind.HasReadyGate() }
func awaitsDelivery(c Summary) bool { return c.Kind == Task && isApproved(c) && c.Lane != InReview }

func awaitsApproval(c Summary) bool {
	return c.HasOffer() || c.Kind == Epic && (c.NeedsPerson || !isApproved(c))
}
