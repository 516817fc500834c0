package spec_test

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/markdown/markdowntest"
	"github.com/drover/drover/app/spec"
)

func TestAnyTextIsReadCheaply(t *testing.T) {
	for name, read := range map[string]func(string){
		"criteria":     func(text string) { spec.Parse("## Acceptance criteria\n" + text) },
		"files":        func(text string) { spec.Parse("## Files\n" + text) },
		"dependencies": func(text string) { spec.Parse("## Depends on\n" + text) },
		"comment":      func(text string) { spec.Commands(text) },
	} {
		t.Run(name, func(t *testing.T) { markdowntest.ReadsCheaply(t, read) })
	}
}

func FuzzParseCost(f *testing.F) { markdowntest.FuzzCost(f, func(text string) { spec.Parse(text) }) }

func FuzzCommandsCost(f *testing.F) {
	markdowntest.FuzzCost(f, func(text string) { spec.Commands(text) })
}

func TestOrdinaryTextIsNeverRefused(t *testing.T) {
	for name, text := range markdowntest.Ordinary() {
		if problems := spec.Parse("Do it. <!-- hint -->\n\n" + text).Problems(nil); problems != nil {
			t.Errorf("%s: %v", name, problems)
		}
	}
}

func TestCostlyTextIsRefusedWithItsCause(t *testing.T) {
	for cause, text := range map[string]string{"table": markdowntest.Table(1000, 1000), "nested": strings.Repeat(">", 20_000)} {
		text = "<!-- secret -->\n\n" + text
		if problems := spec.Parse(text).Problems(nil); len(problems) != 1 || !strings.Contains(problems[0].What, cause) {
			t.Errorf("%s: %v", cause, problems)
		}
		if shown := spec.Visible(text); !strings.Contains(shown, cause) || strings.Contains(shown, "secret") || spec.Visible(shown) != shown {
			t.Errorf("%s: %.100q is shown", cause, shown)
		}
	}
}
