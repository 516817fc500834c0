package dispatch

import (
	"context"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// Images lets a live attempt fetch the images of its own order from a private
// repository. Their addresses expire too soon to be part of the order.
func (d *Dispatcher) Images(ctx context.Context, token access.Token, id job.Attempt) (job.SignedImages, error) {
	attempt, err := d.attempt(ctx, token, id)
	if err == nil {
		err = attempt.Fence()
	}
	if err != nil {
		return nil, err
	}
	order := attempt.Job.Order
	signed := job.SignedImages{}
	wanted := order.Uploads()
	if wanted == nil {
		return signed, nil
	}
	card := board.Key{Repo: attempt.Repo.ID, Number: order.Brief.Issue}
	addresses, err := d.GitHub.ImageAddresses(ctx, attempt.Repo, card, authorsIn(order))
	for _, address := range addresses {
		if upload := job.UploadAt(address); signed[upload] == "" && slices.Contains(wanted, upload) {
			signed[upload] = address
		}
	}
	return signed, err
}

func authorsIn(order job.Order) []forge.Login {
	var authors []forge.Login
	for _, remark := range order.Thread.Remarks {
		authors = append(authors, forge.Login(remark.Author))
	}
	for _, comment := range order.Feedback.Comments {
		for _, turn := range comment.Turns() {
			authors = append(authors, forge.Login(turn.Author))
		}
	}
	return authors
}
