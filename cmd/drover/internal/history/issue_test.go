package history

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/spec"
)

func TestIssue(t *testing.T) {
	for name, test := range map[string]struct {
		commit      Commit
		title, body string
	}{
		"a subject alone": {Commit{Message: "Add a header\n"}, "Add a header", ""},
		"a squashed pull request": {
			Commit{Message: "fix(csv): quote commas (#12)\r\n\r\nThey split cells.\r\n\r\nSigned-off-by: A <a@example.com>\r\nCo-authored-by: B <b@example.com>\r\n"},
			"fix(csv): quote commas", "They split cells.",
		},
		"references to the real GitHub": {
			Commit{Message: "Mend #3\n\nDepends on #4, acme/lib#5 and https://github.com/acme/app/pull/6."},
			"Mend issue 3", "Depends on issue 4, issue 5 and issue 6.",
		},
		"GitHub's merge": {
			Commit{Message: "Merge pull request #7 from a/b\n\nAdd a header\n", Merged: []string{"Add a header\n\nPeople guess the columns.\n"}},
			"Add a header", "People guess the columns.",
		},
		"GitHub's merge of several commits": {
			Commit{Message: "Merge pull request #7 from a/b\n\nAdd a header\n", Merged: []string{"Write names\n", "Test them\n"}},
			"Add a header", "Write names\n\nTest them",
		},
		"git's merge": {
			Commit{Message: "Merge branch 'stable'\n", Merged: []string{"Write names\n", "Test them\n"}},
			"Write names", "Test them",
		},
		"a subject that only sounds like a merge": {Commit{Message: "Merge branch names that differ in case\n"}, "Merge branch names that differ in case", ""},
		"no message": {Commit{Changes: []Change{{Path: "a.go"}}}, "Change a.go", ""},
	} {
		t.Run(name, func(t *testing.T) {
			title, body := test.commit.Issue()
			if title != test.title || body != test.body {
				t.Errorf("got %q with %q, want %q with %q", title, body, test.title, test.body)
			}
			if waits := spec.Parse(body).DependsOn; waits != nil {
				t.Errorf("the issue would wait for %v", waits)
			}
		})
	}
}

func TestALongMessageFitsAnIssue(t *testing.T) {
	title, body := Commit{Message: strings.Repeat("long ", 100) + "\n\n" + strings.Repeat("text ", spec.MaxChars)}.Issue()
	if len(title) > job.MaxTitle || len(body) > spec.MaxChars {
		t.Errorf("the title has %d bytes, and the body %d", len(title), len(body))
	}
}
