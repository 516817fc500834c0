// Package research has the jobs in which a coder studies the repository and
// answers in words: a task, a plan, the refinement of an issue, and a question.
package research

import (
	"context"

	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/work"
)

// Task has a coder find a deliverable. It may run and change the files, which are
// never collected.
func Task(ctx context.Context, j *work.Job) error {
	co, err := j.PrepareToTry(ctx, "coder")
	if err != nil {
		return err
	}
	talk := co.Lead(ctx, prompt.Task{Repo: j.Repo.Name, Order: j.Order}, prompt.Task.Deliver)
	defer talk.Close()

	ledger := work.LedgerDuty{Result: &j.Result, Requirements: j.Order.Brief.Requirements}
	deliverable := work.Form[string]{Name: "deliverable", Again: prompt.MalformedDeliverable, Read: func(reply []string) (string, error) {
		ledger.Read(reply)
		return prompt.ReadDeliverable(reply)
	}}
	j.Result.Deliverable, err = deliverable.Ask(ctx, talk, "")
	if err != nil {
		return err
	}
	j.Result.Steered = talk.Steered()
	// Open requirements are shown and never enforced, so only a missing ledger is asked for.
	next := ledger.Reminder()
	if next.Formality && len(ledger.Requirements) > 0 {
		reply, err := talk.Ask(ctx, next.Prompt)
		revised, missing := deliverable.Read(reply)
		if err == nil && missing == nil && talk.Steered() > j.Result.Steered { // A note has come meanwhile.
			j.Result.Deliverable = revised
			j.Result.Steered = talk.Steered()
		}
		return err // The service lets the delivery stand.
	}
	return nil
}
