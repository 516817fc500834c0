package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/rule"
)

// Verb is the word after /drover.
type Verb string

// The verbs. Each has a row in commandTable.
const (
	VerbReady   Verb = "ready"
	VerbBacklog Verb = "backlog"
	VerbFix     Verb = "fix"
	VerbAnswer  Verb = "answer"
	VerbBlock   Verb = "block"
	VerbRetry   Verb = "retry"
	VerbCancel  Verb = "cancel"
	VerbRefine  Verb = "refine"
	VerbDeliver Verb = "deliver"
	VerbApprove Verb = "approve"
	VerbReject  Verb = "reject"
	VerbAsk     Verb = "ask"
	VerbReview  Verb = "review"
	VerbCarry   Verb = "carry"
	VerbOnboard Verb = "onboard"
	VerbHelp    Verb = "help"
)

// commandRow is all that Drover knows of a command. Help, completion and the
// console's buttons come from it.
type commandRow struct {
	verb   Verb
	effect commandEffect
	// obey carries the command out. It returns nothing, or says in Markdown why it has not.
	// It is nil for a one-off.
	obey  func(*decider, Request) string
	forms []commandForm
}

// commandEffect says when a command counts.
type commandEffect int

const (
	// movesCard is refused for a card that is closed or done.
	movesCard commandEffect = iota + 1
	// stopsCard wins when the order of two commands is in doubt. It counts on a closed
	// issue too, because that may be reopened.
	stopsCard
	// actsOnRepository counts whatever has become of the card.
	actsOnRepository
	// informs changes nothing about a card, and its answer is no refusal.
	informs
	// runsOneOff is for any issue or pull request, and never reaches a card.
	runsOneOff
)

// commandForm is one way to give a command, and one line of the help.
type commandForm struct {
	// option is a fixed word after the verb. argument names the text that the command
	// takes instead. Without one, what follows the verb is a remark to the coder.
	option, argument string
	help             string
	// button is nil for a form that the console does not offer on a card.
	button *Button
}

