package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/prose"
)

const noGateAdvice = "No gate was found, so nothing has checked this change. Set `gate` in `" + policy.Path + "`."

// pullBody is what the pull request should say, before people's edits. It is made
// afresh on every pass and written when it differs, so no part of it may depend on
// the time. GitHub may copy it into a commit, where code spans stop no keyword.
func (s situation) pullBody() string {
	build := s.card.Build
	var opening, body prose.Page
	if s.card.Kind == Chore {
		s.describeChore(&body)
	} else {
		s.describeStack(&opening)
		s.describeProof(&opening)
		s.describeProofsHold(&opening)
		s.describeExhibits(&opening)
		describeChange(*build, &opening, &body, s.card.Number)
		s.describeRequirements(&body)
		describeReading(*build, &body)
		describeAssumptions(*build, &body)
		s.describeUnheard(&body)
		s.describeGate(&body)
		s.describeNotes(&body)
		s.describeCredit(&body)
	}
	whole := fmt.Sprintf("%s\n\nCloses #%d.\n\n%s", job.Inert(opening.String()), s.card.Number, job.Inert(body.String()))
	return strings.TrimLeft(whole, "\n")
}

// describeChange gives the coder's words, which follow the repository's template if it has one.
// The opening gets those that come before the place for the issue.
func describeChange(b landing.Build, opening, body *prose.Page, issue int) {
	before, after := aroundIssue(b.Summary, issue)
	before = markdown.Description(before, b.Links)
	after = markdown.Description(after, b.Links)
	if before == "" {
		after = headed(after)
	}
	opening.Add(headed(before))
	body.Add(after)
}

// headed gives a description a heading, unless it starts with one or is empty.
func headed(description string) string {
	if description == "" || strings.HasPrefix(description, "#") || strings.HasPrefix(description, "**") {
		return description
	}
	return "## Summary\n\n" + description
}

func (s situation) describeRequirements(body *prose.Page) {
	build := s.card.Build
	if len(build.Brief.Requirements) == 0 {
		return
	}
	ledger := build.Latest().Ledger
	var rows []string
	for _, requirement := range build.Brief.Requirements {
		rows = append(rows, requirementRow(requirement, ledger, s.whyDraft()))
	}
	body.Paragraph("## Requirements")
	body.List(rows)
	if len(ledger) == 0 {
		body.Paragraph("The coder did not report on them.")
	}
}

func (s situation) describeGate(body *prose.Page) {
	build := s.card.Build
	latest := build.Latest()
	body.Paragraph("## Gate")
	body.Paragraph("%s", gateSentence(latest.Gate, latest.Head, s.whyDraft()))
	body.Output(latest.Gate.Output)
	if offer := latest.Gate.Offer; offer != "" {
		body.Paragraph("A coder worked the commands out, and they passed on the base. To keep them, put this in `%s`:", policy.Path)
		body.Paragraph("%s", markdown.Block(strings.TrimSpace(offer)))
	}
	// A first try needs no remark, and a round's verdict is not the search's.
	if search := build.Search; search != nil && search.Generations > 1 && latest.Head == build.Head {
		body.Paragraph("%s", markdown.Text(search.String()))
	}
}

func describeAssumptions(b landing.Build, body *prose.Page) {
	if len(b.Assumptions) > 0 {
		body.Paragraph("## Assumptions")
		body.List(b.Assumptions)
	}
}

func (s situation) describeNotes(body *prose.Page) {
	if notes := slices.Concat(s.card.Build.Notes, s.refusalNotes()); len(notes) > 0 {
		body.Paragraph("## Worth knowing")
		body.List(notes)
	}
}

func (s situation) describeCredit(body *prose.Page) {
	build := s.card.Build
	// The time leaves out later runs of the gate, which are not worth a write.
	usage := s.card.Total
	usage.Seconds = cmp.Or(build.Seconds, usage.Seconds)
	credit := fmt.Sprintf("Written by %s in %s.", markdown.Code(build.Coder), describeUsage(usage))
	if by := s.card.Approval.By; !by.IsToken() {
		credit += fmt.Sprintf(" The issue was approved by %s.", mention(by))
	}
	body.Paragraph("<sub>%s</sub>", credit)
}

// whyDraft ends a sentence about unfinished work, while that keeps the pull request a draft.
func (s situation) whyDraft() string {
	if s.card.Build.Unfinished() && (s.Pull == nil || s.Pull.Draft) {
		return ", so this pull request is a draft"
	}
	return ""
}

func requirementRow(requirement job.Requirement, ledger []job.Disposition, whyDraft string) string {
	row := requirement.ID + ": " + requirement.Text
	at := slices.IndexFunc(ledger, func(d job.Disposition) bool { return d.ID == requirement.ID })
	switch {
	case at < 0:
		return row
	case ledger[at].State == job.Done:
		return "✅ " + row
	case ledger[at].State == job.Declined:
		return "🚫 " + row + " — declined: " + ledger[at].Reason
	case ledger[at].Reason != "":
		return "⬜ " + row + " — the goal check finds it unmet" + whyDraft + ": " + ledger[at].Reason
	}
	return "⬜ " + row + " — still open" + whyDraft
}

func gateSentence(gate job.Gate, head job.SHA, whyDraft string) string {
	command := markdown.Command(gate.Command)
	commit := markdown.Text(head.Short())
	switch gate.Verdict {
	case job.Passed:
		return fmt.Sprintf("✅ %s passed on %s.", command, commit)
	case job.Failed:
		return fmt.Sprintf("❌ %s failed on %s%s.", command, commit, whyDraft)
	case job.GateOff:
		return "The policy asks for no gate."
	case job.GateNotFound:
		return "⚠️ " + noGateAdvice
	default:
		return fmt.Sprintf("⚠️ %s was stopped before it gave a verdict on %s.", command, commit)
	}
}

func describeUsage(usage job.Usage) string {
	took := max(job.Seconds(usage.Seconds).Duration().Round(time.Second), time.Second).String()
	if usage.CostUSD > 0 {
		return fmt.Sprintf("%s, at a reported cost of $%.2f", took, usage.CostUSD)
	}
	return took
}

// coAuthor is how a commit credits whoever approved the card. It is empty for a
// bot, a token, or an account that is gone.
func (s situation) coAuthor() job.Identity {
	by := s.card.Approver()
	person, known := s.Issue.People[by]
	if !known {
		return job.Identity{}
	}
	name := markdown.Line(strings.NewReplacer("<", "", ">", "").Replace(person.Name))
	person.Name = cmp.Or(job.Inert(name), string(by))
	return person
}
