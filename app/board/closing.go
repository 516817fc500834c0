package board

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/drover/drover/app/markdown"
)

var (
	// closingLine matches a template's line such as "Fixes # (issue)". Its group is the number, if that was filled in.
	closingLine = regexp.MustCompile(`(?im)^(?:[-*] )?(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? *# *(?:(\d+)|\([\pL _-]*\)|<[\pL _-]*>|\[[\pL _-]*\]|[\pL_]*)\.? *$`)
	// issueHeading matches a template's heading such as "Related issues", with nothing under it. Its group is what comes next.
	issueHeading = regexp.MustCompile(`(?im)^#{1,6} \PL*(?:(?:related|linked|link to|associated|relevant|which)\b.*)?\bissue(?:s|\(s\)| number| link)?(?: this .*| does .*)?\PL*?$\s*(^#{1,6} |\z)`)
)

// aroundIssue splits a description where its template asks for the issue, and drops
// the template's own line. Without such a place, all of it comes after.
func aroundIssue(description string, number int) (before, after string) {
	text := markdown.WithoutComments(markdown.Printable(description))
	inCode := func(at int) bool { return strings.Count(text[:at], "```")%2 == 1 }
	if at := closingLine.FindStringSubmatchIndex(text); at != nil && !inCode(at[0]) {
		if at[2] < 0 || text[at[2]:at[3]] == fmt.Sprint(number) {
			return text[:at[0]], text[at[1]:]
		}
	}
	if at := issueHeading.FindStringSubmatchIndex(text); at != nil && !inCode(at[0]) {
		return text[:at[2]], text[at[2]:]
	}
	return "", description
}
