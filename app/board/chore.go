package board

import (
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/spec"
)

// Agenda is what a chore is for. Only a filing gives a card one: no label or text can.
type Agenda struct {
	Work job.Kind `json:"work"`
	// Lessons are what Coder has drafted, and Replaced are the card's earlier drafts.
	Lessons  []job.Lesson `json:"lessons,omitempty"`
	Replaced []job.Lesson `json:"replaced,omitempty"`
	Coder    string       `json:"coder,omitempty"`
	// Checkup is what its job found, and Needless is true when that left nothing to change.
	Checkup  []job.Observation `json:"checkup,omitempty"`
	Needless bool              `json:"needless,omitempty"`
}

const onboardingTitle = "Onboard this repository to Drover"

// OnboardingIssue asks for a repository to be looked over.
func OnboardingIssue(by forge.Login) NewIssue {
	var body prose.Page
	body.Paragraph("%s asked Drover to look this repository over: its base, its gate, CI on pull requests, instructions for agents, "+
		"ignored scratch files, a policy and an issue form.", markdown.Text(by.String()))
	body.Paragraph("One pull request adds what is missing and safe, and lists what a person must decide. It overwrites nothing.")
	return NewIssue{Title: onboardingTitle, Body: body.String(), By: by, Approved: true, Agenda: &Agenda{Work: job.Onboard}}
}

// FiledChore is a chore's filing, with the lane, the block and the agenda of its card if it has one.
type FiledChore struct {
	Filing
	Lane   Lane
	Block  rule.BlockClass
	Agenda Agenda
}

// cardLag is how long a filed issue gets to become a card. One that is closed at once never does.
const cardLag = 15 * time.Minute

// UnderWay reports whether the chore stands in the way of another of its kind.
func (c FiledChore) UnderWay(now time.Time) bool {
	if c.Lane != "" {
		return !c.Lane.Finished()
	}
	return c.State == FilingPending || c.State == Filed && now.Before(c.SentAt.Add(cardLag))
}

func (d *decider) obeyOnboard(command Request) string {
	d.decision.Chores = append(d.decision.Chores, OnboardingIssue(command.By))
	d.queueComment(forge.Marker("onboard-"+command.Key.asMarker()), d.card.Number,
		"Onboarding has an issue of its own, “"+onboardingTitle+"”. Drover opens it now, unless it is open already.")
	return ""
}

func (s approved) choreOrder() job.Order {
	order := s.order(s.card.Agenda.Work)
	require := s.policy.Ready.Require
	order.Chore = &job.ChoreOptions{
		HasPolicy: s.Repo.Policy.Own != "", NamedBase: s.policy.Base != "", NeedsCI: s.policy.CI,
		NeedsCriteria: slices.Contains(require, spec.PartCriteria), NeedsFiles: slices.Contains(require, spec.PartFiles),
		Lessons: s.card.Agenda.drafted(),
	}
	return order
}

// takeCheckup keeps what a chore's job has found. If that left no commit to propose, it says so.
func (d *decider) takeCheckup(result job.Result) {
	agenda := *d.card.Agenda
	agenda.Checkup = result.Checkup
	agenda.Needless = result.Head == ""
	agenda.Replaced = agenda.drafted()
	agenda.Lessons = result.Lessons
	agenda.Coder = result.Coder
	d.card.Agenda = &agenda
	if agenda.Needless {
		var body prose.Page
		body.Paragraph("Drover found %s, so it opens no pull request.", agenda.nothing())
		describeCheckup(&body, agenda.Checkup)
		d.offer("checkup", body)
	}
}

// retractChore closes a proposal with its issue, which frees the way for another. It never settles.
func retractChore(s situation) step {
	if s.card.Kind != Chore || s.Issue.Open || s.was.Lane == Cancelled || !s.Pull.Is(forge.PullOpen) {
		return pass
	}
	return pass.writingOnce(forge.ClosePull{Number: s.Pull.Number})
}

func (a Agenda) ending() string {
	switch {
	case !a.Needless:
		return "Nothing: the pull request is merged."
	case slices.ContainsFunc(a.Checkup, func(seen job.Observation) bool { return seen.State == job.Undecided }):
		return "Nothing: Drover found " + a.nothing() + ", and opened no pull request. The issue lists what a person must decide."
	case a.Work == job.Teach:
		return "Nothing: there was no new lesson, so there is no pull request."
	}
	return "Nothing: there was nothing to fix, so there is no pull request."
}

// nothing is what a needless chore has found.
func (a Agenda) nothing() string {
	if a.Work == job.Teach {
		return "no lesson that it can add"
	}
	return "nothing that it can fix"
}

func (s situation) describeChore(body *prose.Page) {
	if s.card.proposesLessons() && s.card.Agenda.Coder != "" {
		s.card.Agenda.describeLessons(body)
		return
	}
	describeCheckup(body, s.card.Agenda.Checkup)
	body.Paragraph("<sub>Drover wrote this without a coder, and leaves the merge to a person.</sub>")
}

func describeCheckup(p *prose.Page, observations []job.Observation) {
	for _, section := range []struct {
		state   job.Remedy
		heading string
	}{{job.Mended, "Added here"}, {job.Undecided, "For you to decide"}, {job.Omitted, "Left out"}, {job.Sound, "Already in order"}} {
		var rows, outputs []string
		for _, seen := range observations {
			if seen.State == section.state {
				rows = append(rows, seen.Topic+": "+seen.Text)
				outputs = append(outputs, seen.Output)
			}
		}
		if rows != nil {
			p.Paragraph("## %s", section.heading)
			p.List(rows)
		}
		for _, output := range outputs {
			p.Output(output)
		}
	}
}
