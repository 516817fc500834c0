package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

func newCardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "card CARD [VERB [TEXT...]]",
		Short:   "Show one card, or give it a command",
		Long:    "With a verb, this does what the comment '/drover VERB TEXT' would. 'drover card CARD help' lists the verbs.",
		Example: "  drover card 12\n  drover card acme/app#12\n  drover card acme/app#12 retry\n  drover card acme/app#12 answer use the second\n  drover card ghes:corp/auth#40 retry\n  drover card https://github.com/acme/app/issues/12 fix rename the flag",
	}
	c := newClient(cmd)
	var command commands.Command
	keyFlag(cmd, &command.Keyed)
	cmd.Flags().StringVar((*string)(&command.Revision), "revision", "", "refuse the command unless the card is still at this `revision`, as it was shown")
	cmd.ValidArgsFunction = complete(c.cardNames, verbNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("drover card takes " + aCard)
		}
		if command.Card = portfolio.Name(args[0]); len(args) == 1 {
			return present(cmd, c, catalog.Card, query.CardQuery{Card: command.Card}, showCard)
		}
		command.Verb, command.Text = board.Verb(args[1]), strings.Join(args[2:], " ")
		return present(cmd, c, catalog.Command, command, func(s *screen, out commands.Commanded) {
			switch {
			case out.Waiting != "":
				s.line("The command for %s is stored. %s", out.Card, out.Waiting)
			case out.Pending:
				s.line("The command for %s is stored, and the service will carry it out.", out.Card)
			default:
				s.line("%s", cmp.Or(out.Answer, fmt.Sprintf("%s: %s. %s", out.Card, out.Lane.Title(), out.NextAction)))
			}
		})
	}
	return cmd
}

func keyFlag(cmd *cobra.Command, keyed *commands.Keyed) {
	cmd.Flags().StringVar(&keyed.Key, "idempotency-key", "", "any `name`; running this again with the same one does nothing more")
}

// showDispatch is for a card that has no issue yet.
func showDispatch(s *screen, card query.Card) {
	s.line("%s  %s\n\n%s", card.Card, card.Title, card.NextAction)
	if card.Spec != "" {
		s.line("\n%s", card.Spec)
	}
	section(s, "Waits for", card.WaitsFor, s.neighbour)
	section(s, "Blocks", card.Blocks, s.neighbour)
}

func (s *screen) neighbour(n query.Neighbour) { s.row(n.Card, n.State, n.Lane, n.Title) }

func showCard(s *screen, card query.Card) {
	if card.Number == 0 {
		showDispatch(s, card)
		return
	}
	s.line("%s  %s\n%s\n", card.Card, card.Title, card.URL)
	if card.Remote != nil {
		s.provenance(*card.Remote)
	}
	s.row("Lane:", fmt.Sprintf("%s (%s, priority %d)", card.Lane.Title(), card.Kind, card.Priority))
	if card.Blocked != nil {
		s.row("Blocked:", fmt.Sprintf("%s: %s", card.Blocked.Class, card.Blocked.Reason))
	}
	s.row("Next:", card.NextAction)
	if card.PR != nil {
		s.row("Pull request:", fmt.Sprintf("#%d", *card.PR))
	}
	if len(card.FailedChecks) > 0 {
		s.row("Failed checks:", strings.Join(card.FailedChecks, ", "))
	}
	if card.Held != nil {
		s.row("Held:", card.Held.Reason)
		s.row("Diff:", card.Held.Diff)
	}
	if card.ApprovedBy != "" {
		s.row("Approved by:", card.ApprovedBy)
	}
	s.row("Revision:", card.Revision)
	s.row("Spent:", fmt.Sprintf("%s on runners, $%.2f reported", span(card.Usage.Seconds), card.Usage.CostUSD))
	if card.Blocked != nil && card.Blocked.Output != "" && card.Blocked.Words == "" {
		s.line("\n%s", card.Blocked.Output)
	}
	if card.Blocked != nil && card.Blocked.Words != "" {
		s.line("\nThe coder says:\n%s", card.Blocked.Words)
	}
	if card.Row.Summary().HasQuestion() {
		s.line("\nAnswer with: drover card %s answer TEXT", card.Card)
	}
	if card.Spec != "" {
		s.line("\n%s", card.Spec)
	}
	if card.Deliverable != nil {
		s.line("\nDeliverable:\n%s", card.Deliverable.Text)
	}
	if card.Draft != "" {
		s.line("\nDraft:\n%s", card.Draft)
	}
	if card.Outline != nil {
		s.outline(*card.Outline)
	}
	section(s, "Asked", card.Asks, func(ask query.Ask) {
		s.line("\n%s: %s\n%s", ask.By, ask.Question, cmp.Or(ask.Answer, ask.Problem, ask.NextAction))
	})
	if proof := card.Proof; proof != nil {
		section(s, "Proof of "+proof.Head.Short(), proof.Lines, func(line landing.ProofLine) { s.row(line.String()) })
	}
	section(s, "The coder's own evidence, in the console", card.Evidence, func(e query.CardExhibit) { s.row(e.Name) })
	section(s, "Checkup", card.Checkup, s.observation)
	section(s, "Requirements", card.Ledger, func(r query.Requirement) { s.row(r.ID, r.State, r.Text+" "+r.Reason) })
	section(s, "The coder's reading", card.Reading, func(criterion string) { s.row(criterion) })
	section(s, "Assumptions", card.Assumptions, func(assumption string) { s.row(assumption) })
	section(s, "Notes for the coder", card.Notes, s.note)
	section(s, "Files", card.Files, func(path string) { s.row(path) })
	section(s, "Sub-issues", card.SubIssues, func(row query.Row) { s.row(row.Card, row.Lane, row.Title) })
	section(s, "Waits for", card.WaitsFor, s.neighbour)
	section(s, "Blocks", card.Blocks, s.neighbour)
	section(s, "Worth knowing", card.Advice, func(advice string) { s.row(advice) })
	section(s, "Attempts", card.Attempts, func(run query.Run) { s.row(moment(run.StartedAt), run.Kind, run.Runner, outcomeOf(run)) })
	section(s, "History", card.History, func(e board.Event) { s.row(moment(e.At), e.Type, string(e.By), e.Detail) })
}

func (s *screen) note(note query.Note) {
	state := "pending"
	if note.Delivered {
		state = "delivered"
	} else if note.Missed {
		state = "not delivered"
	}
	s.row(moment(note.At), state, note.By, note.Text)
}

func section[T any](s *screen, heading string, items []T, show func(T)) {
	if len(items) > 0 {
		s.line("\n%s:", heading)
	}
	for _, item := range items {
		show(item)
	}
}

func moment(at time.Time) string { return at.Local().Format(time.DateTime) }

func span(seconds float64) time.Duration {
	return time.Duration(seconds * float64(time.Second)).Round(time.Second)
}
