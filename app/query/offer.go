package query

import (
	"strings"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/job/workflow"
	"github.com/drover/drover/app/markdown"
)

// Offer is what a card has put before a person, other than a pull request. The verbs approve and reject act on it.
type Offer struct {
	Held        *HeldWork         `json:"held,omitempty" doc:"Work from an untrusted text, which CI would run with secrets. Read its diff before you approve."`
	Deliverable *Deliverable      `json:"deliverable,omitempty" doc:"A task's."`
	Outline     *job.Outline      `json:"outline,omitempty" doc:"A plan's."`
	Draft       string            `json:"draft,omitempty" doc:"What refine proposes to add to the issue."`
	Checkup     []job.Observation `json:"checkup,omitempty" doc:"What a chore has found. Each is ok, fixed by its pull request, or for a person to decide."`
}

// HeldWork is a commit that waits for someone to read it.
type HeldWork struct {
	Commit  job.SHA        `json:"commit" doc:"The commit that waits."`
	Diff    string         `json:"diff" doc:"Its diff on GitHub."`
	Reason  string         `json:"reason" doc:"Whose text it came from."`
	Secrets []workflow.Use `json:"secrets" doc:"What each workflow could hand to it. * is any secret, and id-token is OIDC."`
}

// Deliverable is a task's, with who stands behind it.
type Deliverable struct {
	Text         string      `json:"text" doc:"The deliverable, in Markdown."`
	By           forge.Login `json:"by,omitempty" doc:"Empty for a coder's."`
	Coder        string      `json:"coder,omitempty" doc:"The coder that wrote it, if one did."`
	VerifiedBy   forge.Login `json:"verified_by,omitempty" doc:"Who approved it."`
	SelfVerified bool        `json:"self_verified,omitempty" doc:"Whoever delivered it has also approved it."`
}

func offerOf(card board.Card) (offer Offer) {
	if held := card.HeldWork(); held != nil {
		offer.Held = &HeldWork{Commit: held.Commit, Diff: held.Diff, Reason: card.Stranger, Secrets: held.Uses}
	}
	if d := card.Deliverable; d != nil {
		offer.Deliverable = &Deliverable{Text: d.Text, By: d.By, Coder: d.Coder, VerifiedBy: d.VerifiedBy, SelfVerified: d.SelfVerified()}
	}
	if card.Planning != nil {
		offer.Outline = &card.Planning.Outline
	}
	if card.Refinement != nil {
		offer.Draft = card.Refinement.Addition
	}
	if card.Agenda != nil {
		offer.Checkup = card.Agenda.Checkup
	}
	return offer
}

// maxPreview is how much of a deliverable, or of a coder's question, a list of cards carries.
//
//drover:limit planning bytes
const maxPreview = 200

func preview(deliverable string) string {
	return markdown.Cut(strings.Join(strings.Fields(deliverable), " "), maxPreview)
}

// withoutOffer is a run as a list has it.
func (r Run) withoutOffer() Run {
	if r.Result != nil {
		result := *r.Result
		result.Deliverable = preview(result.Deliverable)
		result.Outline = nil
		result.Draft = nil
		result.Checkup = nil
		result.Lessons = nil
		r.Result = &result
	}
	return r
}
