// Package spec reads an issue's text as people write it, and says whether it is
// enough to build from.
package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/drover/drover/app/markdown"
)

// MaxChars is the length of the longest issue text, which is GitHub's own limit. The text of a command from the API or
// the console may have as many bytes.
//
//drover:limit issues characters
const MaxChars = 65536

// Part is something that a policy can require of an issue.
type Part string

// The parts of an issue.
const (
	PartSpec     Part = "spec"
	PartCriteria Part = "criteria"
	PartFiles    Part = "files"
)

// ForTask is what a task needs of the parts that a feature does: it lists no files.
func ForTask(require []Part) []Part {
	return slices.DeleteFunc(slices.Clone(require), func(part Part) bool { return part == PartFiles })
}

// Issue is what the visible text of an issue asks for.
type Issue struct {
	// Spec is the Markdown that is not one of the other parts, followed by any
	// notes on the files.
	Spec      string
	Criteria  []string
	Files     []File
	DependsOn []Dependency

	// refusal is why the text was not read at all.
	refusal *Problem
	// positions has the place of each path in Files.
	positions   map[string]int
	described   bool
	badPaths    []Problem
	unknownTags []string
}

// Problem is why an issue cannot be built. Both sentences are plain text, with
// code spans.
type Problem struct{ What, Remedy string }

func (p Problem) String() string { return p.What + " " + p.Remedy }

// Parse reads what is Visible of an issue's body.
func Parse(body string) Issue {
	if utf8.RuneCountInString(body)-strings.Count(body, "\r\n") > MaxChars {
		return Issue{refusal: &Problem{
			"The text is longer than GitHub's limit of 65,536 characters.",
			"Shorten it, or split the work into several issues.",
		}}
	}
	shown, err := show(body)
	if err != nil {
		return Issue{refusal: &Problem{"Drover cannot read the text: " + err.Error() + ".", markdown.CostRemedy}}
	}
	issue := Issue{unknownTags: shown.unknownTags, positions: map[string]int{}}
	lines := splitLines(shown)
	var notes []string
	for _, section := range sections(lines) {
		switch {
		case section.isReport():
			section.leave()
		case section.topic == criteriaTopic:
			issue.readCriteria(section.lines)
		case section.topic == filesTopic:
			notes = append(notes, issue.readFiles(section)...)
		case section.topic == dependenciesTopic:
			issue.readDependencies(section)
		}
	}
	issue.readDependencyPhrases(lines)
	issue.Criteria, issue.DependsOn, issue.badPaths = unique(issue.Criteria), unique(issue.DependsOn), unique(issue.badPaths)
	issue.Spec, issue.described = leftover(lines)
	if notes != nil {
		issue.Spec = strings.TrimSpace(issue.Spec + "\n\nNotes on the files:\n" + strings.Join(notes, "\n"))
	}
	return issue
}

// Described reports whether the issue has a spec, which bare headings are not.
func (i Issue) Described() bool { return i.described }

// Problems lists all that keeps the issue from being built.
func (i Issue) Problems(require []Part) []Problem {
	if i.refusal != nil {
		return []Problem{*i.refusal}
	}
	var problems []Problem
	if slices.Contains(require, PartSpec) && !i.described {
		problems = append(problems, Problem{
			"The issue has no spec.",
			"Say what should change and why, above the other sections.",
		})
	}
	if slices.Contains(require, PartCriteria) && len(i.Criteria) == 0 {
		problems = append(problems, Problem{
			"The issue has no acceptance criteria.",
			"List what must be true when it is done, under the heading `## Acceptance criteria`.",
		})
	}
	if slices.Contains(require, PartFiles) && len(i.Files)+len(i.badPaths) == 0 {
		problems = append(problems, Problem{
			"The issue names no files to modify.",
			"List their paths under the heading `## Files to modify`, with `(new)` after any that do not exist yet.",
		})
	}
	if slices.Contains(require, PartFiles) {
		problems = append(problems, i.badPaths...)
	}
	return problems
}

// ears matches the patterns of the Easy Approach to Requirements Syntax, all of
// which come down to a subject that shall do something.
var ears = regexp.MustCompile(`(?i)\S\s+[*_]*shall[*_]*\s+\S`)

// Advice lists what would make the issue better. None of it stops the work.
// A policy that does not require a part gets no advice on its style.
func (i Issue) Advice(require []Part) []string {
	var advice []string
	if slices.Contains(require, PartCriteria) {
		advice = i.criteriaAdvice()
	}
	// A section without one good path was never meant as a list of files.
	if !slices.Contains(require, PartFiles) && len(i.Files) > 0 {
		for _, problem := range i.badPaths[:min(len(i.badPaths), maxPathAdvice)] {
			advice = append(advice, problem.What+" It is not taken as a file to modify.")
		}
	}
	if len(i.unknownTags) > 0 {
		advice = append(advice, "GitHub hides "+cite(some(i.unknownTags))+" as HTML, so the coder will not see it. If it is meant as text, put it in backticks.")
	}
	return advice
}

const maxPathAdvice = 3

func (i Issue) criteriaAdvice() []string {
	var loose []string
	for n, criterion := range i.Criteria {
		if !ears.MatchString(criterion) {
			loose = append(loose, fmt.Sprintf("r%d", n+1))
		}
	}
	const form = "not in EARS form. A criterion is easier to test as `When <trigger>, the <system> shall <response>`."
	switch len(loose) {
	case 0:
		return nil
	case 1:
		return []string{"Criterion " + loose[0] + " is " + form}
	}
	return []string{"Criteria " + some(loose) + " are " + form}
}

// some lists the first few of many.
func some(items []string) string {
	const few = 10
	if len(items) > few {
		return strings.Join(items[:few], ", ") + ", …"
	}
	return strings.Join(items, ", ")
}

// cite quotes the start of someone's text as a code span.
func cite(text string) string { return fmt.Sprintf("`%.120s`", strings.ReplaceAll(text, "`", "")) }

func unique[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
