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

func (s *situation) obeyRefine(command Request) string {
	text := spec.Parse(s.Issue.Body)
	switch {
	case !s.card.Kind.HasReadyGate():
		return "Only a feature or a task can be refined."
	case s.card.Lane != "" && s.card.Lane != Backlog:
		return "Work on this issue has begun. Edit it by hand, or comment `/drover backlog` first."
	case text.Described() && text.Criteria != nil && (text.Files != nil || s.card.Kind == Task):
		return "The issue has every part already, so there is nothing to draft."
	}
	s.card.Refinement = &Refinement{Key: command.Key, At: command.At, Title: s.Issue.Title, Body: s.Issue.Body}
	return ""
}

// refine has a draft made, holds it for a person, and adds it to the issue.
func refine(s *situation) bool {
	wish := s.card.Refinement
	if wish == nil {
		return false
	}
	stranger := slices.ContainsFunc(s.Issue.EditsSince(wish.At), func(edit forge.Act) bool { return !edit.Ours && !s.trusts(edit.By) })
	switch {
	case wish.Accepted && strings.Contains(s.Issue.Body, wish.Addition):
		s.card.Refinement = nil
		return false
	case stranger || s.Issue.Body != wish.Body || s.Issue.Title != wish.Title:
		s.endRefinement("The issue has been edited, so the draft is dropped. `/drover refine` makes another.")
		return false
	case wish.Accepted:
		s.write(forge.EditIssue{Body: strings.TrimSpace(wish.Body + "\n\n" + wish.Addition)})
		return s.wait(Backlog, "Waiting for GitHub to add the draft to the issue.")
	case wish.Addition != "":
		s.card.Status.Person = true
		return s.wait(Backlog, "Waiting for someone with write access to accept the draft with `/drover approve`, to drop it with `/drover reject`, or to edit the issue.")
	}
	order := s.orderFor(job.Refine, briefOf(s.card.Number, wish.Title, spec.Parse(wish.Body)))
	order.MaxFiles, _ = s.maxFiles()
	// A draft that is under way is finished, although a better coder has come online since.
	if open := s.Job; open != nil && open.State != Queued && open.Order.Kind == job.Refine && sameBrief(open.Order.Brief, order.Brief) {
		order = open.Order
	}
	return holdOnBadPolicy(s) || awaitPerson(s) || awaitRetry(s) || s.run(order, nil)
}

func (s *situation) endRefinement(why string) {
	s.queueComment(forge.Marker("draft-end-"+s.card.Refinement.Key.asMarker()), s.card.Number, why)
	s.card.Refinement = nil
}

// takeDraft offers only the parts that the issue lacks: a person's own stay as they are.
func (s *situation) takeDraft(order job.Order, result job.Result) {
	wish := s.card.Refinement
	switch {
	case wish == nil || !sameBrief(order.Brief, briefOf(s.card.Number, wish.Title, spec.Parse(wish.Body))):
		return
	case result.Failure != nil:
		s.record(Event{Type: EventFailed, Detail: result.Failure.Error()})
		s.endRefinement("No draft was made: " + markdown.Text(result.Failure.Reason) + ". `/drover refine` tries again.")
		return
	case result.Draft == nil || result.Draft.Problems(order.MaxFiles) != nil:
		s.endRefinement("The coder's draft would not pass the Ready gate. `/drover refine` tries again.")
		return
	}
	draft, offered := *result.Draft, *wish
	if spec.Parse(wish.Body).Described() {
		draft.Spec = ""
	}
	if order.Brief.Requirements != nil {
		draft.Criteria = nil
	}
	if order.Brief.Files != nil || s.card.Kind == Task {
		draft.Files = nil
	}
	offered.Addition = draft.Text()
	s.card.Refinement = &offered
	s.queueComment(forge.Marker("draft-"+wish.Key.asMarker()), s.card.Number,
		"Here is a draft of what the issue lacks.\n\n"+offered.Addition+"\n\n---\n\nComment `/drover approve` to add it to the issue.")
}

func (s *situation) acceptDraft() {
	accepted := *s.card.Refinement
	accepted.Accepted = true
	s.card.Refinement = &accepted
}
