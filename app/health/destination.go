package health

import (
	"context"

	"github.com/drover/drover/app/access"
)

// destinationProblems are the operator's alone. A dead destination cannot tell of itself.
func (u *Health) destinationProblems(ctx context.Context, caller access.Caller) (problems []Problem, err error) {
	if !caller.IsOperator() {
		return nil, nil
	}
	destinations, err := u.Store.Destinations(ctx)
	for _, destination := range destinations {
		if d := destination.Listed(); d.IsTroubled() {
			problems = append(problems, Problem{Title: "Notifications have not reached " + d.Name, Reason: d.Summary, Remedy: SeeToDestinations})
		}
	}
	return problems, err
}
