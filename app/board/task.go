package board

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

// Deliverable is what a task has yielded.
type Deliverable struct {
	Text string `json:"text"`
	// By is empty for a coder's.
	By    forge.Login `json:"by,omitempty"`
	Coder string      `json:"coder,omitempty"`
	// Ledger is the coder's word on Requirements. It is shown, and never enforced.
	Requirements []job.Requirement `json:"requirements,omitempty"`
	Ledger       []job.Disposition `json:"ledger,omitempty"`
	VerifiedBy   forge.Login       `json:"verified_by,omitempty"`
}

// Rejection is what has been said against a task's deliverables or a plan's outlines.
type Rejection struct {
	// Reasons are the latest few, newest first.
	Reasons []job.Comment `json:"reasons"`
	// Work is what was rejected last.
	Work string `json:"work"`
}

const maxReasons = 5

// SelfVerified reports whether whoever delivered it has also approved it.
func (d Deliverable) SelfVerified() bool {
	return d.By != "" && d.By.Proved().Is(d.VerifiedBy.Proved())
}

var reference = regexp.MustCompile(`^(?:https?://[!#-;=?-\[\]_a-~]+|(?:[\w.-]+/[\w.-]+)?#\d+)$`)

// IsReference reports whether the deliverable is an address or an issue's number.
func (d Deliverable) IsReference() bool { return reference.MatchString(d.Text) }

func (d Deliverable) author() string {
	if d.By == "" {
		return "the coder " + d.Coder
	}
	return d.By.String()
}

// RefuseDelivery says why a text cannot be the card's deliverable. It is empty
// when it can, or already is.
func (c Card) RefuseDelivery(text string) string {
	if err := job.CheckDeliverable(text); err != nil {
		return fmt.Sprintf("Drover cannot read the deliverable: %v. %s", err, markdown.CostRemedy)
	}
	text = job.Deliverable(text)
	switch {
	case c.Kind != Task:
		return "Only a task takes a deliverable."
	case text == "":
		return "Give the deliverable, as text or a reference: `/drover deliver TEXT`."
	case len(text) > job.MaxDeliverable || len(markdown.Paragraphs(text)) > 2*job.MaxDeliverable:
		return fmt.Sprintf("The deliverable is longer than %d bytes. Put it elsewhere, and deliver its address.", job.MaxDeliverable)
	case c.Deliverable != nil && c.Deliverable.Text != text:
		return "The task already has another deliverable. While that is in review, it takes `/drover reject WHY` first."
	}
	return ""
}

// handIn takes a deliverable whole, or says why not.
func (d *decider) handIn(delivered Deliverable) (refusal string) {
	refusal = d.card.RefuseDelivery(delivered.Text)
	if refusal != "" || d.card.Deliverable != nil {
		return refusal
	}
	delivered.Text = job.Deliverable(delivered.Text)
	d.card.Deliverable = &delivered
	d.card.liftFailure()
	d.record(Event{Type: EventDelivered, By: delivered.By})

	var body prose.Page
	body.Paragraph("### Deliverable")
	if delivered.IsReference() {
		body.Paragraph("%s", delivered.Text)
	} else {
		body.Paragraph("%s", markdown.Paragraphs(delivered.Text))
	}
	body.Paragraph("---")
	body.Paragraph("Delivered by %s. %s `/drover approve` or `/drover reject WHY`.", markdown.Text(delivered.author()), d.askApprover("comment"))
	d.offer("deliverable", body)
	return ""
}

// askApprover starts a sentence that asks for something, with a mention where there is someone to ask.
func (s situation) askApprover(to string) string {
	if s.card.Approval == nil || s.card.Approval.IsByPolicy() || s.card.Approval.By == forge.Policy {
		return "Someone with write access can " + to
	}
	return mention(s.card.Approval.By) + ", please " + to
}

// offer posts something for a person to approve.
func (d *decider) offer(what string, body prose.Page) {
	d.card.Offers++
	d.queueComment(forge.Marker(fmt.Sprint(what, "-", d.card.Offers)), d.card.Number, body.String())
}

