package spec

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// Command is a line "/drover VERB text" in a comment.
type Command struct {
	// Verb is in lower case, and empty for a bare "/drover".
	Verb string
	// Text runs to the next command, or to the end of the comment.
	Text string
}

var (
	commandWord = regexp.MustCompile(`(?i)/drover\b`)
	commandLine = regexp.MustCompile(`(?i)^/drover(?:[:,]?[\s\p{Zs}]+([^\s\p{Zs}]*?)[.:,!]*(?:[\s\p{Zs}]|$)|$)`)
)

// MayCommand is a quick test for comments that are not worth parsing.
func MayCommand(comment string) bool { return commandWord.MatchString(comment) }

// ApparentVerbs are those of the lines that look like commands, for a comment that
// costs too much to parse. Some may be in code.
func ApparentVerbs(comment string) (verbs []string) {
	for line := range strings.Lines(comment) {
		if match := commandLine.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
			verbs = append(verbs, strings.ToLower(match[1]))
		}
	}
	return verbs
}

// Commands finds the commands of a comment. One must start a line of ordinary
// text: in a quote, a list or code it is being talked about, not given.
func Commands(comment string) []Command {
	_, commands := SplitCommands(comment)
	return commands
}

// SplitCommands also returns the visible text before the first command.
func SplitCommands(comment string) (lead string, commands []Command) {
	shown, err := show(comment)
	if err != nil {
		return leftOut(err), nil
	}
	source := []byte(shown.text)
	textStart := 0
	endText := func(at int) {
		passage := strings.TrimSpace(string(source[textStart:at]))
		if len(commands) == 0 {
			lead = passage
		} else {
			commands[len(commands)-1].Text = passage
		}
	}
	for block := shown.root.FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() != ast.KindParagraph {
			continue
		}
		for _, line := range block.Lines().Sliced(0, block.Lines().Len()) {
			match := commandLine.FindSubmatch(line.Value(source))
			if match == nil || shown.code[line.Start] { // A code span may run over several lines.
				continue
			}
			endText(line.Start)
			commands = append(commands, Command{Verb: strings.ToLower(string(match[1]))})
			textStart = line.Start + len(match[0])
		}
	}
	endText(len(source))
	return lead, commands
}
