package service

import (
	"context"

	"github.com/drover/drover/app/job"
)

// Images asks for signed addresses of an attempt's images. It gives up after a
// few tries, because a job can do without them.
func (c *Client) Images(ctx context.Context, a job.Attempt) (signed job.SignedImages, err error) {
	const tries = 3
	for range tries {
		err = c.post(ctx, a.Path()+job.ImagesPath, nil, &signed)
		if err == nil || isFinal(err) {
			break
		}
	}
	return signed, err
}
