package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
)

func TestExhibitsAreBoundedAndBelongToTheirCard(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		_, attempt := d.start(building(numbered(1)), "box")
		content := []byte("\x89PNG\x00\xff")
		for i := range 2 * (job.MaxExhibits + 1) { // Each is sent twice.
			d.OK(d.AddExhibit(d.Context(), attempt, job.Exhibit{Digest: job.Digest(fmt.Sprint(i / 2)), Type: "image/png", Content: content}))
		}
		listed, err := d.Exhibits(d.Context(), numbered(1).Key)
		d.OK(err)
		if len(listed) != job.MaxExhibits || listed[0].Content != nil {
			d.Errorf("the card has %+v", listed)
		}
		if got, err := d.Exhibit(d.Context(), numbered(1).Key, "0"); err != nil || !bytes.Equal(got.Content, content) {
			d.Errorf("the first is %+v, %v", got, err)
		}
		if _, err := d.Exhibit(d.Context(), numbered(2).Key, "0"); !errors.Is(err, query.ErrNoExhibit) {
			d.Errorf("through another card, it gives %v", err)
		}
	})
}
