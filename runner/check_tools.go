package runner

import (
	"errors"
	"strings"

	"github.com/drover/drover/runner/internal/settings"
	"github.com/drover/drover/runner/internal/tools"
)

// describeTools names what children get of the user's tools. It shows no value.
func describeTools(kit tools.Kit) string {
	lines := []string{"setup, coders and gates get your settings without their credentials"}
	if len(kit.Problems) > 0 {
		lines = []string{warningMark + errors.Join(kit.Problems...).Error()}
	}
	lines = appendList(lines, "variables", passedNames(kit.Variables))
	lines = appendList(lines, "copies of", passedNames(kit.Files))
	lines = appendList(lines, "pinned versions from", kit.Managers)
	return strings.Join(lines, "\n")
}

func passedNames(passed []tools.Passed) []string {
	var names []string
	for _, p := range passed {
		if p.Partly {
			p.Name += " (in part)"
		}
		names = append(names, p.Name)
	}
	return names
}

// describeGrants names what is granted, and is empty if nothing is.
func describeGrants(all, setupOnly settings.Access) string {
	lines := appendList(nil, "to setup, coders and gates", all.Names())
	lines = appendList(lines, "to setup alone", setupOnly.Names())
	return strings.Join(lines, "\n")
}

func appendList(lines []string, heading string, names []string) []string {
	if len(names) == 0 {
		return lines
	}
	return append(lines, heading+": "+strings.Join(names, ", "))
}
