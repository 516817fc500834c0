package runner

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
	"github.com/drover/drover/runner/internal/sandbox"
)

// conversation is a job's talk with a coder. When the coder's provider turns it
// away, a sibling takes over in the same worktree.
type conversation struct {
	*bench
	task     string
	attached []attachment.Attachment
	// other is a coder that this one had better not be.
	other string

	coder   coder.Coder
	session *coder.Session
	// turnedAway is what each provider said that did so.
	turnedAway []string
	// needCare are notes on coders that only a person can mend. While a sibling
	// works, nothing else on the card would tell of them.
	needCare []string
}

func (b *bench) converse(ctx context.Context, task string) *conversation {
	return &conversation{bench: b, task: task, other: b.Order.Author, attached: b.fetchAttachments(ctx)}
}

func (c *conversation) name() string { return c.coder.Name }

// ask runs one turn: the task at first, and from then on a follow-up.
func (c *conversation) ask(ctx context.Context, followUp string) ([]string, error) {
	for {
		reply, err := c.askOne(ctx, followUp)
		refusal, refused := errors.AsType[*coder.ProviderError](err)
		if !refused {
			if err == nil {
				c.runner.coders.Worked(c.coder)
				c.note(c.needCare...)
			}
			return reply, err
		}
		c.close()
		until := c.runner.rest(c.coder, refusal)
		words := fmt.Sprintf("the coder %s %v", c.coder.Name, refusal)
		if refusal.Cause == job.LoggedOut {
			words += "; " + c.coder.LoginHint()
		}
		c.turnedAway = append(c.turnedAway, words)
		c.step("a coder rests", "until", until.Format(time.RFC3339), "why", words)
		if refusal.Cause != job.RateLimited {
			c.needCare = append(c.needCare, fmt.Sprintf("On the runner %s, the coder %s %s, so another took its turn.",
				c.runner.config.Name, c.coder.Name, coder.Ailment(refusal.Cause)))
		}
	}
}

func (c *conversation) askOne(ctx context.Context, followUp string) ([]string, error) {
	c.transcript.Begin(job.CoderStep)
	if c.session != nil {
		return c.session.Prompt(ctx, followUp)
	}
	if err := c.open(ctx); err != nil {
		return nil, err
	}
	text := c.task
	if c.turnedAway != nil && c.Order.Kind.Pushes() && !c.readOnly {
		text += prompt.Handover
	}
	attached, images := c.attach(c.attached, c.coder.Name, c.session.TakesImages())
	return c.session.Prompt(ctx, text+attached+followUp, images...)
}

func (c *conversation) open(ctx context.Context) (err error) {
	if err := c.takeSeat(ctx); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			c.leaveSeat()
		}
	}()
	var found bool
	// The count ends a round of rests that are over before the last has begun.
	if c.coder, found = c.runner.coders.Next(c.Order.Tier, c.other); !found || len(c.turnedAway) >= len(c.runner.coders.Describe()) {
		return c.unavailable()
	}
	c.result.Coder, c.result.Tier = c.coder.Name, c.coder.Tier
	c.step("coder started", "coder", c.coder.Name, "tier", c.coder.Tier)
	options := c.runner.sessionOptions(c.tree.Dir(), c.view, c.env)
	options.Record, options.Spend, options.Log, options.ReadOnly = c.record, c.meter.add, c.log, c.readOnly
	c.session, err = c.coder.Open(ctx, options)
	return err
}

func (r *runner) sessionOptions(dir string, view sandbox.View, env []string) coder.Options {
	return coder.Options{
		Dir: dir, Env: env, Sandbox: r.sandbox, View: view, Logins: &r.logins,
		Timeout: r.config.Timeout, IdleTimeout: r.config.IdleTimeout,
		Secrets: &r.secrets, Record: func(job.EntryKind, string) {}, Spend: func(job.Usage) {}, Log: r.config.Log,
	}
}

func (c *conversation) unavailable() error {
	var states []string
	for _, described := range c.runner.coders.Describe() {
		if described.Rest != nil && described.Tier >= c.Order.Tier {
			states = append(states, described.Name+" "+coder.Ailment(described.Rest.Cause))
		}
	}
	if states == nil {
		states = []string{fmt.Sprintf("none of tier %d or above is ready", max(c.Order.Tier, 1))}
	}
	return &job.Failure{Class: job.Unavailable, Reason: "no coder can work for now: " + strings.Join(states, ", "), Output: strings.Join(c.turnedAway, "\n")}
}

// close ends the coder and all that it started.
func (c *conversation) close() {
	if c.session != nil {
		c.session.Close()
		c.leaveSeat()
		c.result.Usage, c.session = c.result.Usage.Plus(c.session.Usage()), nil
	}
}
