package prose

import (
	"fmt"
	"strings"

	"github.com/drover/drover/app/markdown"
)

// MaxList keeps a list well inside GitHub's 65,536 characters for a whole body.
const MaxList = 20_000

// Page builds Markdown out of blocks.
type Page struct{ blocks []string }

// Paragraph adds Markdown, so the caller escapes what it puts in.
func (p *Page) Paragraph(format string, args ...any) {
	p.blocks = append(p.blocks, fmt.Sprintf(format, args...))
}

// Add adds a block of Markdown, which may be empty.
func (p *Page) Add(block string) {
	if block != "" {
		p.blocks = append(p.blocks, block)
	}
}

// List adds a bullet for each item, which is plain text.
func (p *Page) List(items []string) {
	var rows []string
	size := 0
	for i, item := range items {
		row := "- " + markdown.Text(item)
		size += len(row)
		if size > MaxList {
			rows = append(rows, fmt.Sprintf("- and %d more", len(items)-i))
			break
		}
		rows = append(rows, row)
	}
	if len(rows) > 0 {
		p.Paragraph("%s", strings.Join(rows, "\n"))
	}
}

// Output folds a command's output away.
func (p *Page) Output(text string) {
	if strings.TrimSpace(text) != "" {
		p.Paragraph("<details><summary>Output</summary>\n\n%s\n\n</details>", markdown.Block(text))
	}
}

func (p *Page) String() string { return strings.Join(p.blocks, "\n\n") }
