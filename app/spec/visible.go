package spec

import (
	"html"
	"regexp"
	"strings"
	"unicode"

	"github.com/drover/drover/app/markdown"
)

// maxRounds bounds the work on a text built to hide more with each removal.
const maxRounds = 8

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", " ", "\u2028", " ", "\u2029", " ")
	entity   = regexp.MustCompile(`&(?:#\d+;?|#[xX][[:xdigit:]]+;?|\w+;)`)
	// colour matches a terminal's colour codes, which come with pasted output.
	colour = regexp.MustCompile(`\x1b\[[\d;]*m`)
	// defuse leaves a text no way to hide anything.
	defuse = strings.NewReplacer("<", " ", "&", " ", "[", " ", "|", " ", "`", " ", "~", " ")
)

// Visible returns text without what GitHub's rendering would keep from the
// person who approves it: comments, unknown tags, attributes, unused link and
// footnote definitions, link titles, image descriptions and invisible
// characters. Lines end in "\n", and Visible(Visible(text)) is Visible(text).
// A text that costs too much to read gives only a sentence that says so.
func Visible(text string) string {
	shown, err := show(text)
	if err != nil {
		return leftOut(err)
	}
	return shown.text
}

// Check returns a markdown.CostError for a text that costs too much to read.
func Check(text string) error {
	_, err := show(text)
	return err
}

func leftOut(why error) string { return "(Drover cannot read this text: " + why.Error() + ".)" }

// show returns the page of what is Visible of a text, with the unknown tags that it had.
func show(text string) (*page, error) {
	var budget markdown.Budget
	var last *page
	var unknownTags []string
	shown, err := settle(text, func(text string) (string, error) {
		rendered, err := render(text, &budget)
		if err != nil {
			return "", err
		}
		if last == nil {
			unknownTags = rendered.unknownTags
		}
		last = rendered
		return rendered.visible(), nil
	})
	if err == nil && last.text != shown {
		last, err = render(shown, &budget)
	}
	if err != nil {
		return nil, err
	}
	last.unknownTags = unique(unknownTags)
	return last, nil
}

// VisibleLine is Visible for a title. GitHub shows a title's tags and brackets,
// so only comments and invisible characters go.
func VisibleLine(title string) string {
	var budget markdown.Budget
	shown, err := settle(title, func(title string) (string, error) {
		const lead = "x " // Keeps the title from being read as any block but a paragraph.
		page, err := parse(lead+squeeze(title), &budget)
		if err != nil {
			return "", err
		}
		page.walk(page.markCode)
		page.hideStrayComments()
		page.hideInvisibleEntities()
		return squeeze(strings.TrimPrefix(page.visible(), lead)), nil
	})
	if err != nil {
		return leftOut(err)
	}
	return shown
}

// settle strips text until nothing changes, because a removal can join the
// halves of something else. Markup goes first in each round: an invisible
// character can decide what GitHub takes for code.
func settle(text string, strip func(string) (string, error)) (string, error) {
	text = lineEnds.Replace(strings.ToValidUTF8(text, "\uFFFD"))
	for range maxRounds {
		stripped, err := strip(text)
		if err != nil {
			return "", err
		}
		next := strings.Map(dropInvisible, colour.ReplaceAllString(stripped, ""))
		if next == text {
			return text, nil
		}
		text = next
	}
	return strip(defuse.Replace(text))
}

func dropInvisible(r rune) rune {
	if invisible(r) {
		return -1
	}
	return r
}

func invisible(r rune) bool {
	const brailleBlank = '\u2800'
	if r <= unicode.MaxLatin1 {
		return r == '\u00ad' || unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return r == brailleBlank || unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func (p *page) hideInvisibleEntities() {
	for _, at := range entity.FindAllStringIndex(p.text, -1) {
		if !p.code[at[0]] && strings.ContainsFunc(html.UnescapeString(p.text[at[0]:at[1]]), invisible) {
			p.hide(at[0], at[1])
		}
	}
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// Printable is Visible for plain text, such as a log: only colours and invisible characters go.
func Printable(text string) string {
	return strings.Map(dropInvisible, colour.ReplaceAllString(lineEnds.Replace(text), ""))
}
