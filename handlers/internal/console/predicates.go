package console

import (
	"html/template"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/job/workflow"
	"github.com/drover/drover/app/notify"
	"github.com/drover/drover/app/retro"
)

// predicates keep the names of constants out of the templates, where no compiler would check them.
var predicates = template.FuncMap{
	"isFeature":     is(board.Feature),
	"isAdopted":     is(board.Adopted),
	"isActive":      is(board.Active),
	"isCancelled":   is(board.Cancelled),
	"isSaid":        is(board.EventSaid),
	"isForOperator": is(retro.Operator),

	"isStep":    is(job.StepEntry),
	"isMessage": is(job.MessageEntry),
	"isTool":    is(job.ToolEntry),
	"isPlan":    is(job.PlanEntry),
	"isDiff":    is(job.DiffEntry),
	"isPrompt":  is(job.PromptEntry),
	"isThought": is(job.ThoughtEntry),

	"isSlack": is(notify.Slack),
	"isJSON":  is(notify.JSON),

	"isAnySecret": is(workflow.AnySecret),

	"verbAnswer": func() board.Verb { return board.VerbAnswer },
	"verbFix":    func() board.Verb { return board.VerbFix },
}

func is[T comparable](constant T) func(T) bool {
	return func(value T) bool { return value == constant }
}
