package store

import (
	"slices"
	"strings"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

// These conditions come from the tables of card kinds, job kinds and block classes,
// so that a new row there needs no change here. A card is c, and a job is j.
var (
	hasPull        = oneOf("c.kind", board.Kinds(board.Kind.HasPull)...)
	countsInReview = oneOf("c.kind", board.Kinds(board.Kind.CountsInReview)...)

	blockIsPolled    = oneOf("c.blocked", rule.BlockClasses(rule.BlockClass.IsPolled)...)
	blockFollowsBase = oneOf("c.blocked", rule.BlockClasses(rule.BlockClass.FollowsBase)...)
	pullWasClosed    = oneOf("c.blocked", rule.BlockClosed)

	isBuild     = oneOf("j.kind", job.Build)
	isPreflight = oneOf("j.kind", job.Preflight)
	isTrial     = oneOf("j.kind", job.Trial)
	isAsk       = oneOf("j.kind", job.Ask, job.OneOffReview)
)

// oneOffKinds are the kinds of job that belong to a thread.
func oneOffKinds() []job.Kind {
	return slices.DeleteFunc(job.Kinds(), func(kind job.Kind) bool { return !kind.IsOneOff() })
}

// oneOf is the condition that a column has one of the values. It escapes nothing,
// so they must be the program's own constants.
func oneOf[T ~string](column string, values ...T) string {
	var literals []string
	for _, value := range values {
		literals = append(literals, "'"+string(value)+"'")
	}
	return column + " IN (" + strings.Join(literals, ", ") + ")"
}
