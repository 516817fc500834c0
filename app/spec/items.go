package spec

import (
	"regexp"
	"slices"
	"strings"
)

// An item is one entry of a section, with the lines that it wraps onto.
type item struct {
	text  string
	lines []*line
	// listed is true of a bullet or a table's row.
	listed bool
	parent *item
	nests  bool
	// wrapped holds text once that has several lines, so that each is copied only once.
	wrapped strings.Builder
}

func (it *item) wrapOnto(next *line) {
	if len(it.lines) == 1 {
		it.wrapped.WriteString(it.text)
	}
	it.wrapped.WriteString(" " + next.text)
	it.text = it.wrapped.String()
	it.lines = append(it.lines, next)
}

func (it *item) take() {
	for _, l := range it.lines {
		l.taken = true
	}
}

// items groups a section's lines into entries. It leaves out quotes, headings,
// and code that is an example rather than the list itself. wraps says whether a
// line without a bullet continues the entry above it.
func items(lines []*line, wraps func(above *item, next *line) bool) []*item {
	codeIsList := !slices.ContainsFunc(lines, func(l *line) bool {
		return l.kind != fencedCode && l.level == 0 && !l.isEmpty() && (l.bullet || !strings.HasSuffix(l.text, ":"))
	})
	var all []*item
	var above *item
	for i, l := range lines {
		afterGap := i > 0 && lines[i-1].isEmpty()
		switch {
		case l.kind == quoted || l.level > 0 || l.groups || l.kind == fencedCode && !codeIsList:
			above = nil
		case l.kind == frame && !codeIsList && strings.IndexAny(l.text, "`~") == 0:
		case l.isEmpty() || l.kind == tableRow && l.cells() == nil:
			l.taken = l.kind != blank && l.kind != fencedCode || codeIsList && l.kind == fencedCode
		case l.kind == tableRow:
			all, above = append(all, &item{text: strings.Join(l.cells(), " - "), lines: []*line{l}, listed: true}), nil
		case !l.bullet && above != nil && (above.listed && l.indent > above.lines[0].indent || !afterGap && wraps(above, l)):
			above.wrapOnto(l)
		default:
			above = &item{text: l.text, lines: []*line{l}, listed: l.bullet, parent: parentOf(l, all)}
			if above.parent != nil {
				above.parent.nests = true
			}
			all = append(all, above)
		}
	}
	return all
}

func parentOf(l *line, before []*item) *item {
	if !l.bullet || len(before) == 0 {
		return nil
	}
	parent := before[len(before)-1]
	for parent != nil && (!parent.listed || parent.lines[0].indent+2 > l.indent) {
		parent = parent.parent
	}
	return parent
}

func anyListed(all []*item) bool {
	return slices.ContainsFunc(all, func(it *item) bool { return it.listed })
}

// readCriteria takes the section's list, or its sentences if it has no list.
func (i *Issue) readCriteria(lines []*line) {
	all := items(lines, criterionWraps)
	hasList := anyListed(all)
	for _, it := range all {
		leadsIn := strings.HasSuffix(strings.TrimRight(it.text, "*_"), ":")
		if !it.listed && (leadsIn || hasList && !ears.MatchString(it.text)) {
			continue
		}
		it.take()
		if it.parent != nil && strings.HasSuffix(strings.TrimRight(it.parent.text, "*_"), ":") && len(it.parent.text) <= maxLeadIn {
			it.text = it.parent.text + " " + it.text
		}
		if !leadsIn || !it.nests || len(it.text) > maxLeadIn {
			i.Criteria = append(i.Criteria, it.text)
		}
	}
}

// maxLeadIn bounds the text that is repeated in front of each nested item.
const maxLeadIn = 300

var (
	sentenceStart = regexp.MustCompile(`^\p{Lu}\p{Ll}*\b`)
	clauseStart   = regexp.MustCompile(`^(?:And|But|Then)\b`)
)

// criterionWraps tells a wrapped sentence from one criterion to a line, as an
// issue form's text box gives them.
func criterionWraps(above *item, next *line) bool {
	ended := strings.ContainsAny(above.text[len(above.text)-1:], ".!?")
	switch {
	case clauseStart.MatchString(next.text), strings.HasPrefix(above.text, "Given ") && len(above.lines) == 1 && !ended:
		return true
	case above.listed:
		return !ended || !sentenceStart.MatchString(next.text)
	}
	return !ended && !strings.HasSuffix(above.text, ":") && !sentenceStart.MatchString(next.text)
}
