package console

import (
	"net/http"

	"github.com/drover/drover/app/job"
)

// exhibit serves what a coder has made, so a browser is to treat it as a stranger's.
func (c *Console) exhibit(w http.ResponseWriter, v visit) error {
	exhibit, err := c.Cases.Exhibit(v.Context(), v.Reader(), v.card(), job.Digest(v.PathValue("digest")))
	if err != nil {
		return err
	}
	header := w.Header()
	header.Set("Content-Type", string(exhibit.Type))
	header.Set("Content-Security-Policy", "default-src 'none'; sandbox")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	_, _ = w.Write(exhibit.Content)
	return nil
}
