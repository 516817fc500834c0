package faults

import (
	"cmp"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// oldTestsOn draws a commit's outcome once. A signed copy has the files of its original.
func (w *world) oldTestsOn(commit job.SHA) job.OldOutcome {
	commit = w.originalOf(commit)
	if w.oracle.oldTests[commit] == "" {
		w.oracle.oldTests[commit] = oneOf(w.schedule, job.OldUntouched, job.OldUntouched, job.OldUntouched, job.OldHold, job.OldExcused, job.OldBroken)
	}
	return w.oracle.oldTests[commit]
}

func (w *world) originalOf(commit job.SHA) job.SHA { return cmp.Or(w.github.Originals[commit], commit) }

// addProof now and then leaves a commit without one, as a runner does that had to take in the base's workflows.
func (w *work) addProof(result *job.Result) {
	head := cmp.Or(w.Order.Head, result.Head)
	proves := w.Order.Kind == job.Prove || w.Order.Kind.MustCommit() && w.chance(0.9)
	if result.Failure != nil || !proves {
		return
	}
	outcome := w.oldTestsOn(head)
	if outcome != job.OldUntouched && w.chance(w.weather.BadWork) {
		outcome = job.OldUnchecked
	}
	if outcome == job.OldBroken {
		w.oracle.tally["failing old tests"]++
	}
	w.note("finds the old tests of %s %s", head.Short(), outcome)
	w.oracle.proved[w.originalOf(head)] = true
	result.Proof = &job.Proof{Head: head, Base: w.base, Old: job.OldTests{Outcome: outcome}, New: job.NewTests{Outcome: job.NewNone}}
}

// checkProof judges a head that Drover merges by how its old tests really fare.
func (o *oracle) checkProof(number int, pull *forge.Pull, head job.SHA) {
	switch original := o.w.originalOf(head); {
	case !o.proved[original]:
		o.w.violate("proof: #%d is merged at %s, which no runner has proved", number, head.Short())
	case o.oldTests[original] != job.OldBroken:
	case isApprovedAt(pull, head):
		o.tally["approved merges of failing old tests"]++
	default:
		o.w.violate("proof: #%d is merged at %s, whose old tests fail, without an approval", number, head.Short())
	}
}
