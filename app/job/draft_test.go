package job_test

import (
	"testing"

	"github.com/drover/drover/app/job"
)

func TestADeliverableKeepsWhatOnlyLooksLikeHTML(t *testing.T) {
	for text, want := range map[string]string{
		"It returns Vec<String>, not `Vec<u8>`.": "It returns Vec&lt;String>, not `Vec<u8>`.",
		"<Route>a</Route>":                       "&lt;Route>a&lt;/Route>",
		"One<br>two<!-- <three> -->":             "One<br>two",
	} {
		got := job.Deliverable(text)
		if got != want || job.Deliverable(got) != got {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
