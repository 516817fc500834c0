package runner

import (
	"context"

	"github.com/drover/drover/runner/internal/prompt"
)

// task has a coder find a deliverable. It may run and change the files, which are
// never collected.
func (a *attempt) task(ctx context.Context) error {
	b, err := a.prepareToTry(ctx, "coder")
	if err != nil {
		return err
	}
	talk := b.converse(ctx, prompt.Task{Repo: a.Repo.Name, Order: a.Order}.Deliver())
	defer talk.close()

	ledger := ledgerDuty{result: &a.result, requirements: a.Order.Brief.Requirements}
	deliverable := form[string]{name: "deliverable", again: prompt.MalformedDeliverable, read: func(reply []string) (string, error) {
		ledger.read(reply)
		return prompt.ReadDeliverable(reply)
	}}
	if a.result.Deliverable, err = deliverable.ask(ctx, talk, ""); err != nil {
		return err
	}
	// Open requirements are shown and never enforced, so only a missing ledger is asked for.
	if next := ledger.reminder(); next.formality && len(ledger.requirements) > 0 {
		reply, err := talk.ask(ctx, next.prompt)
		ledger.read(reply)
		return err // The service lets the delivery stand.
	}
	return nil
}
