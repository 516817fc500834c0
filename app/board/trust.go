package board

import (
	"slices"

	"github.com/drover/drover/app/policy"
)

// trusts reports whether someone may steer: a person with write access, or a
// bot that the policy names.
func (s *situation) trusts(login Login) bool {
	if login.IsBot() {
		return s.policy.Trust.Bot(string(login))
	}
	return s.Writers[login]
}

// Unvetted names the people whose access Decide needs in Facts.Writers. Each
// costs a call to GitHub, so whoever an approval already vouches for is left out.
func Unvetted(card Card, facts Facts, p policy.Policy) []Login {
	issue := facts.Issue
	if issue == nil || card.Lane == Done || !issue.Open || !issue.Labels.Has(p.Labels.Ready) {
		return nil
	}
	var people []Login
	approval := card.Approval
	if labelling, fresh := freshLabelling(card, issue, p); fresh && !labelling.At.Before(facts.Repo.Since) {
		people = append(people, labelling.By)
		approval = &Approval{At: labelling.At}
	}
	if approval != nil && approval.Void == "" {
		for _, edit := range issue.editsSince(approval.At) {
			if !slices.Contains(approval.Editors, edit.By) {
				people = append(people, edit.By)
			}
		}
	}
	slices.Sort(people)
	return slices.DeleteFunc(slices.Compact(people), func(login Login) bool { return login == "" || login.IsBot() })
}
