package board

import (
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

// describeReading shows what the coder worked to, where the issue has no criteria.
func describeReading(b landing.Build, body *prose.Page) {
	if len(b.Brief.Requirements) > 0 || b.Adopted {
		return
	}
	if len(b.Reading) > 0 {
		body.Paragraph("## The coder's reading")
		body.Paragraph("The issue lists no acceptance criteria. The coder says that it worked to these:")
		var criteria []string
		for _, criterion := range b.Reading {
			criteria = append(criteria, markdown.Plain(criterion))
		}
		body.List(criteria)
	}
	// Without criteria, only the goal check writes in the ledger.
	for _, unmet := range b.Ledger {
		body.Paragraph("⬜ The goal check finds the issue unmet, so this pull request is a draft: %s", markdown.Text(unmet.Reason))
	}
}

// describeUnheard warns a reviewer of comments that the work was done without.
func (s situation) describeUnheard(body *prose.Page) {
	if unheard := s.unheardByBuild(); unheard != "" {
		body.Paragraph("⚠️ %s", markdown.Text(unheard))
	}
}

// criteriaChanged reports whether the pull request was built to other criteria
// than the issue has now. Lesser edits are worth no run. Where there are no
// criteria the text stands for them, or the title if there is no text.
func (s approved) criteriaChanged() bool {
	if s.card.Build == nil {
		return false
	}
	built := s.card.Build.Brief
	wanted := s.brief()
	if wanted.Requirements != nil {
		return !slices.Equal(built.Requirements, wanted.Requirements)
	}
	return s.card.Kind == Feature && built.Requirements == nil && !slices.Equal(wordsOf(built), wordsOf(wanted))
}

var tickedBox = regexp.MustCompile(`\[[xX]\]`)

// wordsOf is what a brief asks for, whatever its layout and whichever boxes are ticked.
func wordsOf(brief job.Brief) []string {
	if brief.Spec == "" {
		return strings.Fields(brief.Title)
	}
	return strings.Fields(tickedBox.ReplaceAllString(brief.Spec, "[ ]"))
}
