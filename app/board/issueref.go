package board

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// IssueRef names an issue, or a pull request, as people do.
type IssueRef struct {
	Repo   RepoName
	Number int
}

func (r IssueRef) String() string { return fmt.Sprintf("%s#%d", r.Repo, r.Number) }

var issueRef = regexp.MustCompile(`^(?:([\w-]+/[\w.-]+)#(\d{1,9})|https?://[^/]+/([\w-]+/[\w.-]+)/issues/(\d{1,9})(?:[/?#].*)?)$`)

// ParseIssueRef reads owner/repo#12, or an issue's URL.
func ParseIssueRef(text string) (IssueRef, error) {
	match := issueRef.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return IssueRef{}, fmt.Errorf("%q names no issue; write owner/repo#12, or give its URL", text)
	}
	number, err := strconv.Atoi(match[2] + match[4])
	return IssueRef{Repo: RepoName(match[1] + match[3]), Number: number}, err
}
