package board

import (
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/spec"
)

// Kind says how a card is finished.
type Kind string

// The kinds of card. Each has a row in kinds, and a list of rules.
const (
	// Feature is finished by merging its pull request.
	Feature Kind = "feature"
	// Task is finished when a person approves its deliverable.
	Task Kind = "task"
	// Plan is an idea that is broken down into epics, and is finished with them.
	Plan Kind = "plan"
	// Epic is finished with its sub-issues. A milestone is an epic too.
	Epic Kind = "epic"
	// Chore is a pull request that Drover writes itself, and that a person merges.
	Chore Kind = "chore"
	// Adopted is someone else's pull request, which Drover carries to its merge.
	Adopted Kind = "adopted"
)

// kinds is all that Drover knows of each kind, apart from its rules. Its rows name
// no fields, so that one which lacks a property does not compile. Of an issue's
// labels, that of the last row counts.
var kinds = []kindRow{
	{Feature, noLabel, mergedByPolicy, allParts, pullJobs(job.Build)},
	{Task, func(l policy.Labels) string { return l.Task }, noPull, spec.ForTask, []job.Kind{job.Task}},
	{Epic, func(l policy.Labels) string { return l.Epic }, noPull, nil, nil},
	{Plan, func(l policy.Labels) string { return l.Plan }, noPull, nil, []job.Kind{job.Plan}},
	{Chore, nil, mergedByPerson, nil, pullJobs(job.Onboard, job.Teach)},
	{Adopted, nil, mergedAsGuest, nil, pullJobs()},
}

type kindRow struct {
	kind Kind
	// label gives the label by which people choose the kind. It is nil if they cannot.
	label func(policy.Labels) string
	pull  pullUse
	// required gives the parts that the issue must have, of those that the policy
	// asks for. It is nil for a kind that the Ready gate does not judge.
	required func([]spec.Part) []spec.Part
	// jobs are those that move the card on.
	jobs []job.Kind
}

// pullUse says whether a card carries a pull request to its merge.
type pullUse int

const (
	noPull pullUse = iota
	// mergedByPolicy counts against limits.in_review, and follows merge.auto.
	mergedByPolicy
	// mergedByPerson does neither.
	mergedByPerson
	// mergedAsGuest only follows merge.auto. Counted, a batch of bots' updates would stop every build.
	mergedAsGuest
)

func noLabel(policy.Labels) string { return "" }

func allParts(parts []spec.Part) []spec.Part { return parts }

// pullJobs adds the jobs that every pull request may need to those that begin one.
func pullJobs(first ...job.Kind) []job.Kind {
	return append(first, job.Fix, job.Resolve, job.Restack, job.Review, job.Prove, job.Verify)
}

func (k Kind) row() kindRow {
	for _, row := range kinds {
		if row.kind == k {
			return row
		}
	}
	return kindRow{}
}

// Kinds lists the kinds of which something is true.
func Kinds(where func(Kind) bool) []Kind {
	var found []Kind
	for _, row := range kinds {
		if where(row.kind) {
			found = append(found, row.kind)
		}
	}
	return found
}

// CanBeChosen reports whether a person can ask for a card of this kind.
func (k Kind) CanBeChosen() bool { return k.row().label != nil }

// Label makes an issue a card of this kind. It is empty for a kind that has none.
func (k Kind) Label(names policy.Labels) string {
	if !k.CanBeChosen() {
		return ""
	}
	return k.row().label(names)
}

// HasPull reports whether cards of this kind carry a pull request to its merge.
func (k Kind) HasPull() bool { return k.row().pull != noPull }

// MergesByPolicy reports whether the policy's merge.auto applies.
func (k Kind) MergesByPolicy() bool { return k.CountsInReview() || k.row().pull == mergedAsGuest }

// CountsInReview reports whether cards of this kind count against limits.in_review.
func (k Kind) CountsInReview() bool { return k.row().pull == mergedByPolicy }

// HasReadyGate reports whether the text is judged before work starts.
func (k Kind) HasReadyGate() bool { return k.row().required != nil }

// Required lists the parts that the policy wants in an issue of this kind.
func (k Kind) Required(rules policy.Policy) []spec.Part {
	if !k.HasReadyGate() {
		return nil
	}
	return k.row().required(rules.Ready.Require)
}

// does reports whether jobs of that kind move cards of this kind on.
func (k Kind) does(work job.Kind) bool { return slices.Contains(k.row().jobs, work) }