// commandTable lists the commands in the order of the help. It is a function
// because its rows lead to code that reads it, which Go allows no variable.
func commandTable() []commandRow {
	return []commandRow{
		{VerbReady, movesCard, (*decider).obeyReady, []commandForm{{
			help:   "Approves the issue as it reads now, as the label does",
			button: &Button{Rank: 4, Label: "Mark ready", Vouches: true, fits: lacksApproval, resolves: blockedAs(rule.BlockApproval)},
		}}},
		{VerbBacklog, stopsCard, (*decider).obeyBacklog, []commandForm{{
			help:   "Withdraws the approval and stops work",
			button: &Button{Rank: 10, Label: "Move to backlog", Effect: "The approval is withdrawn, and work stops.", fits: isApproved},
		}}},
		{VerbFix, movesCard, (*decider).obeyFix, []commandForm{{
			argument: "TEXT",
			help:     "Tells the running coder at once, or has a coder change the pull request as TEXT says, whoever opened it",
			button: &Button{
				Rank: 7, Label: "Request a fix", Ask: "What is to be changed?", fits: hasOpenPull,
				Effect: "A coder changes the pull request as you say.",
			},
		}}},
		{VerbAnswer, movesCard, (*decider).obeyAnswer, []commandForm{{
			argument: "TEXT",
			help:     "Answers the coder's question, as any comment does",
		}}},
		{VerbBlock, stopsCard, (*decider).obeyBlock, []commandForm{{
			argument: "WHY",
			help:     "Stops work until someone says `retry`",
			button:   &Button{Rank: 8, Label: "Block", Ask: "Why?", Effect: "Work stops until someone retries the card.", fits: isApproved},
		}}},
		{VerbRetry, movesCard, (*decider).obeyRetry, []commandForm{{
			help:   "Lifts any block and renews the budgets",
			button: &Button{Rank: 6, Label: "Retry", fits: canRetry, resolves: isMendedOnCard},
		}, {
			option: "fresh",
			help:   "The same, and starts over from the base; the old work is kept on a `stranded/` branch",
			button: &Button{
				Rank: 9, Label: "Start over", fits: canStartOver,
				Effect: "The card is built afresh from the base. The old work is kept on a `stranded/` branch.",
			},
		}}},
		{VerbCancel, stopsCard, (*decider).obeyCancel, []commandForm{{
			help: "Stops work, and closes the pull request and the issue; the branch is kept",
			button: &Button{
				Rank: 11, Label: "Cancel card", Destructive: true, fits: anyCard,
				Effect: "Work stops, and the pull request and the issue are closed. The branch is kept.",
			},
		}}},
		{VerbRefine, movesCard, (*decider).obeyRefine, []commandForm{{
			help:   "Has a coder draft the criteria and files that the issue lacks",
			button: &Button{Rank: 5, Label: "Refine", Vouches: true, fits: mayBeThin, resolves: blockedAs(rule.BlockSpec)},
		}}},
		{VerbDeliver, movesCard, (*decider).obeyDeliver, []commandForm{{
			argument: "TEXT",
			help:     "Hands in a task's deliverable",
			button: &Button{
				Rank: 3, Label: "Deliver", Ask: "The deliverable", fits: awaitsDelivery, resolves: isPersonsTurn,
				Effect: "The task then waits for someone to approve what you hand in.",
			},
		}}},
		{VerbApprove, movesCard, (*decider).obeyApprove, []commandForm{{
			help:   "Accepts a deliverable, a draft, an outline or a held diff, or starts an epic",
			button: &Button{Rank: 1, Label: "Approve", Vouches: true, fits: awaitsApproval, resolves: anyCard},
		}}},
		{VerbReject, stopsCard, (*decider).obeyReject, []commandForm{{
			argument: "WHY",
			help:     "Sends a deliverable, an outline or a held diff back, or drops a draft",
			button: &Button{
				Rank: 2, Label: "Reject", Ask: "What is wrong?", fits: Summary.HasOffer,
				Effect: "A deliverable, an outline or a diff goes back for another round. A draft is dropped.",
			},
		}}},
		{VerbAsk, runsOneOff, nil, []commandForm{{
			argument: "TEXT",
			help:     "Has a coder answer from the code and the thread, on any issue or pull request; it changes nothing",
			button: &Button{
				Rank: 7, Label: "Ask", Ask: "What do you want to know?", fits: anyCard,
				Effect: "A coder reads the code and answers, here and on the issue. It changes nothing.",
			},
		}}},
		{VerbReview, runsOneOff, nil, []commandForm{{
			argument: "[TEXT]",
			help:     "Has a coder review any pull request once, with comments on its lines; it changes nothing",
		}}},
		{VerbCarry, runsOneOff, nil, []commandForm{{
			argument: "[TEXT]",
			help:     "Takes a pull request that Drover cannot push to, such as a fork's, to a branch and a pull request of its own",
		}}},
		{VerbOnboard, actsOnRepository, (*decider).obeyOnboard, []commandForm{{
			help: "Checks the repository, and proposes what it lacks in a pull request",
		}}},
		{VerbHelp, informs, (*decider).obeyHelp, []commandForm{{help: "Shows this"}}},
	}
}

// row is the zero row for a verb that Drover does not know. A bare "/drover" asks for help.
func (v Verb) row() commandRow {
	for _, row := range commandTable() {
		if row.verb == cmp.Or(v, VerbHelp) {
			return row
		}
	}
	return commandRow{}
}

// Verbs lists every verb, by name.
func Verbs() []Verb {
	var verbs []Verb
	for _, row := range commandTable() {
		verbs = append(verbs, row.verb)
	}
	slices.Sort(verbs)
	return verbs
}

// Informs reports whether the command only asks for an answer.
func (v Verb) Informs() bool { return v.row().effect == informs }

// Stops reports whether the command holds work back.
func (v Verb) Stops() bool { return v.row().effect == stopsCard }

// consumes reports whether the text after the verb is part of the command, and not a remark.
func (v Verb) consumes(text string) bool {
	return v.isOption(text) || v.IsOneOff() || slices.ContainsFunc(v.row().forms, func(form commandForm) bool { return form.argument != "" })
}

// isOption reports whether the text after the verb is only one of its fixed words.
func (v Verb) isOption(text string) bool {
	return slices.ContainsFunc(v.row().forms, func(form commandForm) bool {
		return form.option != "" && strings.EqualFold(strings.Trim(text, "-.,:!"), form.option)
	})
}

// Help lists the commands in Markdown.
func Help() string {
	lines := []string{
		"Comment with one of these, on the issue or its pull request. Each takes write access.",
		"",
		"| Command | What it does |",
		"|---|---|",
	}
	for _, row := range commandTable() {
		for _, form := range row.forms {
			usage := strings.TrimSpace(string(row.verb) + " " + form.option + form.argument)
			lines = append(lines, fmt.Sprintf("| `/drover %s` | %s |", usage, form.help))
		}
	}
	return strings.Join(lines, "\n")
}
