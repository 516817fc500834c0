package base

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/work"
)

// maxAnswers is how many of a coder's answers are tried when it works out setup and the gate.
//
//drover:limit coders
const maxAnswers = 2

// inquiryResult has what a coder found with its proof, or else the problem.
type inquiryResult struct {
	found   *job.Found
	proof   baseTrial
	problem string
	sources []string
}

// inquire has a coder work in a checkout of the base that is thrown away.
func inquire(ctx context.Context, j *work.Job, inquiry prompt.Inquiry) (result inquiryResult, err error) {
	asker := j.Child("setup and gate")
	asker.ForgetCard()
	asker.Tree, err = j.Tree.Spare(j.Tree.Base())
	if err != nil {
		return result, err
	}
	defer asker.Tree.Remove(ctx)
	co, err := asker.CheckOut(ctx, asker.Tree)
	if err != nil {
		return result, err
	}
	talk := co.Converse(ctx, inquiry.String())
	defer func() {
		talk.Close()
		j.Result.Usage = j.Result.Usage.Plus(asker.Result.Usage)
	}()

	form := work.Form[prompt.Answer]{Name: "setup and gate", Read: prompt.ReadAnswer, Again: prompt.Malformed}
	question := ""
	for range maxAnswers {
		answer, err := form.Ask(ctx, talk, question)
		if err != nil {
			return result, err
		}
		result.sources = answer.Sources
		if answer.Gate == "" {
			result.problem = cmp.Or(answer.Reason, result.problem, "it gave no reason")
			return result, nil
		}
		found := autoPartOf(j, answer)
		result.proof, result.problem, err = prove(ctx, j, found)
		if err != nil {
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
func autoPartOf(j *work.Job, answer prompt.Answer) *job.Found {
	found := &job.Found{Setup: job.Auto, Gate: job.Auto}
	if j.Order.Commands.Setup == job.Auto {
		found.Setup = job.Command(process.First(j.Host.Secrets.Redact(answer.Setup), job.MaxCommand))
	}
	if j.Order.Commands.Gate == job.Auto {
		found.Gate = job.Command(process.First(j.Host.Secrets.Redact(answer.Gate), job.MaxCommand))
	}
	return found
}

// prove tries a coder's commands on a clean base. The problem is empty if they hold.
func prove(ctx context.Context, j *work.Job, found *job.Found) (proof baseTrial, problem string, err error) {
	err = onSpareBase(ctx, j, func(co *work.Checkout) error {
		co.Plan = co.Plan.With(found)
		co.Unproved = true
		proof, err = try(ctx, co)
		if err != nil {
			return err
		}
		switch outcome := proof.outcome; {
		case outcome.Verdict == job.Failed:
			problem = strings.TrimSuffix(fmt.Sprintf("%.100q fails: %s", outcome.Command, gate.Cause(outcome.Output)), ": ")
		case outcome.Verdict == job.NoVerdict:
			problem = fmt.Sprintf("%.100q does not finish in time", outcome.Command)
		case found.Gate != job.Auto:
			canFail, err := co.Plan.CanFail(ctx, co.GateShell())
			if !canFail {
				problem = fmt.Sprintf("%.100q passes even when the code is gone, so it is no gate", found.Gate)
			}
			return err
		}
		return nil
	})
	return proof, problem, err
}
