package spec_test

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/spec"
)

func TestSplitQuotes(t *testing.T) {
	for text, want := range map[string]string{
		"> theirs\r\n\r\nmine":            "theirs",
		">theirs\nstill\n\nmine":          "theirs still",
		"- mine\n  > theirs":              "theirs",
		"> ```\n> theirs\n> ```\nmine":    "theirs",
		"> > theirs\n>\n> - too\n\nmine":  "theirs too",
		"> [!NOTE]\n> mine":               "",
		"```\n> mine\n```":                "",
		"mine -> a > b\n\n<!-- > not -->": "",
	} {
		own, quoted := spec.SplitQuotes(text)
		got := strings.Join(strings.Fields(strings.Join(quoted, " ")), " ")
		if got != want || !strings.Contains(own, "mine") || strings.Contains(own, "theirs") {
			t.Errorf("%q has the quotes %q beside %q, want %q", text, got, own, want)
		}
	}
}
