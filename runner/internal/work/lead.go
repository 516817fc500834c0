package work

import (
	"context"

	"github.com/drover/drover/runner/internal/coder"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/workspace"
)

// lead is what sets a job's main conversation apart from those of its judges and
// further candidates: its coder may ask people, and its session outlasts the job.
type lead struct {
	task prompt.Task
	word func(prompt.Task) string
	// stored is the session to resume, or the zero one.
	stored workspace.Session
}

// Lead prepares a job's main conversation. Its first prompt is worded only when the
// coder has started, because a resumed session is not told again what it has heard.
func (co *Checkout) Lead(ctx context.Context, task prompt.Task, word func(prompt.Task) string) *Conversation {
	c := co.Converse(ctx, word(task))
	stored, err := co.Tree.TakeSession()
	if err != nil {
		co.Log.Warn("could not take the stored session", "error", err)
	}
	c.lead = &lead{task: task, word: word, stored: stored}
	return c
}

// prepareLead lets the coder ask, and store its session.
func (c *Conversation) prepareLead(options *coder.Options) {
	options.MayAsk = c.Order.MayAsk
	if !c.Order.Kind.Talks() { // No job goes on from it.
		return
	}
	options.Store = c.Tree.SessionFiles()
	if stored := c.lead.stored; stored.Coder == c.coder.Name {
		options.Resume = coder.Stored{ID: stored.ID, CostUSD: stored.CostUSD}
	}
}

// firstPrompt is the task, as the session that has just opened is to hear it.
func (c *Conversation) firstPrompt() string {
	if !c.session.IsResumed() {
		return c.task
	}
	c.Step("resumed the coder's session")
	c.listener.heard = c.lead.stored.Heard
	return c.lead.word(c.lead.task.InSession(c.listener.heard))
}

// keepSession is for a session whose agent has ended, and so has written all its files.
func (c *Conversation) keepSession() {
	if c.lead == nil {
		return
	}
	c.lead.stored = workspace.Session{}
	stored, resumable := c.session.Stored()
	if !resumable {
		return
	}
	err := c.Tree.KeepSession(workspace.Session{Coder: c.coder.Name, ID: stored.ID, CostUSD: stored.CostUSD, Heard: c.listener.heard})
	if err != nil {
		c.Log.Warn("could not keep the coder's session", "error", err)
	}
}

// Ask runs one turn: the task at first, and from then on a follow-up. It fails with
// a job.Question when the coder stops for a person.
func (c *Conversation) Ask(ctx context.Context, followUp string) ([]string, error) {
	reply, err := c.askAny(ctx, followUp)
	if err != nil || c.lead == nil {
		return reply, err
	}
	question := c.lead.task.Question(reply)
	switch {
	case question == "":
		return reply, nil
	case c.Order.MayAsk:
		return reply, c.coder.Asked(question)
	}
	return c.askAny(ctx, prompt.NobodyAnswers)
}

// Steered is how many of the job's steering notes the coder has been given.
func (c *Conversation) Steered() int { return c.listener.taken }

// CarryOn opens a turn for the notes that have come since the last. It is empty if none has.
func (c *Conversation) CarryOn() string {
	if notes, _ := c.steering.after(c.listener.taken); notes != nil {
		return prompt.CarryOn
	}
	return ""
}
