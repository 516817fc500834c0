package prompt

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
)

func TestSummary(t *testing.T) {
	for want, messages := range map[string][]string{
		"":                      nil,
		"last":                  {"first", "last", " "},
		"a\n### Detail\nb":      {"chat\r\n## SUMMARY:\r\na\r\n### Detail\r\nb\r\n## Other\r\nc"},
		"second":                {"## Summary\nfirst\n# **Summary**\nsecond", "Anything else?"},
		"```\n## Not this\n```": {"## Summary\n```\n## Not this\n```"},
		"```\n## Summary\n```":  {"```\n## Summary\n```"},
		"one\n---\ntwo":         {"## Summary\none\n---\ntwo"},

		"x" + strings.Repeat("é", job.MaxSummary/2-1): {"x" + strings.Repeat("é", job.MaxSummary)},
	} {
		if got := Summary(messages); got != want {
			t.Errorf("Summary(%.80q) = %.80q, want %.80q", messages, got, want)
		}
	}
}
