package landing

import (
	"regexp"
	"strings"

	"github.com/drover/drover/app/forge"
)

// maxThanksBytes spares longer texts a look. Hardly any is only thanks.
const maxThanksBytes = 120

// thanksPhrase lists whole phrases, because harmless words can add up to a request.
var thanksPhrase = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`\b(many )?(thanks|thank you|thx|ty|cheers)( a lot| so much| very much| again| all)?( for (this|that|the (quick )?(fix|change|update|explanation|work)|fixing|explaining))?\b`,
	`\b((this|that|it|all) )?(looks|looking) (good|great|fine)( to me)?( now)?\b`,
	`\b(very )?(good|great|nice) (work|job)\b`,
	`\b(very )?(lgtm|great|nice|perfect|awesome|excellent|neat|approved|ship it|well done|much better)\b`,
	`:(\+1|thumbsup|tada|rocket|heart|pray|shipit):|[👍🎉🚀❤🙏👏💯✅][\x{FE0F}\x{1F3FB}-\x{1F3FF}]?`,
}, "|"))

var mention = regexp.MustCompile(`@[\w-]+`)

// isThanks reports whether a text is so plainly thanks or praise that no coder need read it.
// Any other may still be talk, which is for the coder to tell.
func isThanks(text string) bool {
	if len(text) > maxThanksBytes {
		return false
	}
	rest := thanksPhrase.ReplaceAllString(text, "")
	return rest != text && strings.Trim(mention.ReplaceAllString(rest, ""), " \t\r\n.,!-–—*_") == ""
}

// onlyThanks is isThanks for a comment of a thread. After a question or a bot's finding, praise may mean yes.
func onlyThanks(thread forge.Thread, index int) bool {
	if index > 0 {
		previous := thread.Comments[index-1]
		if strings.Contains(previous.Body, "?") || previous.By.IsBot() && !previous.Ours {
			return false
		}
	}
	return isThanks(thread.Comments[index].Body)
}
