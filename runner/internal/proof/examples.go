package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	rustDoctest   = regexp.MustCompile("(?m)^[ \t]*//[/!] *```.*(\n[ \t]*//[/!].*)*?\n[ \t]*//[/!] *```")
	pythonDoctest = regexp.MustCompile(`(?m)^[ \t]*>>> .*(\n[ \t]*[^\s"'].*|\n[ \t]*('[^']|"[^"]).*)*`)
	elixirDoctest = regexp.MustCompile(`(?m)^[ \t]*iex> .*(\n[ \t]*([^\s"]|"[^"]).*)*`)
)

// examplePattern matches an example in a source file's documentation. It is nil where the gate runs none.
func (c Change) examplePattern(file string) *regexp.Regexp {
	switch extension := path.Ext(file); {
	case extension == ".rs":
		return rustDoctest
	case extension == ".py" && strings.Contains(c.Gate.Text, "doctest"):
		return pythonDoctest
	case extension == ".ex":
		return elixirDoctest
	}
	return nil
}

// examples are those that check a result.
func (c Change) examples(file version) []string {
	pattern := c.examplePattern(file.Path)
	if pattern == nil {
		return nil
	}
	examples := pattern.FindAllString(file.Text, -1)
	if pattern == rustDoctest {
		return slices.DeleteFunc(examples, assertsNothing)
	}
	return examples
}

func assertsNothing(rust string) bool { return !strings.Contains(rust, "assert") }

// withExamplesOf puts the examples that a file has lost in the places of its new ones, as far as those go.
// An example means the same anywhere in its file, but only the author knows where else one could stand.
func (c Change) withExamplesOf(old, file version) version {
	pattern := c.examplePattern(file.Path)
	if pattern == nil {
		return file
	}
	before := setOf(pattern.FindAllString(old.Text, -1))
	after := setOf(c.examples(file))
	lost := slices.DeleteFunc(c.examples(old), func(example string) bool { return after[example] })
	text := pattern.ReplaceAllStringFunc(file.Text, func(example string) string {
		if len(lost) == 0 || before[example] {
			return example
		}
		restored := lost[0]
		lost = lost[1:]
		return restored
	})
	if text == file.Text {
		return file
	}
	return version{Path: file.Path, Mode: file.Mode, Text: text}
}

func setOf(texts []string) map[string]bool {
	set := map[string]bool{}
	for _, text := range texts {
		set[text] = true
	}
	return set
}
