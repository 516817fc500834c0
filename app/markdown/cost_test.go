package markdown_test

import (
	"testing"

	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/markdown/markdowntest"
)

func quote(text string) {
	markdown.Paragraphs(text)
	markdown.Block(text)
}

func TestAnyTextIsQuotedCheaply(t *testing.T) { markdowntest.ReadsCheaply(t, quote) }

func FuzzQuotingCost(f *testing.F) { markdowntest.FuzzCost(f, quote) }
