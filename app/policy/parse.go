package policy

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// MaxBytes is the size of the largest policy file. A larger one is invalid, and holds the cards.
//
//drover:limit policy bytes
const MaxBytes = 64 << 10

// File is a policy's text, and the name that errors call it by.
type File struct{ Name, Text string }

// Error is one problem in a policy. Lines count from 1.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// Errors is every problem in a policy, one to a line.
type Errors []Error

func (e Errors) Error() string {
	lines := make([]string, len(e))
	for i, problem := range e {
		lines[i] = problem.Error()
	}
	return strings.Join(lines, "\n")
}

// Default is the policy of a repository that has none.
func Default() Policy { return defaults() }

// defaults are read from their tags once. Their lists are shared, so a list is
// replaced and never changed.
var defaults = sync.OnceValue(func() (policy Policy) {
	setDefaults(reflect.ValueOf(&policy).Elem())
	return policy
})

// Parse applies files to the defaults in turn, key by key; a list is replaced
// whole. If any has a problem, it returns the defaults and Errors.
func Parse(files ...File) (Policy, error) {
	policy, d := decode(files)
	d.distinctLabels(policy.Labels)
	d.usableMCPServers(policy.MCPServers())
	d.distinctServices(policy.services())
	d.fewSiblings(policy.Siblings)
	d.distinctRoutines(policy.Routines)
	d.fewWatched(policy.RedBase.Branches)
	if len(d.errors) == 0 {
		return policy, nil
	}
	order := func(e Error) int { return slices.IndexFunc(files, func(f File) bool { return f.Name == e.File }) }
	slices.SortStableFunc(d.errors, func(a, b Error) int { return cmp.Or(order(a)-order(b), a.Line-b.Line) })
	return Default(), d.errors
}

func decode(files []File) (Policy, *decoder) {
	policy, d := Default(), &decoder{}
	for _, file := range files {
		d.file = file.Name
		d.bytesRead = 0
		if root := d.document(file.Text); root != nil {
			d.section(root, reflect.ValueOf(&policy).Elem(), "")
		}
	}
	return policy, d
}

// document returns the one YAML document in text, or nil if there is none.
func (d *decoder) document(text string) (root *yaml.Node) {
	if len(text) > MaxBytes {
		d.fail(1, "the file is larger than %d KB", MaxBytes>>10)
		return nil
	}
	// Nodes keep aliases unexpanded, and the decoder counts those that it follows.
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			d.syntaxError(text, err)
			return root
		case len(document.Content) == 0 || isNull(document.Content[0]):
		case root != nil:
			d.fail(document.Line, `a second YAML document starts here; remove the "---"`)
			return root
		default:
			root = document.Content[0]
		}
	}
}

var (
	yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	bareAt    = regexp.MustCompile(`[:,[-] *@`)
	tabIndent = regexp.MustCompile(`(?m)^ *\t\s*[^\s#]`)
)

func (d *decoder) syntaxError(text string, err error) {
	parts := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	cause := parts[2]
	tab, oddSpace := tabIndent.FindStringIndex(text), strings.IndexRune(text, '\u00a0')
	switch {
	case tab != nil && (strings.Contains(cause, "tab character") || strings.Contains(cause, "cannot start any token")):
		d.fail(1+strings.Count(text[:tab[0]], "\n"), "this line is indented with a tab; YAML needs spaces")
	case strings.HasPrefix(strings.TrimSpace(text), "```"):
		d.fail(line, "the file starts with a Markdown code fence; remove the lines of backticks")
	case oddSpace >= 0:
		d.fail(1+strings.Count(text[:oddSpace], "\n"), "not valid YAML: this line has a non-breaking space; use an ordinary one")
	case strings.Contains(cause, "mapping values are not allowed"):
		d.fail(line, `not valid YAML: %s; check the indentation, and quote a value that contains ":"`, cause)
	case strings.Contains(cause, "expected alphabetic or numeric character"):
		d.fail(line, `not valid YAML: put quotes around a value that starts with "*" or "&"`)
	case bareAt.MatchString(text) && strings.Contains(cause, "cannot start any token"):
		d.fail(line, `not valid YAML: put quotes around a value that starts with "@"`)
	default:
		d.fail(line, "not valid YAML: %s", cause)
	}
}
