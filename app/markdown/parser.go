package markdown

import (
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxSteps is the work that parsing one Markdown text may cause. A text that needs more is refused. A step takes about a
// nanosecond, or allocates a quarter of a byte.
//
//drover:limit issues steps
const maxSteps = 250_000_000

// CostError is the refusal of a text that would take too much time or memory to read.
type CostError string

// The causes of a refusal.
const (
	ErrTable   CostError = "it has a table with too many cells"
	ErrNesting CostError = "its quotations or lists are nested too deeply"
	ErrMarkup  CostError = "it has too many brackets, backticks or marks of emphasis"
)

func (e CostError) Error() string { return string(e) }

// CostRemedy tells the author of a refused text what to do.
const CostRemedy = "Put that part in a code block, or attach it as a file."

// Budget counts the work spent on one text, however often that is parsed. It is
// counted and not timed, so that every machine refuses the same texts.
type Budget struct{ spent int }

// Parser is the only way in which Drover parses Markdown. Left alone, goldmark
// needs gigabytes or many seconds for some texts that GitHub accepts.
type Parser struct{ inner parser.Parser }

// NewParser takes over a goldmark parser that has not been used yet.
func NewParser(inner parser.Parser) Parser {
	const first = 0
	inner.AddOptions(parser.WithParagraphTransformers(util.Prioritized(paragraphMeter{}, first)))
	inner.AddOptions(parser.WithInlineParsers(util.Prioritized(inlineMeter{}, first)))
	return Parser{inner: inner}
}

// Parse returns a CostError as soon as the budget is spent.
func (p Parser) Parse(source []byte, budget *Budget) (root ast.Node, err error) {
	// A parser's hooks cannot return an error, so the meter panics with it.
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case CostError:
			root = nil
			err = cause
		default:
			panic(cause)
		}
	}()
	meter := &meter{Context: parser.NewContext(), budget: budget}
	root = p.inner.Parse(meteredReader{Reader: text.NewReader(source), meter: meter}, parser.WithContext(meter))
	meter.chargeTree(root, 0)
	return root, nil
}
