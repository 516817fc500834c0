package board

import (
	"cmp"
	"reflect"
	"strconv"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/spec"
)

// order is what every job is told of the approved text.
func (s approved) order(kind job.Kind) job.Order { return s.orderFor(kind, s.brief()) }

// orderFor is what every job of the card is told, with any brief.
func (s situation) orderFor(kind job.Kind, brief job.Brief) job.Order {
	order := job.Order{
		Kind: kind, Brief: brief, Base: s.target().Name, Branch: s.card.Branch(), RunsOn: s.policy.RunsOn,
		OtherBase: s.card.Stack.On != 0 || s.card.ChosenBase != "", Stack: s.stackFor(kind),
		Commands: s.policy.Commands(), Proof: s.policy.ProofOptions(),
	}
	if proof := s.card.Proof; proof != nil {
		order.Proof.Doubted = proof.Doubted
	}
	if len(order.RunsOn) == 0 {
		order.RunsOn = nil // It comes back from the store as nil, and orders are compared.
	}
	if kind.NeedsCoder() {
		order.Tier = s.tier()
		order.Coder = s.card.ChosenCoder
		order.Thread = s.threadFor(kind)
		order.MCP = s.policy.MCPServers()
	}
	if kind.NeedsCoder() && s.card.Build != nil {
		order.Reading = s.card.Build.Reading
	}
	if kind.Pushes() {
		order.Signoff = job.Signoff(s.policy.Commit.Signoff)
	}
	if kind.Judges() {
		order.Head = s.card.Evidence.Head
	} else {
		order.Staged = kind.Pushes() && s.lookup.BranchRules().SignedCommits
		order.Feedback.Previous = s.card.Spent.Previous
	}
	return s.asGuest(s.withTalk(order))
}

// withWording adds what a job needs in order to word its commit and the pull
// request. A change in any of it is no reason to queue the job anew.
func (s situation) withWording(order job.Order) job.Order {
	if !order.Kind.Pushes() {
		return order
	}
	order.Approver = s.coAuthor()
	if order.Kind == job.Build {
		order.Template = markdown.Cut(s.Template, job.MaxTemplate)
	}
	if order.Kind != job.Fix {
		return order
	}
	order.Title = spec.VisibleLine(s.Pull.Title)
	if build := s.card.Build; !build.Adopted {
		order.Description = build.Summary
		order.Ledger = build.Latest().Ledger
	}
	return order
}

func withoutWording(order job.Order) job.Order {
	order.Approver = job.Identity{}
	order.Template = ""
	order.Title = ""
	order.Description = ""
	order.Ledger = nil
	return order
}

// sameOrder leaves out what is added only as a job is queued: the checks' logs, the allowance, the hold and the wording.
// It leaves out the thread too, because a comment stops no work.
func sameOrder(a, b job.Order) bool {
	a.Thread = b.Thread
	a.Feedback.Checks = nil
	b.Feedback.Checks = nil
	a.Untrusted = b.Untrusted
	a.Solve.Allowance = b.Solve.Allowance
	return reflect.DeepEqual(withoutWording(a), withoutWording(b))
}

// brief is the approved text as a coder gets it.
func (s approved) brief() job.Brief { return briefOf(s.card.Number, s.approval.Title, s.text) }

func briefOf(number int, title string, text spec.Issue) job.Brief {
	brief := job.Brief{Issue: number, Title: spec.VisibleLine(title), Spec: text.Spec}
	for i, criterion := range text.Criteria {
		brief.Requirements = append(brief.Requirements, job.Requirement{ID: "r" + strconv.Itoa(i+1), Text: criterion})
	}
	for _, file := range text.Files {
		brief.Files = append(brief.Files, file.Path)
	}
	return brief
}

func sameBrief(a, b job.Brief) bool { return reflect.DeepEqual(a, b) }

// Trial is the order for one rung on the card's text: as approved, if it has been.
func (c Card) Trial(rung job.Rung, tier job.Tier, rules policy.Policy) job.Order {
	title := c.Title
	plan := rules.Search()
	if c.Approval != nil {
		title = c.Approval.Title
	}
	return job.Order{
		Kind: job.Trial, Brief: briefOf(c.Number, title, spec.Parse(c.Text())), Base: cmp.Or(c.ChosenBase, rules.Base), Commands: rules.Commands(), Tier: tier, RunsOn: rules.RunsOn,
		Thread: c.Conversation.Thread, Proof: rules.ProofOptions(),
		Solve: job.Solve{Only: rung, Candidates: plan.Candidates, Generations: plan.Generations},
	}
}
