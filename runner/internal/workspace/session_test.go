package workspace

import (
	"os"
	"testing"

	"github.com/drover/drover/app/job"
)

func TestASessionEndsWithASiblingThatItHasRead(t *testing.T) {
	lib := job.Sibling{Repository: job.Repository{ID: 7}, Private: true}
	other := job.Sibling{Repository: job.Repository{ID: 8}, Private: true}
	for name, c := range map[string]struct {
		next    []job.Sibling
		resumes bool
	}{
		"the same": {[]job.Sibling{lib}, true},
		"one more": {[]job.Sibling{other, lib}, true},
		"another":  {[]job.Sibling{other}, false},
		"none":     {nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			tree := &Tree{workspace: &Workspace{dir: t.TempDir()}, name: "issue-1-job-1"}
			for _, dir := range []string{tree.path(), tree.SessionFiles()} {
				if err := os.MkdirAll(dir, 0o700); err != nil {
					t.Fatal(err)
				}
			}
			tree.state.Assignment.Siblings.Given = []job.Sibling{lib}
			if err := tree.KeepSession(Session{ID: "first"}); err != nil {
				t.Fatal(err)
			}
			tree.state.Assignment.Siblings.Given = c.next
			taken, err := tree.TakeSession()
			hasFiles := exists(tree.SessionFiles())
			if err != nil || (taken.ID == "first") != c.resumes || hasFiles != c.resumes {
				t.Errorf("got %+v and %v, and the agent's files are there: %t", taken, err, hasFiles)
			}
		})
	}
}
