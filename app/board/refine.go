package board

import (
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
)

// Refinement is a trusted person's wish to have a thin issue filled in. Like an
// approval, it is for one text.
type Refinement struct {
	Key   RequestKey `json:"key"`
	At    time.Time  `json:"at"`
	Title string     `json:"title"`
	Body  string     `json:"body"`
	// Addition is the draft of what the text lacks, once there is one.
	Addition string `json:"addition,omitempty"`
	Accepted bool   `json:"accepted,omitempty"`
}

// FailedDraft says why the last refinement of a text came to nothing.
type FailedDraft struct {
	Title  string `json:"title"`
	Body   string `json:"body"`
	Reason string `json:"reason"`
}

func (d *decider) obeyRefine(command Request) string {
	text := spec.Parse(d.Issue.Body)
	switch {
	case !d.card.Kind.HasReadyGate():
		return "Only a feature or a task can be refined."
	case d.card.Lane != "" && d.card.Lane != Backlog:
		return "Work on this issue has begun. Edit it by hand, or comment `/drover backlog` first."
	case text.Described() && text.Criteria != nil && (text.Files != nil || d.card.Kind == Task):
		return "The issue has every part already, so there is nothing to draft."
	}
	d.card.Refinement = &Refinement{Key: command.Key, At: command.At, Title: d.Issue.Title, Body: d.Issue.Body}
	return ""
}

// reviewRefinement ends a refinement once its draft is in the issue, or someone has edited the issue.
func (d *decider) reviewRefinement() {
	wish := d.card.Refinement
	if wish == nil {
		return
	}
	byStranger := slices.ContainsFunc(d.Issue.EditsSince(wish.At), func(edit forge.Act) bool { return !edit.Ours && !d.lookup.Trusts(edit.By) })
	switch {
	case wish.Accepted && strings.Contains(d.Issue.Body, wish.Addition):
		d.card.Refinement = nil
	case byStranger || d.Issue.Body != wish.Body || d.Issue.Title != wish.Title:
		d.endRefinement("The issue has been edited, so the draft is dropped. `/drover refine` makes another.")
	}
}

// awaitDraftVerdict holds a draft for a person, and adds it to the issue once they accept it.
func awaitDraftVerdict(s situation) step {
	switch wish := s.card.Refinement; {
	case wish.Accepted:
		edit := forge.EditIssue{Body: strings.TrimSpace(wish.Body + "\n\n" + wish.Addition)}
		return wait(Backlog, "Waiting for GitHub to add the draft to the issue.").writing(edit)
	case wish.Addition != "":
		return waitForApproval(Backlog, "Waiting for someone with write access to accept the draft with `/drover approve`, to drop it with `/drover reject`, or to edit the issue.")
	}
	return pass
}

// startDraft has a coder draft what the issue lacks.
func startDraft(s situation) step {
	wish := s.card.Refinement
	order := s.orderFor(job.Refine, briefOf(s.card.Number, wish.Title, spec.Parse(wish.Body)))
	order.MaxFiles, _ = s.maxFiles()
	// A draft that is under way is finished, although a better coder has come online since.
	if open := s.Job; open != nil && open.State != Queued && open.Order.Kind == job.Refine && sameBrief(open.Order.Brief, order.Brief) {
		return run(open.Order)
	}
	return run(order)
}

func (d *decider) endRefinement(why string) {
	d.queueComment(forge.Marker("draft-end-"+d.card.Refinement.Key.asMarker()), d.card.Number, why)
	d.card.Refinement = nil
}

func (d *decider) failDraft(failure job.Failure) {
	wish := d.card.Refinement
	reason := "No draft was made: " + strings.TrimSuffix(markdown.Cut(failure.Reason, maxShownReason), ".") + "."
	d.record(Event{Type: EventFailed, Detail: failure.Error()})
	d.card.FailedDraft = &FailedDraft{Title: wish.Title, Body: wish.Body, Reason: reason}
	d.endRefinement(markdown.Text(reason) + " `/drover refine` tries again.")
}

// showFailedDraft puts the failure before the next action, until someone has made another move.
func (d *decider) showFailedDraft() {
	switch failed := d.card.FailedDraft; {
	case failed == nil || d.Issue == nil:
	case d.card.Lane != Backlog || d.card.Refinement != nil || d.Issue.Title != failed.Title || d.Issue.Body != failed.Body:
		d.card.FailedDraft = nil
	default:
		d.card.Status.NextAction = failed.Reason + " " + d.card.Status.NextAction
	}
}

// takeDraft offers only the parts that the issue lacks: a person's own stay as they are.
func (d *decider) takeDraft(order job.Order, result job.Result) {
	wish := d.card.Refinement
	switch {
	case wish == nil || !sameBrief(order.Brief, briefOf(d.card.Number, wish.Title, spec.Parse(wish.Body))):
		return
	case result.Failure != nil:
		d.failDraft(*result.Failure)
		return
	case result.Draft == nil || result.Draft.Problems(order.MaxFiles) != nil:
		d.failDraft(job.Failure{Class: job.CoderFailed, Reason: "the coder's draft would not pass the Ready gate"})
		return
	}
	draft := *result.Draft
	offered := *wish
	if spec.Parse(wish.Body).Described() {
		draft.Spec = ""
	}
	if order.Brief.Requirements != nil {
		draft.Criteria = nil
	}
	if order.Brief.Files != nil || d.card.Kind == Task {
		draft.Files = nil
	}
	offered.Addition = draft.Text()
	d.card.Refinement = &offered
	d.queueComment(forge.Marker("draft-"+wish.Key.asMarker()), d.card.Number,
		"Here is a draft of what the issue lacks.\n\n"+offered.Addition+"\n\n---\n\nComment `/drover approve` to add it to the issue.")
}

func (d *decider) acceptDraft() {
	accepted := *d.card.Refinement
	accepted.Accepted = true
	d.card.Refinement = &accepted
}
