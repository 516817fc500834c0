package work

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/attachment"
	"github.com/drover/drover/runner/internal/coder"
	"github.com/drover/drover/runner/internal/prompt"
)

// Conversation is a job's talk with a coder. When the coder's provider turns it
// away, another takes over in the same worktree.
type Conversation struct {
	*Checkout
	task     string
	attached []attachment.Attachment
	// beside are the other repositories that the coder may read.
	beside []prompt.Sibling
	// Other is a coder that should not take this conversation, if another can.
	Other string

	// lead is nil for all but the job's main conversation.
	lead *lead

	listener listener
	coder    coder.Coder
	session  *coder.Session
	// turnedAway is what each provider said that did so.
	turnedAway []string
	// needCare are notes on coders that only a person can mend. While another
	// works, nothing else on the card would tell of them.
	needCare []string
}

// Converse prepares a conversation about task. The first Ask starts the coder.
func (co *Checkout) Converse(ctx context.Context, task string) *Conversation {
	return &Conversation{Checkout: co, task: task, Other: co.Order.Author, attached: co.FetchAttachments(ctx), beside: co.checkOutSiblings(ctx)}
}

// Name is that of the coder who has the conversation now.
func (c *Conversation) Name() string { return c.coder.Name }

// Tier is that coder's tier.
func (c *Conversation) Tier() job.Tier { return c.coder.Tier }

// askAny runs one turn, with the first coder whose provider allows it.
func (c *Conversation) askAny(ctx context.Context, followUp string) ([]string, error) {
	for {
		reply, err := c.askOne(ctx, followUp)
		refusal, refused := errors.AsType[*coder.ProviderError](err)
		if !refused {
			if err == nil {
				c.Host.Coders.Worked(c.coder)
				c.Note(c.needCare...)
			}
			return reply, err
		}
		c.Close()
		until := c.Host.Rest(c.coder, refusal)
		words := fmt.Sprintf("the coder %s %v", c.coder.Name, refusal)
		if refusal.Cause == job.LoggedOut {
			words += "; " + c.coder.LoginHint()
		}
		c.turnedAway = append(c.turnedAway, words)
		c.Step("a coder rests", "until", until.Format(time.RFC3339), "why", words)
		if refusal.Cause != job.RateLimited {
			c.needCare = append(c.needCare, fmt.Sprintf("On the runner %s, the coder %s %s, so another took its turn.",
				c.Host.Name, c.coder.Name, coder.Ailment(refusal.Cause)))
		}
	}
}

func (c *Conversation) askOne(ctx context.Context, followUp string) ([]string, error) {
	c.Transcript.Begin(job.CoderStep)
	if c.session != nil {
		return c.session.Prompt(ctx, followUp)
	}
	if err := c.open(ctx); err != nil {
		return nil, err
	}
	text := c.firstPrompt() + prompt.Siblings(c.beside)
	c.listener.hearOrder(c.Order)
	if c.turnedAway != nil && c.Order.Kind.Pushes() && !c.readOnly {
		text += prompt.Handover
	}
	attached, images := c.Attach(c.attached, c.coder.Name, c.session.TakesImages())
	return c.session.Prompt(ctx, text+attached+followUp, images...)
}

func (c *Conversation) open(ctx context.Context) (err error) {
	if err := c.takeSeat(ctx); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			c.leaveSeat()
		}
	}()
	next, found := c.nextCoder()
	// The count ends the search when the first coder's rest is over before the last has been tried.
	if !found || len(c.turnedAway) >= len(c.Host.Coders.Describe()) {
		return c.unavailable()
	}
	c.coder = next
	c.Result.Coder = c.coder.Name
	c.Result.Tier = c.coder.Tier
	c.Step("coder started", "coder", c.coder.Name, "tier", c.coder.Tier)
	options := c.Host.SessionOptions(c.Tree.Dir(), c.view, c.env)
	options.Record = c.Record
	options.Note = c.Note
	options.Spend = c.Meter.Add
	options.Log = c.Log
	options.ReadOnly = c.readOnly
	for _, sibling := range c.beside {
		options.Readable = append(options.Readable, sibling.Dir)
	}
	options.View = options.View.Plus(options.Readable, nil)
	options.Servers = c.grantedServers()
	options.PolicyServers = c.Order.MCP
	c.listener = listener{steering: c.steering, actsOnNotes: c.lead != nil || c.Order.Kind.Talks() && !c.readOnly}
	options.Steering = &c.listener
	if c.lead != nil {
		c.prepareLead(&options)
	}
	c.session, err = c.coder.Open(ctx, options)
	return err
}

// nextCoder prefers the one whose session can be resumed, unless the order names its own.
func (c *Conversation) nextCoder() (coder.Coder, bool) {
	if c.Order.Coder != "" {
		return c.Host.Coders.Named(c.Order.Coder, 0)
	}
	if c.lead != nil {
		if earlier, ready := c.Host.Coders.Named(c.lead.stored.Coder, c.Order.Tier); ready {
			return earlier, true
		}
	}
	return c.Host.Coders.Next(c.Order.Tier, c.Other)
}

func (c *Conversation) unavailable() error {
	var states []string
	for _, described := range c.Host.Coders.Describe() {
		if described.Rest != nil && c.Order.Admits(described) {
			states = append(states, described.Name+" "+coder.Ailment(described.Rest.Cause))
		}
	}
	if states == nil && c.Order.Coder != "" {
		states = []string{"none is named " + c.Order.Coder}
	} else if states == nil {
		states = []string{fmt.Sprintf("none of tier %d or above is ready", max(c.Order.Tier, 1))}
	}
	return &job.Failure{Class: job.Unavailable, Reason: "no coder can work for now: " + strings.Join(states, ", "), Output: strings.Join(c.turnedAway, "\n")}
}

// Close ends the coder and all that it started.
func (c *Conversation) Close() {
	if c.session != nil {
		c.session.Close()
		c.keepSession()
		c.leaveSeat()
		c.Result.Usage = c.Result.Usage.Plus(c.session.Usage())
		c.session = nil
	}
}
