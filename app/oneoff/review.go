package oneoff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

// maxListed bounds the findings in a review's text, which GitHub takes up to 65,536 characters of.
const maxListed = 40_000

// review posts a coder's findings. It neither approves nor requests changes, since a coder's word is no evidence.
func (d *decider) review(o *OneOff, head job.SHA, result job.Result) {
	d.end(o)
	review := forge.PostReview{Number: d.Number, Commit: head}
	var lines []string
	for _, finding := range result.Findings {
		lines = append(lines, fmt.Sprintf("- %s, %s: %s", finding.Severity, placeOf(finding), markdown.Line(finding.Message)))
		if finding.OnDiff {
			body := fmt.Sprintf("**%s**\n\n%s", severityOf(finding), markdown.Paragraphs(finding.Message))
			review.Comments = append(review.Comments, forge.LineComment{Path: finding.Path, Line: finding.Line, Body: body})
		}
	}
	elsewhere := slices.DeleteFunc(slices.Clone(result.Findings), func(finding job.Finding) bool { return finding.OnDiff })
	review.Body = d.reviewText(*o, head, result, elsewhere)
	o.Answer = strings.Join(lines, "\n")
	o.Reply = Post{Body: d.reviewText(*o, head, result, result.Findings), Review: &review}
}

func (d *decider) reviewText(o OneOff, head job.SHA, result job.Result, listed []job.Finding) string {
	var body prose.Page
	body.Paragraph("## Review")
	body.Paragraph("%s", o.quoted())
	body.Add(markdown.Paragraphs(result.Summary))
	body.Paragraph("%s", tally(len(result.Findings), len(listed)))
	size := 0
	for i, finding := range listed {
		block := fmt.Sprintf("**%s**, %s\n\n%s", severityOf(finding), markdown.Code(placeOf(finding)), markdown.Paragraphs(finding.Message))
		size += len(block)
		if size > maxListed {
			body.Paragraph("There is no room for %d more.", len(listed)-i)
			break
		}
		body.Add(block)
	}
	body.Add(d.credit(result, fmt.Sprintf("from the code at %s. Nothing was changed, and no test was run", head.Short())))
	return o.Marker.Mark(body.String())
}

// tally counts the findings, and says where those are that the text does not list.
func tally(found, listed int) string {
	total := fmt.Sprintf("It has %s.", prose.Counted(found, "finding"))
	switch onLines := found - listed; {
	case found == 0:
		return "The coder has found nothing wrong."
	case onLines == 0:
		return total
	case found == 1:
		return total + " That is in a comment at its line."
	case listed == 0:
		return total + " Each is in a comment at its line."
	case onLines == 1:
		return total + " One is in a comment at its line, and not listed here."
	default:
		return fmt.Sprintf("%s Of those, %d are in comments at their lines, and not listed here.", total, onLines)
	}
}

func severityOf(finding job.Finding) string {
	switch finding.Severity {
	case job.Blocking:
		return "Blocker"
	case job.Major:
		return "Major"
	case job.Minor:
	}
	return "Minor"
}

func placeOf(finding job.Finding) string {
	switch {
	case finding.Path == "":
		return "the whole change"
	case finding.Line == 0:
		return finding.Path
	}
	return fmt.Sprintf("%s:%d", finding.Path, finding.Line)
}
