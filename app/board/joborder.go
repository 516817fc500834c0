package board

import (
	"reflect"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
)

func (s approved) order(kind job.Kind) job.Order { return s.orderFor(kind, s.brief()) }

// orderFor is what every job of the card is told.
func (s situation) orderFor(kind job.Kind, brief job.Brief) job.Order {
	order := job.Order{
		Kind: kind, Brief: brief, Base: s.Base.Name, Branch: s.card.Branch(), RunsOn: s.policy.RunsOn,
		Commands: s.policy.Commands(),
	}
	if len(order.RunsOn) == 0 {
		order.RunsOn = nil // as it comes back from the store
	}
	if kind.NeedsCoder() {
		order.Tier = s.tier()
		order.Thread = s.threadFor(kind)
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
		order.Staged, order.Feedback.Previous = kind.Pushes() && s.lookup.BranchRules().SignedCommits, s.card.Spent.Previous
	}
	return order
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

// sameOrder leaves out what is added only as a job is queued: the checks' logs, the allowance and the wording.
// It leaves out the thread too, because a comment stops no work.
func sameOrder(a, b job.Order) bool {
	a.Thread = b.Thread
	a.Feedback.Checks, b.Feedback.Checks = nil, nil
	a.Solve.Allowance = b.Solve.Allowance
	return reflect.DeepEqual(withoutWording(a), withoutWording(b))
}
