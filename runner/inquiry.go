package runner

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/prompt"
)

// maxAnswers is how many of a coder's answers are tried.
const maxAnswers = 2

// inquiryResult has what a coder found with its proof, or else the problem.
type inquiryResult struct {
	found   *job.Found
	proof   baseTrial
	problem string
	sources []string
}

// inquire has a coder work in a checkout of the base that is thrown away.
func (a *attempt) inquire(ctx context.Context, inquiry prompt.Inquiry) (result inquiryResult, err error) {
	asker := a.aside("setup and gate")
	// Nothing of the card, such as its text or its attachments, can reach the coder.
	asker.Order = job.Order{Kind: job.Preflight, Base: a.Order.Base, Commands: a.Order.Commands, Tier: a.Order.Tier}
	asker.attachments = &attachments{}
	if asker.tree, err = a.tree.Spare(a.tree.Base()); err != nil {
		return result, err
	}
	defer asker.tree.Remove(ctx)
	b, err := asker.checkout(ctx, asker.tree)
	if err != nil {
		return result, err
	}
	talk := b.converse(ctx, inquiry.String())
	defer func() {
		talk.close()
		a.result.Usage = a.result.Usage.Plus(asker.result.Usage)
	}()

	question := ""
	for range maxAnswers {
		answer, err := form[prompt.Answer]{name: "setup and gate", read: prompt.ReadAnswer, again: prompt.Malformed}.ask(ctx, talk, question)
		if err != nil {
			return result, err
		}
		result.sources = answer.Sources
		if answer.Gate == "" {
			result.problem = cmp.Or(answer.Reason, result.problem, "it gave no reason")
			return result, nil
		}
		found := a.autoPartOf(answer)
		if result.proof, result.problem, err = a.prove(ctx, found); err != nil {
			return result, err
		}
		if result.problem == "" {
			result.found = found
			break
		}
		question = prompt.Unproved(result.problem, result.proof.outcome.Output)
	}
	return result, nil
}

// autoPartOf keeps a coder from replacing what the policy spells out. Its commands
// are stored and shown, so they can have no secret.
func (a *attempt) autoPartOf(answer prompt.Answer) *job.Found {
	found := &job.Found{Setup: job.Auto, Gate: job.Auto}
	if a.Order.Commands.Setup == job.Auto {
		found.Setup = job.Command(process.First(a.runner.secrets.Redact(answer.Setup), job.MaxCommand))
	}
	if a.Order.Commands.Gate == job.Auto {
		found.Gate = job.Command(process.First(a.runner.secrets.Redact(answer.Gate), job.MaxCommand))
	}
	return found
}

// prove tries a coder's commands on a clean base. The problem is empty if they hold.
func (a *attempt) prove(ctx context.Context, found *job.Found) (proof baseTrial, problem string, err error) {
	err = a.onSpareBase(ctx, func(b *bench) error {
		b.plan = b.plan.With(found)
		if proof, err = b.try(ctx); err != nil {
			return err
		}
		switch outcome := proof.outcome; {
		case outcome.Verdict == job.Failed:
			problem = strings.TrimSuffix(fmt.Sprintf("%.100q fails: %s", outcome.Command, gate.Cause(outcome.Output)), ": ")
		case outcome.Verdict == job.NoVerdict:
			problem = fmt.Sprintf("%.100q does not finish in time", outcome.Command)
		case found.Gate != job.Auto:
			canFail, err := b.plan.CanFail(ctx, b.gateShell())
			if !canFail {
				problem = fmt.Sprintf("%.100q passes even when the code is gone, so it is no gate", found.Gate)
			}
			return err
		}
		return nil
	})
	return proof, problem, err
}
