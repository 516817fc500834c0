package landing

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/spec"
)

// botPatience is how long an automatic merge waits for a bot whose review has been requested.
//
//drover:limit comments
const botPatience = 10 * time.Minute

// Bots fold away their logs, settings and nitpicks, which can be far longer than the
// finding. These match the summaries of the folded sections that a coder needs.
var (
	foldedFix      = regexp.MustCompile(`(?i)suggest|propos|\bfix\b`)
	foldedFindings = regexp.MustCompile(`(?i)outside (the )?diff|failed to post`)
)

// linkToLines starts a finding that a bot could not put on the diff.
var linkToLines = regexp.MustCompile(`(?m)^https://\S+/blob/\S+#L\d`)

func (in view) isReviewingBot(login forge.Login) bool {
	return login.IsBot() && in.Policy.Trust.Reviewer(string(login))
}

// botComment is a bot's comment on the diff. If no more than a label is left
// unfolded, the finding itself is folded, and the comment stays whole.
func botComment(body string) string {
	const maxLabelBytes = 100
	unfolded, _ := spec.WithoutFolded(body, foldedFix)
	if text := fitComment(unfolded); len(text) > maxLabelBytes {
		return text
	}
	return visibleText(body)
}

// findingsOf is empty for a bot's review that only sums up, as most do: its findings are on the diff.
func findingsOf(review forge.Review) string {
	if !review.WantsChanges && !foldedFindings.MatchString(review.Body) && !linkToLines.MatchString(review.Body) {
		return ""
	}
	text, hasFindings := spec.WithoutFolded(review.Body, foldedFindings)
	if !review.WantsChanges && !hasFindings && !linkToLines.MatchString(text) {
		return ""
	}
	return fitComment(text)
}

func adviceOnUnheardBots(words []word) string {
	var bots []string
	for _, word := range words {
		bots = append(bots, word.Author)
	}
	return fmt.Sprintf("No budget is left for bots, so the coder has not heard %s by %s. To pass one on, reply to it.",
		prose.Counted(len(words), "comment"), prose.Quoted(bots))
}

// awaitBots keeps a merge from overtaking a review that a bot has been asked for.
func awaitBots(s State, in view) (State, rule.Step) {
	deadline := s.Evidence.SeenAt.Add(botPatience)
	at := slices.IndexFunc(in.Pull.RequestedBots, in.isReviewingBot)
	if at < 0 || !in.AffordsBots || !mergesByItself(s, in) || !in.Now.Before(deadline) {
		return s, pass
	}
	name := strings.TrimSuffix(string(in.Pull.RequestedBots[at]), "[bot]")
	return s, rule.Wait("Waiting up to %s for the review of `%s`.", prose.Spoken(botPatience), name).Until(deadline)
}
