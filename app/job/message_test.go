package job_test

import (
	"testing"

	"github.com/drover/drover/app/job"
)

func TestInertTextNeitherSkipsCINorClosesAnIssue(t *testing.T) {
	for text, want := range map[string]string{
		"Releases need [skip ci] (does not fix #1)":          "Releases need (skip ci) (does not fix issue #1)",
		"[CI SKIP] [no ci] [skip actions] [actions skip]":    "(CI SKIP) (no ci) (skip actions) (actions skip)",
		"[skip-ci] [skip azp] ***NO_CI***":                   "(skip-ci) (skip azp) (NO_CI)",
		"Tidy\n\n\nskip-checks: true":                        "Tidy\n\n\nskip checks: true",
		"Closes: acme/app#2, resolved GH-3, FIXES#4":         "Closes: issue acme/app#2, resolved issue GH-3, FIXES issue #4",
		"fixed https://github.com/acme/app/issues/5":         "fixed issue https://github.com/acme/app/issues/5",
		"fix: #6 crashes":                                    "fix: issue #6 crashes",
		"fix(parser): skip [empty] lines; see #7, prefix #8": "fix(parser): skip [empty] lines; see #7, prefix #8",
	} {
		got := job.Inert(text)
		if got != want {
			t.Errorf("Inert(%q) = %q, want %q", text, got, want)
		}
		if again := job.Inert(got); again != got {
			t.Errorf("a second pass changes %q to %q", got, again)
		}
	}
}
