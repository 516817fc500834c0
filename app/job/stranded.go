package job

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// offBranch starts the refs that are no branches, and so start no workflow.
const offBranch = "refs/drover/"

// StrandedName names a new place for rescued work. That is a branch, except for
// held work, which gets the full name of a ref that no CI sees.
func StrandedName(issue int, at time.Time, held bool) string {
	branch := fmt.Sprintf("stranded/issue-%d-%s", issue, at.UTC().Format("20060102T150405Z"))
	if held {
		return offBranch + branch
	}
	return branch
}

var strandedName = regexp.MustCompile(`^(` + offBranch + `)?stranded/issue-([0-9]+)-[0-9A-Za-z-]{1,64}$`)

// IsStranded reports whether name has the form of a StrandedName, which may have
// letters, digits and dashes added to make it unique.
func IsStranded(name string, issue int, held bool) bool {
	match := strandedName.FindStringSubmatch(name)
	return match != nil && (match[1] != "") == held && match[2] == strconv.Itoa(issue)
}

// RefOf gives the full name of a branch. A name that is full already stays as it is.
func RefOf(name string) string {
	if strings.HasPrefix(name, offBranch) {
		return name
	}
	return "refs/heads/" + name
}

// Place words a StrandedName for people, to follow "saved on".
func Place(name string) string {
	if strings.HasPrefix(name, offBranch) {
		return "the ref `" + name + "`, which no CI sees"
	}
	return "the branch `" + name + "`"
}
