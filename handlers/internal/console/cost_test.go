package console

import (
	"testing"

	"github.com/drover/drover/app/markdown/markdowntest"
)

// renderMost cuts a text to what is still rendered as Markdown.
func renderMost(text string) {
	_, _ = renderMarkdown(text[max(len(text)-maxProse, 0)/2:][:min(len(text), maxProse)])
}

func TestAnyTextIsRenderedCheaply(t *testing.T) { markdowntest.ReadsCheaply(t, renderMost) }

func FuzzRenderingCost(f *testing.F) { markdowntest.FuzzCost(f, renderMost) }
