package board

import (
	"crypto/sha256"
	"fmt"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/markdown"
)

// Approve and reject are about whatever the card has put before a person.

func (d *decider) obeyApprove(command Request) string {
	switch card := d.card; {
	case card.HeldWork() != nil:
		d.releaseWork()
	case card.Deliverable != nil:
		d.verify(command.By)
	case card.hasDraft():
		d.acceptDraft()
	case card.Planning != nil && !card.planIsFinal():
		d.acceptOutline()
	case card.Kind == Epic:
		return d.approveEpic(command)
	case card.planIsFinal():
		return "The plan is accepted. Comment `/drover approve` on each of its epics that is to be built."
	default:
		return "There is no deliverable, draft, outline or diff to approve. To approve the issue itself, comment `/drover ready`."
	}
	return ""
}

func (d *decider) obeyReject(command Request) string {
	switch card := d.card; {
	case card.HeldWork() != nil:
		return d.rejectWork(command)
	case card.Refinement != nil:
		d.card.Refinement = nil
		if command.Text != "" { // The next draft is to hear it.
			d.tellCoder(command)
		}
	case card.planIsFinal():
		return planIsFiled
	case card.Deliverable == nil && card.Planning == nil:
		return "There is no deliverable, draft, outline or diff to reject. For a change to a pull request, comment `/drover fix TEXT`."
	case command.Text == "":
		return "Say what is wrong, for the next round: `/drover reject WHY`."
	case card.Deliverable != nil:
		d.reject(command, card.Deliverable.Text)
	default:
		d.reject(command, card.Planning.asText())
	}
	return ""
}

func (c Card) hasDraft() bool { return c.Refinement != nil && c.Refinement.Addition != "" }

func commentOf(command Request) job.Comment {
	return job.Comment{ID: job.CommentID(command.Key), Author: string(command.By), Body: markdown.Cut(command.Text, landing.MaxCommentBytes)}
}

// asMarker is safe inside an HTML comment, whatever a caller has chosen as a key.
func (k RequestKey) asMarker() string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(k))) }
