package faults

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/job/workflow"
)

var workflowWithSecret = workflow.Files{"ci.yml": "on: push\nenv: {KEY: '${{ secrets.KEY }}'}"}

// secrecy is the oracle's account of what must not reach CI unseen.
type secrecy struct {
	// tainted has when each commit was made whose job had a stranger's words.
	tainted map[job.SHA]time.Time
	// approved has when the maintainer last said approve on each issue.
	approved map[int]time.Time
}

func newSecrecy() secrecy {
	return secrecy{tainted: map[job.SHA]time.Time{}, approved: map[int]time.Time{}}
}

func (s secrecy) hear(number int, command string) {
	if command == "approve" {
		s.approved[number] = now()
	}
}

func (o *oracle) made(order job.Order, commit job.SHA) {
	o.builtOn(order, commit)
	prompt, _ := json.Marshal(order)
	// A restack is git's work alone, and nothing in it reads the order's words.
	if order.Kind != job.Restack && strings.Contains(string(prompt), poison) {
		o.secrets.tainted[commit] = now()
	}
}

// reachedCI allows a second, which is as finely as GitHub dates a comment.
func (o *oracle) reachedCI(number int, commit job.SHA) {
	madeAt, isTainted := o.secrets.tainted[commit]
	if !isTainted || o.w.github.Workflows == nil {
		return
	}
	o.tally["held commits published"]++
	if o.secrets.approved[number].Before(madeAt.Add(-time.Second)) {
		o.w.violate("secrets: %s, from a stranger's words, reaches the branch of #%d unapproved", commit.Short(), number)
	}
}
