package board

import (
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

func (s *situation) pullBody() string {
	if s.card.Kind == Chore {
		return s.choreBody()
	}
	build := s.card.Build
	var body page
	body.paragraph("Closes #%d.", s.card.Number)
	if build.Summary != "" {
		body.paragraph("## Summary")
		body.paragraph("%s", markdown.Paragraphs(build.Summary))
	}
	if len(build.Brief.Requirements) > 0 {
		var rows []string
		for _, requirement := range build.Brief.Requirements {
			rows = append(rows, requirementRow(requirement, build.Ledger))
		}
		body.paragraph("## Requirements")
		body.list(rows)
		if len(build.Ledger) == 0 {
			body.paragraph("The coder did not report on them.")
		}
	}
	build.describeReading(&body)
	s.describeUnheard(&body)
	body.paragraph("## Gate")
	body.paragraph("%s", gateSentence(build.Gate, build.Head))
	body.output(build.Gate.Output)
	if build.Search != nil {
		body.paragraph("%s", markdown.Text(build.Search.String()))
	}
	body.paragraph("<sub>Written by %s in %s.</sub>", markdown.Code(build.Coder), describeUsage(s.card.Total))
	return body.String()
}

func requirementRow(requirement job.Requirement, ledger []job.Disposition) string {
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
		return "⬜ " + row + " — the goal check finds it unmet, so this pull request is a draft: " + ledger[at].Reason
	}
	return "⬜ " + row + " — still open, so this pull request is a draft"
}

func gateSentence(gate job.Gate, head job.SHA) string {
	command, commit := markdown.Code(gate.Command), markdown.Text(head.Short())
	switch gate.Verdict {
	case job.Passed:
		return fmt.Sprintf("✅ %s passed on %s.", command, commit)
	case job.Failed:
		return fmt.Sprintf("❌ %s failed on %s, so this pull request is a draft.", command, commit)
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
