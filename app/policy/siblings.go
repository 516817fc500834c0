package policy

import (
	"fmt"
	"regexp"
	"strings"
)

// maxSiblings is the most entries of `siblings`. Each costs every job calls to GitHub and a clone.
//
//drover:limit policy
const maxSiblings = 10

// repositoryName takes no URL, which could be of another site than the App's.
var repositoryName = regexp.MustCompile(`(?i)^@?((?:[a-z\d][\w-]{0,38}/)?\.*[\w-][\w.-]{0,99}?)(?:\.git)?/?$`)

func checkRepository(text string) (string, error) {
	match := repositoryName.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return "", fmt.Errorf("must be a repository as owner/name, or the name of one in the same account, not %s", quote(text))
	}
	return match[1], nil
}

func (d *decoder) fewSiblings(siblings []string) {
	if len(siblings) > maxSiblings {
		d.failAtLatest([]string{"siblings"}, fmt.Sprintf("siblings has more than %d entries", maxSiblings))
	}
}
