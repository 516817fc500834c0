package spec_test

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/spec"
)

// Each of these uses a part's words for something else.
func TestReportsAreTakenAsTheyAreWritten(t *testing.T) {
	for _, body := range []string{
		"### Requirements\n\n- [x] Did you search for a duplicate?\n- [ ] I agree to the rules\n\n### Summary\n\nIt crashes.",
		"It crashes.\n\n## Requirements\n```\nnumpy==1.26.4\nrequests>=2.0,<3\nflask\n```",
		"It crashes.\n\nRequirements:\n- Python 3.12\n- ffmpeg",
		"### Prerequisites\n- [x] I have read the pinned issue #77\n- [x] Not a duplicate of #78\n\nIt crashes.",
		"## Dependencies\n- react 18.2 (see #45)\n- Blocks: #14\n- Related to #15\n\n**Required by:**\n- #16",
		"## Dependencies\n```\n#1 0x7f00 in main\n```",
		"## Files\n- [crash.log](https://github.com/user-attachments/files/1/crash.log)\n- /var/log/app.log\n- the big one",
		"## Files\n```\nserver {\n  listen 80;\n}\n```",
		"Files: 120",
		"Tracking:\n- [ ] #5 Add the parser (depends on #4)\n\nWe need #9, which is blocked by #8.",
		"~~Depends on #12~~\nIt was blocked by #13.",
		"# It crashes when I save\n## Please help",
	} {
		issue := spec.Parse(body)
		if issue.Spec != body || issue.Criteria != nil || issue.Files != nil || issue.DependsOn != nil || issue.Advice(nil) != nil {
			t.Errorf("%q\ngave %+v", body, issue)
		}
	}
}

func TestPartsLoseNoDetail(t *testing.T) {
	for body, want := range map[string]string{
		"## Files\n- Delete old.go":                                  "Delete old.go",
		"## Files\n- a.go:120":                                       "a.go:120",
		"## Files\n- a.go\n- /etc/app.conf":                          "/etc/app.conf",
		"## Blocked by\n- #8, whose API this calls":                  "whose API this calls",
		"## Criteria\n| Case | Code |\n|---|---|\n| No user | 404 |": "No user - 404",
		"# Saving crashes\n## Criteria\n- It saves.":                 "Saving crashes",
	} {
		issue := spec.Parse(body)
		if told := issue.Spec + strings.Join(issue.Criteria, "\n"); !strings.Contains(told, want) {
			t.Errorf("%q gave %q, which lacks %q", body, told, want)
		}
	}
}

func TestRealDependenciesAmongOthers(t *testing.T) {
	for body, want := range map[string]string{
		"## Dependencies\n- The API (#8)\n- Blocks #9":       "#8",
		"## Prerequisites\n- [ ] #8":                         "#8",
		"Follow-up to #3, depends on #4":                     "#4",
		"Depends on #1 blocked by #2":                        "#1 #2",
		"## Dependencies\nBlocks:\n- #9\n\nNeeds:\n- #8 too": "#8",
	} {
		if got := strings.Join(dependencies(spec.Parse(body)), " "); got != want {
			t.Errorf("%q gave %q, want %q", body, got, want)
		}
	}
}
