package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/policy"
)

const noGateAdvice = "No gate was found, so nothing has checked this change. Set `gate` in `" + policy.Path + "`."

// maxList keeps a list well inside GitHub's 65,536 characters for a whole body.
const maxList = 20_000

// pullBody is what the pull request should say, before people's edits. It is made
// afresh on every pass and written when it differs, so no part of it may depend on
// the time. GitHub may copy it into a commit, where code spans stop no keyword.
func (s *situation) pullBody() string {
	build := s.card.Build
	var opening, body page
	if s.card.Kind == Chore {
		s.describeChore(&body)
	} else {
		build.describeChange(&opening, &body, s.card.Number)
		s.describeRequirements(&body)
		build.describeReading(&body)
		s.describeUnheard(&body)
		s.describeGate(&body)
		build.describeNotes(&body)
		s.describeCredit(&body)
	}
	whole := fmt.Sprintf("%s\n\nCloses #%d.\n\n%s", job.Inert(opening.String()), s.card.Number, job.Inert(body.String()))
	return strings.TrimLeft(whole, "\n")
}

// describeChange gives the coder's words, which follow the repository's template if it has one.
// The opening gets those that come before the place for the issue.
func (b Build) describeChange(opening, body *page, issue int) {
	before, after := aroundIssue(b.Summary, issue)
	before = markdown.Description(before, b.Links)
	after = markdown.Description(after, b.Links)
	if before == "" {
		after = headed(after)
	}
	opening.add(headed(before))
	body.add(after)
}

// headed gives a description a heading, unless it starts with one or is empty.
func headed(description string) string {
	if description == "" || strings.HasPrefix(description, "#") || strings.HasPrefix(description, "**") {
		return description
	}
	return "## Summary\n\n" + description
}

func (s *situation) describeRequirements(body *page) {
	build := s.card.Build
	if len(build.Brief.Requirements) == 0 {
		return
	}
	ledger := build.Latest().Ledger
	var rows []string
	for _, requirement := range build.Brief.Requirements {
		rows = append(rows, requirementRow(requirement, ledger, s.whyDraft()))
	}
	body.paragraph("## Requirements")
	body.list(rows)
	if len(ledger) == 0 {
		body.paragraph("The coder did not report on them.")
	}
}

func (s *situation) describeGate(body *page) {
	build := s.card.Build
	latest := build.Latest()
	body.paragraph("## Gate")
	body.paragraph("%s", gateSentence(latest.Gate, latest.Head, s.whyDraft()))
	body.output(latest.Gate.Output)
	if offer := latest.Gate.Offer; offer != "" {
		body.paragraph("A coder worked the commands out, and they passed on the base. To keep them, put this in `%s`:", policy.Path)
		body.paragraph("%s", markdown.Block(strings.TrimSpace(offer)))
	}
	// A first try needs no remark, and a round's verdict is not the search's.
	if search := build.Search; search != nil && search.Generations > 1 && latest.Head == build.Head {
		body.paragraph("%s", markdown.Text(search.String()))
	}
}

func (b Build) describeNotes(body *page) {
	if len(b.Notes) > 0 {
		body.paragraph("## Worth knowing")
		body.list(b.Notes)
	}
}

func (s *situation) describeCredit(body *page) {
	build := s.card.Build
	// The time leaves out later runs of the gate, which are not worth a write.
	usage := s.card.Total
	usage.Seconds = cmp.Or(build.Seconds, usage.Seconds)
	credit := fmt.Sprintf("Written by %s in %s.", markdown.Code(build.Coder), describeUsage(usage))
	if by := s.card.Approval.By; !by.IsToken() {
		credit += fmt.Sprintf(" The issue was approved by %s.", mention(by))
	}
	body.paragraph("<sub>%s</sub>", credit)
}

// whyDraft ends a sentence about unfinished work, while that keeps the pull request a draft.
func (s *situation) whyDraft() string {
	if s.card.Build.isUnfinished() && (s.Pull == nil || s.Pull.Draft) {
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
	command, commit := markdown.Code(gate.Command), markdown.Text(head.Short())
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

// page builds Markdown out of blocks.
type page struct{ blocks []string }

// paragraph takes Markdown, so the caller escapes what it puts in.
func (p *page) paragraph(format string, args ...any) {
	p.blocks = append(p.blocks, fmt.Sprintf(format, args...))
}

// add takes Markdown, which may be empty.
func (p *page) add(block string) {
	if block != "" {
		p.blocks = append(p.blocks, block)
	}
}

// list takes plain text.
func (p *page) list(items []string) {
	var rows []string
	size := 0
	for i, item := range items {
		row := "- " + markdown.Text(item)
		if size += len(row); size > maxList {
			rows = append(rows, fmt.Sprintf("- and %d more", len(items)-i))
			break
		}
		rows = append(rows, row)
	}
	if len(rows) > 0 {
		p.paragraph("%s", strings.Join(rows, "\n"))
	}
}

// output folds a command's output away.
func (p *page) output(text string) {
	if strings.TrimSpace(text) != "" {
		p.paragraph("<details><summary>Output</summary>\n\n%s\n\n</details>", markdown.Block(text))
	}
}

func (p *page) String() string { return strings.Join(p.blocks, "\n\n") }
