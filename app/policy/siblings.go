package policy

import (
	"fmt"
	"regexp"
	"strings"
)

// maxSiblings bounds the calls to GitHub and the clones that each job costs.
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
