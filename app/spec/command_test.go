package spec_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/spec"
)

var commandCases = map[string][]spec.Command{
	"/drover retry":                           {{Verb: "retry"}},
	"  /Drover  RETRY  fresh \r\n":            {{Verb: "retry", Text: "fresh"}},
	"/drover\u00a0retry.":                     {{Verb: "retry"}},
	"/drover":                                 {{}},
	"Thanks!\r\n/drover fix: use tabs\r\nnow": {{Verb: "fix", Text: "use tabs\nnow"}},
	"/drover fix\n\n```\n/drover cancel\n```": {{Verb: "fix", Text: "```\n/drover cancel\n```"}},
	"/drover block why\n/drover help":         {{Verb: "block", Text: "why"}, {Verb: "help"}},
	"/drover fix <!-- hidden -->this":         {{Verb: "fix", Text: "this"}},
	"> /drover cancel\n\n/drover retry":       {{Verb: "retry"}},

	"> quoted\n/drover cancel":      nil,
	"    /drover cancel":            nil,
	"~~~\n/drover cancel\n~~~":      nil,
	"`/drover cancel`":              nil,
	"`type\n/drover cancel` there":  nil,
	"- /drover cancel":              nil,
	"<!--\n/drover cancel\n-->":     nil,
	"You could say /drover cancel.": nil,
	"/drovers cancel":               nil,
	"/drover/main.go is wrong":      nil,
}

func TestCommands(t *testing.T) {
	for comment, want := range commandCases {
		if got := spec.Commands(comment); !slices.Equal(got, want) {
			t.Errorf("Commands(%q) = %q, want %q", comment, got, want)
		}
		if want != nil && !spec.MayCommand(comment) {
			t.Errorf("MayCommand(%q) is false", comment)
		}
	}
}

func FuzzCommands(f *testing.F) {
	for comment := range commandCases {
		f.Add(comment)
	}
	f.Fuzz(func(t *testing.T, comment string) {
		commands := spec.Commands(comment)
		for _, command := range commands {
			if !strings.Contains(spec.Visible(comment), command.Text) {
				t.Errorf("%q is not visible in %q", command.Text, comment)
			}
		}
		if strings.Contains(comment, "\r") {
			return
		}
		if saved := spec.Commands(strings.ReplaceAll(comment, "\n", "\r\n")); !slices.Equal(saved, commands) {
			t.Errorf("%q gives %q, and with CRLF %q", comment, commands, saved)
		}
		// A maintainer who quotes a stranger must not give the stranger's commands.
		quote := "> " + strings.ReplaceAll(comment, "\n", "\n> ")
		if obeyed := spec.Commands(quote); obeyed != nil {
			t.Errorf("the quotation %q gives %q", quote, obeyed)
		}
	})
}
