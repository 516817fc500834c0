package board

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

// Planning is a plan's outline on its way to being issues.
type Planning struct {
	Outline job.Outline `json:"outline"`
	// Accepted is set when filing may begin. From then on the outline is final, so
	// that no retry can file a second set of issues.
	Accepted bool                     `json:"accepted,omitempty"`
	Openings map[forge.PartID]opening `json:"openings,omitempty"`
}

const planIsFiled = "The plan's issues are filed. Edit or close them instead."

func (c Card) planIsFinal() bool { return c.Planning != nil && c.Planning.Accepted }

// startPlan has the idea argued out, unless its present text has been.
func startPlan(s approved) step {
	if s.card.Build != nil {
		return pass
	}
	s.card.Planning = nil
	if s.startingOver() {
		return wait(Ready, awaitSetAside).remembering(s.card)
	}
	order := s.afterRejection(s.order(job.Plan))
	order.MaxFiles = s.policy.Ready.MaxFiles
	return run(order).remembering(s.card)
}

// takeOutline believes a runner no more than a coder: it checks the outline again.
func (d *decider) takeOutline(order job.Order, result job.Result) {
	problems := []string{"There is none."}
	if result.Outline != nil {
		problems = result.Outline.Problems(order.MaxFiles)
	}
	if problems != nil {
		result.Failure = &job.Failure{Class: job.CoderFailed, Reason: "the outline cannot be filed: " + problems[0]}
		d.takeFailure(order, result)
		return
	}
	outline := *result.Outline
	d.card.Build = &landing.Build{Brief: order.Brief, Head: result.Head, Summary: outline.Summary, Coder: result.Coder}
	d.card.Planning = &Planning{Outline: outline}
	if len(outline.Objections) == 0 && d.card.missedNotes() == "" {
		d.acceptOutline()
	}
	d.record(Event{Type: EventPlanned, Detail: prose.Counted(len(outline.Features()), "feature")})
	d.offer("outline", d.outlineComment(outline))
}

// maxGist is how much of each part's text the outline's comment has, so that the largest fits into one.
const maxGist = 160

func (s situation) outlineComment(outline job.Outline) prose.Page {
	var body prose.Page
	body.Paragraph("### Outline")
	body.Paragraph("%s", markdown.Paragraphs(outline.Summary))
	var tree []string
	row := func(depth int, title, about string) {
		gist := markdown.Cut(strings.Join(strings.Fields(about), " "), maxGist)
		tree = append(tree, strings.Repeat("  ", depth)+"- "+markdown.Text(markdown.Cut(title, 120)+": "+gist))
	}
	for _, epic := range outline.Epics {
		row(0, epic.Title, epic.Summary)
		for _, milestone := range epic.Milestones {
			row(1, milestone.Title, milestone.Summary)
			for _, feature := range milestone.Features {
				row(2, feature.Title, feature.Spec)
			}
		}
	}
	body.Paragraph("%s", strings.Join(tree, "\n"))
	body.Paragraph("The console and %s show each part in full.", markdown.Code(fmt.Sprintf("drover card %s#%d", s.Repo.Name, s.card.Number)))
	if s.card.planIsFinal() {
		body.Paragraph("These become sub-issues, and nothing is built yet. %s `/drover approve` on each epic that is to be.", s.askApprover("comment"))
		return body
	}
	if len(outline.Objections) > 0 {
		body.Paragraph("### Unresolved objections")
		body.List(outline.Objections)
	}
	if missed := s.card.missedNotes(); missed != "" {
		body.Paragraph("**It was planned without %s.**", markdown.Text(missed))
	}
	body.Paragraph("%s `/drover approve` to file the issues all the same, or `/drover reject WHY` to have it planned again.", s.askApprover("comment"))
	return body
}

// awaitAcceptance leaves to a person what decomposer and antagonist could not settle,
// and an outline that was made without one of their notes.
func awaitAcceptance(s approved) step {
	if s.card.planIsFinal() {
		return pass
	}
	objections := s.card.Planning.Outline.Objections
	if len(objections) == 0 {
		return waitForApproval(InReview, "Waiting for someone with write access to comment `/drover reject WHY`, which has it planned again with every note, "+
			"or `/drover approve`, which files the issues as they are.")
	}
	return waitForApproval(InReview, "Waiting for someone with write access to weigh %s to the outline, then comment `/drover approve` or `/drover reject WHY`.",
		prose.Counted(len(objections), "objection"))
}

func (d *decider) acceptOutline() {
	accepted := *d.card.Planning
	accepted.Accepted = true
	d.card.Planning = &accepted
}

func (p Planning) asText() string {
	text, _ := json.Marshal(p.Outline) // It holds only strings and lists.
	return string(text)
}

// proposeDecisions opens the pull request with the decision records, which is
// people's to merge. It never settles.
func proposeDecisions(s approved) step {
	if s.Pull.Is(forge.PullMerged) && s.Branch.Head == s.Pull.Head {
		return pass.writingOnce(forge.DeleteBranch{Name: s.Branch.Name, Head: s.Pull.Head})
	}
	decisions := s.card.Planning.Outline.Decisions
	if s.card.Pull != 0 || len(decisions) == 0 || s.Branch.Head == "" {
		return pass
	}
	var rows []string
	for _, decision := range decisions {
		rows = append(rows, decision.Title+": "+decision.Chosen)
	}
	var body prose.Page
	body.Paragraph("The decisions behind the plan for #%d.", s.card.Number)
	body.List(rows)
	title := cmp.Or(landing.Title(s.card.Build.Title), landing.Title("Decisions: "+s.card.Build.Brief.Title))
	return pass.writing(forge.OpenPull{Title: title, Body: job.Inert(body.String()), Branch: s.Branch.Name, Base: s.Base.Name})
}
