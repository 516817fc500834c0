package board_test

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

func TestAnyIssueIsBuiltByDefault(t *testing.T) {
	for name, c := range map[string]struct{ body, advice string }{
		"a title alone":       {"", ""},
		"a sentence":          {"Do it.", ""},
		"loose criteria":      {"Done when:\n- It is fast.", ""},
		"files of a report":   {"It crashes.\n\n## Files\n- /var/log/app.log", ""},
		"a missing (new)":     {"Files: a.txt", "`a.txt` does not exist on `main`"},
		"too many files":      {"Files: a (new), b (new), c (new), d (new), e (new)", "lists 5 files"},
		"a path that escapes": {"Files: README.md, ../secret", "leads outside the repository"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, "")
			b.Open(maintainer, "Add a.txt", c.body, "ready")
			order := b.claim(1)
			same(t, "the job", order.Kind, job.Build)
			same(t, "whether an unsafe path is a hint", strings.Contains(strings.Join(order.Brief.Files, " "), "secret"), false)

			b.expect(board.InProgress, "", "")
			advice := b.advice()
			if !strings.Contains(advice, c.advice) || c.advice == "" && advice != "" {
				t.Errorf("the advice is %q, want %q", advice, c.advice)
			}
			b.finish(1, b.passed())
			b.expect(board.InReview, "", "")
			same(t, "the advice once it is built", b.advice(), "")
		})
	}
}

func (b *bench) advice() string {
	b.settle()
	return strings.Join(b.cards[1].Status.Advice, "\n")
}