// takeDeliverable lets a delivery stand, however its run or a later one has ended.
func (d *decider) takeDeliverable(order job.Order, result job.Result) {
	d.card.Coder = result.Coder
	refusal := d.handIn(Deliverable{Text: result.Deliverable, Coder: result.Coder, Requirements: order.Brief.Requirements, Ledger: result.Ledger})
	if refusal == "" || d.card.Deliverable != nil {
		return
	}
	result.Failure = cmp.Or(result.Failure, &job.Failure{Class: job.NoDiff, Reason: "the coder " + result.Coder + " delivered nothing that can be posted"})
	d.takeFailure(order, result)
}

func (d *decider) obeyDeliver(command Request) string {
	if d.card.Deliverable == nil {
		d.card.Last.Offered = d.momentOf(command)
	}
	return d.handIn(Deliverable{Text: command.Text, By: command.By})
}

func (d *decider) verify(by forge.Login) {
	verified := *d.card.Deliverable
	verified.VerifiedBy = by
	d.card.Deliverable = &verified
}

// reject keeps what was said for the next prompt.
func (d *decider) reject(command Request, work string) {
	earlier := cmp.Or(d.card.Rejection, &Rejection{})
	reasons := slices.Concat([]job.Comment{commentOf(command)}, earlier.Reasons)
	d.card.Rejection = &Rejection{Reasons: reasons[:min(len(reasons), maxReasons)], Work: work}
	d.card.Deliverable = nil
	d.card.Planning = nil
	d.card.Build = nil
}

// afterRejection puts what a person has said first in an order.
func (s situation) afterRejection(order job.Order) job.Order {
	if rejection := s.card.Rejection; rejection != nil {
		order.Feedback.Comments = rejection.Reasons
		order.Feedback.Rejected = rejection.Work
	}
	return order
}

// awaitVerdict holds a delivered task for a person.
func awaitVerdict(s approved) step {
	delivered := s.card.Deliverable
	if delivered == nil {
		return pass
	}
	next := waitForApproval(InReview, "Waiting for someone with write access to read the deliverable, then comment `/drover approve` or `/drover reject WHY`.")
	for _, requirement := range delivered.Requirements {
		at := slices.IndexFunc(delivered.Ledger, func(d job.Disposition) bool { return d.ID == requirement.ID })
		if at < 0 || delivered.Ledger[at].State == job.Open {
			next.Advice = append(next.Advice, fmt.Sprintf("%s is still open: %s", requirement.ID, requirement.Text))
		} else if said := delivered.Ledger[at]; said.State == job.Declined {
			next.Advice = append(next.Advice, fmt.Sprintf("%s was declined: %s", requirement.ID, said.Reason))
		}
	}
	return next.stopping("the task has been delivered")
}

// awaitAssignee leaves a task to the people who have been given it, once its blockers are done.
func awaitAssignee(s approved) step {
	var people []string
	for _, login := range s.Issue.Assignees {
		if !login.IsBot() {
			people = append(people, string(login))
		}
	}
	if people == nil {
		return pass
	}
	next := awaitBlockers(s)
	if !next.settles() {
		next = waitForPerson(Ready, "Waiting for %s, to whom it is assigned, to comment `/drover deliver TEXT`. Unassigned, it goes to a coder.", prose.Quoted(people))
	}
	return next.stopping("the task was assigned to a person")
}

// startTask has a coder do the task.
func startTask(s approved) step { return run(s.afterRejection(s.order(job.Task))) }

// verdictOnTask is what a finished task says.
func (d Deliverable) verdictOnTask() string {
	if d.SelfVerified() {
		return fmt.Sprintf("Nothing: %s delivered the task and approved it (`self-verified`).", d.By.Proved())
	}
	return fmt.Sprintf("Nothing: the task was delivered by %s and verified by %s.", d.author(), d.VerifiedBy)
}
