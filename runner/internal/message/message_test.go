package message_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/message"
)

var bot = job.Identity{Name: "drover[bot]", Email: "bot@example.com"}

func TestMessage(t *testing.T) {
	const issue, signoff = "Issue: #7\n", "Signed-off-by: drover[bot] <bot@example.com>\n"
	typed, signed := message.Style{Conventional: true}, message.Style{SignsOff: true}
	for name, c := range map[string]struct {
		order   job.Order
		title   string
		style   message.Style
		written []string
		want    string
	}{
		"the title stands in":     {title: "Add a header", want: "Add a header\n\n" + issue},
		"a title stays text":      {title: "Releases need [skip ci] (does not fix #1)", want: "Releases need (skip ci) (does not fix issue #1)\n\n" + issue},
		"a title gets a type":     {title: "[BUG] Export fails.", style: typed, want: "chore: [bug] Export fails\n\n" + issue},
		"a title keeps its type":  {title: "fix(csv): add a header", style: typed, want: "fix(csv): add a header\n\n" + issue},
		"a long title is cut":     {title: strings.Repeat("a", 200), style: typed, want: "chore: " + strings.Repeat("a", 80) + "…\n\n" + issue},
		"a round":                 {order: job.Order{Kind: job.Fix}, title: "Add a header", want: "Address review feedback\n\n" + issue},
		"a round takes the type":  {order: job.Order{Kind: job.Fix, Title: "feat(csv)!: add it"}, want: "feat(csv): address review feedback\n\n" + issue},
		"a plan":                  {order: job.Order{Kind: job.Plan}, title: "Notes", style: typed, want: "docs: record the decisions for: Notes\n\n" + issue},
		"the coder's is kept":     {written: []string{"csv: Add it  \r\n\r\nFor people.\x00\r\n"}, style: typed, want: "csv: Add it\n\nFor people.\n\n" + issue},
		"several are joined":      {written: []string{"One\n", "fixup! One\n", "squash! One\n\nTwo\n"}, want: "One\n\nTwo\n\n" + issue},
		"trailers stay one block": {written: []string{"One\n\nRefs: ABC-1\nIssue: #7\n"}, want: "One\n\nRefs: ABC-1\n" + issue},
		"the coder's stays text":  {written: []string{"One [ci skip]\n\nCloses #2"}, want: "One (ci skip)\n\nCloses issue #2\n\n" + issue},
		"history signs off":       {written: []string{"One"}, style: signed, want: "One\n\n" + issue + signoff},
		"the policy says yes":     {order: job.Order{Signoff: job.SignoffAlways}, written: []string{"One"}, want: "One\n\n" + issue + signoff},
		"the policy says no":      {order: job.Order{Signoff: job.SignoffNever}, written: []string{"One"}, style: signed, want: "One\n\n" + issue},
		"never for a person":      {written: []string{"One\n\nsigned-off-by: Pat <pat@example.com>"}, style: signed, want: "One\n\n" + issue + signoff},
		"the approver is credited": {
			order: job.Order{Approver: job.Identity{Name: "pat", Email: "1+pat@example.com"}}, written: []string{"One"},
			want: "One\n\n" + issue + "Co-authored-by: pat <1+pat@example.com>\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.order.Brief = job.Brief{Issue: 7, Title: c.title}
			writer := message.Writer{Order: c.order, Bot: bot, Style: c.style}
			got := writer.Message(c.written...)
			if got != c.want {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
			if again := writer.Message(got); again != got {
				t.Errorf("a second pass changes it to %q", again)
			}
		})
	}
}

func TestStyleIsThatOfMostPeople(t *testing.T) {
	by := func(name, text string) message.Commit {
		return message.Commit{Author: job.Identity{Name: name}, Message: text}
	}
	bump := by("dependabot[bot]", "chore: bump\n\nSigned-off-by: dependabot[bot] <a@example.com>")
	plain := by("Pat", "Add it\n\nWhy.")
	strict := by("Sam", "fix(a): mend it\n\nSigned-off-by: Sam <sam@example.com>")

	style := message.StyleOf([]message.Commit{bump, bump, bump, plain, strict})
	if style.Conventional || style.SignsOff || !slices.Equal(style.Subjects, []string{"Add it", "fix(a): mend it"}) {
		t.Errorf("bots and half of the people gave %+v", style)
	}
	if style := message.StyleOf([]message.Commit{plain, strict, strict}); !style.Conventional || !style.SignsOff {
		t.Errorf("most people gave %+v", style)
	}
}
