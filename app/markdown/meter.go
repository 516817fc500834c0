package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// The steps that each of goldmark's actions is counted as.
const (
	stepsToPeek    = 800  // look at a line for one open block
	stepsToFill    = 1000 // make a table's cell
	stepsToUse     = 600  // make a node, and read it afterwards
	stepsToVisit   = 12   // pass a node in a search
	stepsToCompare = 3    // pass a byte or a list's entry in a search
)

// A meter charges for each part of goldmark whose work can grow faster than the
// text, before that work is done. Code blocks have no such part.
type meter struct {
	parser.Context
	budget *Budget

	escapedBars, footnotes int
	// block is the one whose inline text is being parsed. The fields below are its own.
	block      ast.Node
	delimiters int
	// brackets are the offsets of those that are open.
	brackets []int
}

func (m *meter) charge(steps int, cause CostError) {
	m.budget.spent += steps
	if m.budget.spent > maxSteps {
		panic(cause)
	}
}

// chargeTree allows for readers that go through each node's descendants.
func (m *meter) chargeTree(node ast.Node, depth int) {
	m.charge(stepsToUse+depth*stepsToVisit, ErrMarkup)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		m.chargeTree(child, depth+1)
	}
}

// PushDelimiter charges a mark that may end emphasis for the search for its start.
func (m *meter) PushDelimiter(delimiter *parser.Delimiter) {
	m.delimiters++
	if delimiter.CanClose {
		m.charge(m.delimiters*2*stepsToCompare, ErrMarkup)
	}
	m.Context.PushDelimiter(delimiter)
}

// ClearDelimiters follows each link, and goes back through the nodes before it.
func (m *meter) ClearDelimiters(bottom ast.Node) {
	if last := m.LastDelimiter(); last != nil {
		for node := ast.Node(last); node != nil && node != bottom; node = node.PreviousSibling() {
			m.charge(3*stepsToVisit, ErrMarkup)
		}
	}
	m.Context.ClearDelimiters(bottom)
}

// Reference charges for an address each time that a link repeats it.
func (m *meter) Reference(label string) (parser.Reference, bool) {
	reference, found := m.Context.Reference(label)
	if found {
		m.charge((len(reference.Destination())+len(reference.Title()))*stepsToVisit*4, ErrMarkup)
	}
	return reference, found
}

// meteredReader charges for nesting: each open block looks at each line anew.
type meteredReader struct {
	text.Reader
	meter *meter
}

func (r meteredReader) PeekLine() ([]byte, text.Segment) {
	line, segment := r.Reader.PeekLine()
	r.meter.charge(stepsToPeek+len(line)*stepsToCompare, ErrNesting)
	return line, segment
}

// paragraphMeter sees a paragraph before it is turned into a table or into definitions.
type paragraphMeter struct{}

func (paragraphMeter) Transform(paragraph *ast.Paragraph, reader text.Reader, context parser.Context) {
	m := context.(*meter)
	if paragraph.Parent().Kind() == gfm.KindFootnote {
		m.footnotes++
	}
	lines := paragraph.Lines()
	inTable := false
	for i := range lines.Len() {
		segment := lines.At(i)
		line := segment.Value(reader.Source())
		if !inTable && i > 0 && isTableRule(line) {
			inTable = true
			// Each short row is filled up to the width of the head.
			m.charge((bytes.Count(line, []byte("|"))+1)*(lines.Len()-i)*stepsToFill, ErrTable)
		}
		if inTable {
			bars := bytes.Count(line, []byte(`\|`))
			m.escapedBars += bars
			m.charge(bars*m.escapedBars*2*stepsToCompare, ErrTable)
		}
		if bytes.Contains(line, []byte("]:")) && bytes.HasPrefix(bytes.TrimSpace(line), []byte("[")) {
			m.charge(lines.Len()*2*stepsToCompare, ErrMarkup)
		}
	}
}

func isTableRule(line []byte) bool {
	return bytes.Contains(line, []byte("-")) && len(bytes.Trim(line, "-|: \t\r\n\v\f")) == 0
}

// inlineMeter is an inline parser that makes no node, and so sees each bracket
// and backtick before the parser that acts on it.
type inlineMeter struct{}

func (inlineMeter) Trigger() []byte { return []byte("![]`*_~") }

func (inlineMeter) Parse(block ast.Node, reader text.Reader, context parser.Context) ast.Node {
	m := context.(*meter)
	if m.block != block {
		m.block = block
		m.delimiters = 0
		m.brackets = m.brackets[:0]
	}
	line, segment := reader.PeekLine()
	switch {
	case line[0] == '[', bytes.HasPrefix(line, []byte("![")):
		m.brackets = append(m.brackets, segment.Start)
		m.chargeFootnote(bytes.TrimPrefix(line, []byte("!")))
	case line[0] == ']':
		m.chargeLink(line, segment.Start)
	case line[0] == '`':
		m.chargeCodeSpan(reader.Source()[segment.Start:block.Lines().At(block.Lines().Len()-1).Stop])
	}
	return nil
}

// chargeFootnote is for the search for a label's end, and then among all footnotes.
func (m *meter) chargeFootnote(line []byte) {
	if bytes.HasPrefix(line, []byte("[^")) {
		m.charge(m.footnotes*stepsToVisit+lengthTo(line[1:], "[]")*stepsToCompare, ErrMarkup)
	}
}

// chargeLink is for reading a link's text again, and for the search for its address's end.
func (m *meter) chargeLink(line []byte, offset int) {
	if len(m.brackets) == 0 {
		return
	}
	opener := m.brackets[len(m.brackets)-1]
	m.brackets = m.brackets[:len(m.brackets)-1]
	m.charge((offset-opener)*stepsToVisit+m.block.Lines().Len()*stepsToCompare, ErrMarkup)
	if address, isLink := bytes.CutPrefix(line, []byte("](")); isLink {
		m.charge(addressLength(bytes.TrimLeft(address, " \t"))*stepsToVisit, ErrMarkup)
	}
}

func addressLength(line []byte) int {
	inAngles := bytes.HasPrefix(line, []byte("<"))
	open := 0
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
		case inAngles && c == '>', !inAngles && (c == ' ' || c == ')' && open == 0):
			return i
		case c == '(':
			open++
		case c == ')':
			open--
		}
	}
	return len(line)
}

// chargeCodeSpan is for the search for as many backticks as the text starts with.
func (m *meter) chargeCodeSpan(rest []byte) {
	opener := backticksAt(rest)
	searched := opener
	for searched < len(rest) {
		run := backticksAt(rest[searched:])
		if run == opener {
			break
		}
		searched += max(run, 1)
	}
	m.charge(searched*2*stepsToVisit, ErrMarkup)
}

func backticksAt(text []byte) int { return len(text) - len(bytes.TrimLeft(text, "`")) }

func lengthTo(text []byte, ends string) int {
	if length := bytes.IndexAny(text, ends); length >= 0 {
		return length
	}
	return len(text)
}
