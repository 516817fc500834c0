package reconcile

import (
	"context"
	"time"

	"github.com/drover/drover/app/board"
)

const (
	// newIssueLag is how long GitHub gets to show an issue that it has created.
	newIssueLag  = 10 * time.Minute
	newIssueLook = 5 * time.Second
)

// decline answers the commands for an issue that has not become a card. Kept,
// they would steer whatever issue came to have that number.
func (p *cardPass) decline(ctx context.Context, requests []board.Request) (again time.Time, err error) {
	answers := map[board.RequestKey]string{}
	for _, request := range requests {
		if request.Verb != "" && request.MakesCard() {
			answers[request.Key] = "No open issue has this number."
		} else if request.Filed != nil && p.Now().Before(request.At.Add(newIssueLag)) {
			again = p.Now().Add(newIssueLook)
		}
	}
	if len(answers) > 0 {
		err = p.Store.DeclineRequests(ctx, p.lease, answers)
	}
	return again, err
}
