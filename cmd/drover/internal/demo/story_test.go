package demo

import "testing"

func TestParseIssue(t *testing.T) {
	const criteria = "# Acceptance criteria\n- It shall work."
	for text, want := range map[string][2]string{
		"Add a header\n":                      {"Add a header", ""},
		"\uFEFF# Add a header\r\n\r\n":        {"Add a header", ""},
		"# Add a header\r\n\r\nPeople guess.": {"Add a header", "People guess."},
		"# Add a header\n\n#" + criteria:      {"Add a header", "#" + criteria},
		"People guess.\nAdd a header.":        {"People guess.", "People guess.\nAdd a header."},
		criteria:                              {"Your issue", criteria},
		" \n":                                 {"", ""},
	} {
		if got := parseIssue(text); got.title != want[0] || got.body != want[1] {
			t.Errorf("%q gives %q with %q, want %q", text, got.title, got.body, want)
		}
	}
}
