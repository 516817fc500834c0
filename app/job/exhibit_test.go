package job_test

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
)

func TestAnExhibitIsWhatItsContentIs(t *testing.T) {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))); err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct{ content, want string }{
		"a picture":         {picture.String(), "image/png"},
		"a drawing":         {`<svg xmlns="http://www.w3.org/2000/svg"/>`, string(job.PlainText)},
		"nothing":           {"", "it is empty"},
		"a long log":        {strings.Repeat("x", job.MaxExhibitLog+1), "it is over 16 KB"},
		"a large picture":   {picture.String() + strings.Repeat("x", job.MaxExhibitImage), "it is over 2 MB"},
		"a vast picture":    {"GIF89a\xff\xff\xff\xff\x00\x00\x00", "it has over 40 million pixels"},
		"some other format": {"\x00\x01", "it is neither text nor a PNG, JPEG or GIF image"},
	} {
		exhibit, err := job.NewExhibit("a.png", []byte(test.content))
		got := string(exhibit.Type)
		if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%s gives %q, want %q", name, got, test.want)
		}
	}
}
