package service

import (
	"context"

	"github.com/drover/drover/app/job"
)

// Exhibit delivers the content of one of an attempt's exhibits.
func (c *Client) Exhibit(ctx context.Context, a job.Attempt, content []byte) error {
	return c.Retry(ctx, a, func() error { return c.post(ctx, a.Path()+job.ExhibitPath, job.ExhibitFile{Content: content}, nil) })
}
