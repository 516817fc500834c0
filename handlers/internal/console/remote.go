package console

import (
	"fmt"
	"strings"

	"github.com/drover/drover/app/query"
)

// pullURL leads to a card's pull request. A remote's is on the GitHub that its issue is on.
func (c *Console) pullURL(card query.Card) string {
	if card.PR == nil {
		return ""
	}
	if card.Remote == nil {
		return c.onGitHub(card.Repo, "pull", *card.PR)
	}
	repo, isIssue := strings.CutSuffix(card.URL, fmt.Sprint("/issues/", card.Number))
	if !isIssue {
		return ""
	}
	return fmt.Sprintf("%s/pull/%d", repo, *card.PR)
}
