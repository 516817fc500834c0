package dispatch

import (
	"context"
	"fmt"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
)

type exhibitStore interface {
	// AddExhibit keeps no more than job.MaxExhibits of an attempt.
	AddExhibit(ctx context.Context, id job.Attempt, exhibit job.Exhibit) error
}

// Exhibit stores a file that a live attempt's coder has left. Its type is never the runner's word.
func (d *Dispatcher) Exhibit(ctx context.Context, token access.Token, id job.Attempt, file job.ExhibitFile) error {
	attempt, err := d.attempt(ctx, token, id)
	if err == nil {
		err = attempt.Fence()
	}
	if err != nil {
		return err
	}
	exhibit, err := job.NewExhibit("", file.Content)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return d.Store.AddExhibit(ctx, id, exhibit)
}

func boundedExhibits(exhibits []job.Exhibit) (bounded []job.Exhibit) {
	for _, exhibit := range first(exhibits, job.MaxExhibits) {
		bounded = append(bounded, job.Exhibit{
			Name:   markdown.Line(markdown.Cut(exhibit.Name, job.MaxExhibitName)),
			Type:   job.MediaType(markdown.Cut(string(exhibit.Type), maxKind)),
			Digest: job.Digest(markdown.Cut(string(exhibit.Digest), maxName)),
		})
	}
	return bounded
}
