package work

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

// FetchAttachments returns the images and texts that the card's issue and thread link to.
func (j *Job) FetchAttachments(ctx context.Context) []attachment.Attachment {
	cache := j.attachments
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if !cache.fetched {
		source := attachment.Source{CloneURL: j.Repo.CloneURL, Sign: func() (job.SignedImages, error) {
			return j.Host.Service.Images(ctx, j.Attempt)
		}}
		cache.all = source.Fetch(ctx, j.Order.Texts())
		cache.fetched = ctx.Err() == nil // A candidate that was stopped does not decide for the others.
	}
	return cache.all
}

// maxNamedMissing leaves the card room for other notes.
const maxNamedMissing = 5

// Attach returns what to add to a first prompt, and the images to send with it.
// It tells the card of all that the reader does not get.
func (j *Job) Attach(all []attachment.Attachment, reader string, takesImages bool) (text string, images []attachment.Image) {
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
			text += prompt.AttachedText(found.URL, j.Host.Secrets.Redact(found.Text))
		}
		if found.Skipped > 0 {
			j.Note(fmt.Sprintf("The attachment %.200q is long, so the coder gets only its start and its end.", found.URL))
		}
	}
	if more := len(missing) - maxNamedMissing; more > 1 {
		missing = append(missing[:maxNamedMissing], fmt.Sprintf("%d more attachments are missing.", more))
	}
	if missing != nil {
		j.Note(missing...)
		text += prompt.MissingAttachments(missing)
	}
	return text, images
}
