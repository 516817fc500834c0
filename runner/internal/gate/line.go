package gate

import (
	"regexp"
	"slices"
	"strings"
)

// step is a command, and the folder in which it runs.
type step struct{ dir, command string }

// minLoop is how many folders with one command read better as a loop.
const minLoop = 3

// commandLine runs the steps in turn, and fails with the first that does.
func commandLine(steps []step) string {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return s.command == "" })
	var commands []string
	for len(steps) > 0 {
		var dirs []string
		for _, s := range steps {
			if s.command != steps[0].command {
				break
			}
			dirs = append(dirs, quotePath(s.dir))
		}
		switch first := steps[0]; {
		case len(dirs) >= minLoop:
			commands = append(commands, "for dir in "+strings.Join(dirs, " ")+`; do (cd "$dir" && `+first.command+") || exit; done")
			steps = steps[len(dirs):]
		case first.dir == ".":
			commands = append(commands, first.command)
			steps = steps[1:]
		default:
			commands = append(commands, "(cd "+dirs[0]+" && "+first.command+")")
			steps = steps[1:]
		}
	}
	return and(commands...)
}

// and joins the commands that are not empty.
func and(commands ...string) string { return joinSome(commands, " && ") }

// words joins the words that are not empty.
func words(list ...string) string { return joinSome(list, " ") }

func joinSome(list []string, separator string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(list), func(s string) bool { return s == "" }), separator)
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-]+$`)

// quote makes one shell word of any text.
func quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// quotePath also keeps a path from being read as an option.
func quotePath(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return quote(path)
}
