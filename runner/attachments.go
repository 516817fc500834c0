package runner

import (
	"context"
	"fmt"
	"sync"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/attachment"
	"github.com/drover/drover/runner/internal/prompt"
)

// attachments are fetched once for all of a job's coders.
type attachments struct {
	mu      sync.Mutex
	fetched bool
	all     []attachment.Attachment
}

func (a *attempt) fetchAttachments(ctx context.Context) []attachment.Attachment {
	cache := a.attachments
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if !cache.fetched {
		source := attachment.Source{CloneURL: a.Repo.CloneURL, Sign: func() (job.SignedImages, error) {
			return a.runner.service.Images(ctx, a.Attempt)
		}}
		cache.all = source.Fetch(ctx, a.Order.Texts())
		cache.fetched = ctx.Err() == nil // A candidate that was stopped does not decide for the others.
	}
	return cache.all
}

// maxNamedMissing leaves the card room for other notes.
const maxNamedMissing = 5

// attach returns what to add to a first prompt, and the images to send with it.
// It tells the card of all that the reader does not get.
func (a *attempt) attach(all []attachment.Attachment, reader string, takesImages bool) (text string, images []attachment.Image) {
	var missing []string
	for _, found := range all {
		switch {
		case found.Problem != nil:
			missing = append(missing, fmt.Sprintf("The attachment %.200q is missing: %v.", found.URL, found.Problem))
		case found.Image != nil && !takesImages:
			missing = append(missing, fmt.Sprintf("The attachment %.200q is missing: the coder %s takes no images.", found.URL, reader))
		case found.Image != nil:
			images = append(images, *found.Image)
		default:
			text += prompt.AttachedText(found.URL, a.runner.secrets.Redact(found.Text))
		}
		if found.Skipped > 0 {
			a.note(fmt.Sprintf("The attachment %.200q is long, so the coder gets only its start and its end.", found.URL))
		}
	}
	if more := len(missing) - maxNamedMissing; more > 1 {
		missing = append(missing[:maxNamedMissing], fmt.Sprintf("%d more attachments are missing.", more))
	}
	if missing != nil {
		a.note(missing...)
		text += prompt.MissingAttachments(missing)
	}
	return text, images
}
