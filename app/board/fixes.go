package board

import (
	"slices"

	"github.com/drover/drover/app/job"
)

// maxFixBytes bounds the requests that a card remembers. Each has had its own round.
const maxFixBytes = 16_000

// rememberFix keeps the text of a fix for the jobs after its round, which could
// otherwise undo it on the strength of an older comment.
func (d *decider) rememberFix(command Request) {
	ask := commentOf(command)
	if slices.ContainsFunc(d.card.Fixes, func(fix job.Remark) bool { return fix.ID == ask.ID }) {
		return
	}
	fixes := append(slices.Clip(d.card.Fixes), job.Remark{ID: ask.ID, Author: ask.Author, At: command.At.UTC(), Body: ask.Body})
	size := 0
	for i, fix := range slices.Backward(fixes) {
		size += len(fix.Body) + remarkOverhead
		if size > maxFixBytes {
			fixes = fixes[i+1:]
			break
		}
	}
	d.card.Fixes = fixes
}

// withAnsweredFixes puts the fixes that have had their round among the remarks, by their times.
func (c Card) withAnsweredFixes(remarks []job.Remark) []job.Remark {
	remarks = slices.Clone(remarks)
	for _, fix := range c.Fixes {
		if !slices.ContainsFunc(c.PendingFixes, func(ask job.Comment) bool { return ask.ID == fix.ID }) {
			remarks = append(remarks, fix)
		}
	}
	slices.SortStableFunc(remarks, func(a, b job.Remark) int { return a.At.Compare(b.At) })
	return remarks
}
