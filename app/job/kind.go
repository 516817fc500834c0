package job

import (
	"maps"
	"slices"
)

// Kind says what a job asks of a runner.
type Kind string

// The kinds of job. Each has a row in kinds.
const (
	// Build turns a card's brief into a commit.
	Build Kind = "build"
	// Fix answers Order.Feedback, starting from the branch's head. Changing
	// nothing is NoDiff, unless it has replied to comments.
	Fix Kind = "fix"
	// Resolve merges the base into the branch, and has a coder settle the conflicts.
	Resolve Kind = "resolve"
	// Restack merges the base into a stacked branch, without a coder. It fails with Conflict.
	Restack Kind = "restack"
	// Review has a coder judge Order.Head against the brief. Its edits are discarded.
	Review Kind = "review"
	// Verify runs the gate, without a coder, on Order.Head merged with the base as it is now.
	Verify Kind = "verify"
	// Prove yields Result.Proof of Order.Head, for a head that came without one. It has no
	// coder and merges nothing. Result.Gate is zero unless the proof needed it.
	Prove Kind = "prove"
	// Preflight runs setup and gate on the clean base. It belongs to a repository,
	// not to a card, and is how a runner whose preflight failed tries again.
	Preflight Kind = "preflight"
	// Task has a coder work on the base, and yields Result.Deliverable. Its edits are discarded.
	Task Kind = "task"
	// Plan has a decomposer and an antagonist argue the brief out into Result.Outline.
	// The runner commits the decision records, if there are any.
	Plan Kind = "plan"
	// Refine has a coder read the base, and yields Result.Draft of a thin brief.
	Refine Kind = "refine"
	// Trial runs one rung of a search on the base, and yields Result.Search. It
	// belongs to a repository, so that it changes nothing of its card.
	Trial Kind = "trial"
	// Onboard looks the base over, runs its setup and gate, and adds what is missing
	// and safe. It yields Result.Checkup.
	Onboard Kind = "onboard"
	// Teach has a coder that can only read draft lessons from Assignment.Study. The runner
	// adds those that hold to AGENTS.md. It yields Result.Lessons and Result.Checkup.
	Teach Kind = "teach"
	// Ask has a coder that can only read answer the question in Order.Feedback. It
	// yields Result.Deliverable.
	Ask Kind = "ask"
	// OneOffReview is a Review by a coder that can only read. Its findings hold nothing up.
	OneOffReview Kind = "one-off-review"
	// OneOffFix is a Fix on top of Order.Head, which may be in a fork. It always stages its commit.
	OneOffFix Kind = "one-off-fix"
)

// kinds is all that the service and the runner know of each kind. Its rows name
// no fields, so that one which lacks a property does not compile.
var kinds = map[Kind]kindRow{
	Build:     {mainWork, withCoder, mustCommit, "build it"},
	Task:      {mainWork, withCoder, noCommit, "do the task"},
	Plan:      {mainWork, withCoder, mayCommit, "plan it"},
	Onboard:   {mainWork, withoutCoder, mayCommit, "look the repository over"},
	Teach:     {mainWork, withCoder, mayCommit, "draft lessons for `AGENTS.md`"},
	Fix:       {round, withCoder, mustCommit, "mend the failing checks"},
	Resolve:   {round, withCoder, mustCommit, "settle the conflict with the base"},
	Restack:   {round, withoutCoder, mustCommit, "bring the branch up to date with what it is built on"},
	Review:    {judgement, withCoder, noCommit, "review the pull request"},
	Verify:    {judgement, withoutCoder, noCommit, "run the gate on the pull request merged with the base"},
	Prove:     {judgement, withoutCoder, noCommit, "check the pull request's tests"},
	Refine:    {sideWork, withCoder, noCommit, "draft what the issue lacks"},
	Preflight: {sideWork, withoutCoder, noCommit, "run the gate on the base"},
	Trial:     {sideWork, withCoder, noCommit, "try one rung of a search"},
	Ask:       {oneOff, withCoder, noCommit, "answer the question"},

	OneOffReview: {oneOff, withCoder, noCommit, "review the pull request"},
	OneOffFix:    {oneOff, withCoder, mustCommit, "make the fix"},
}

type kindRow struct {
	role    role
	coder   coderUse
	commits commitUse
	// purpose completes the sentence "Waiting for a free runner to …".
	purpose string
}

// role is a job's part in its card's life.
type role int

const (
	// sideWork does not move a card on, and may belong to none.
	sideWork role = iota
	// mainWork does what the card's text asks for.
	mainWork
	// round changes an open pull request.
	round
	// judgement is about one head of the pull request.
	judgement
	// oneOff is asked for on any issue or pull request, and belongs to no card.
	oneOff
)

// coderUse says whether a job runs a coder, and so spends a run of the card's budget.
type coderUse int

const (
	withCoder coderUse = iota
	withoutCoder
)

// commitUse says whether a job adds to the card's branch.
type commitUse int

const (
	noCommit commitUse = iota
	// mayCommit leaves Result.Head empty when there is nothing to add.
	mayCommit
	// mustCommit names the branch's head in every result that is no failure.
	mustCommit
)

// Kinds lists every kind, by name.
func Kinds() []Kind { return slices.Sorted(maps.Keys(kinds)) }

// Pushes reports whether jobs of this kind may add to the card's branch.
func (k Kind) Pushes() bool { return kinds[k].commits != noCommit }

// MustCommit reports whether a job of this kind fails unless it names a head.
func (k Kind) MustCommit() bool { return kinds[k].commits == mustCommit }

// NeedsCoder reports whether jobs of this kind run a coder.
func (k Kind) NeedsCoder() bool { return kinds[k].coder == withCoder }

// IsChore reports whether jobs of this kind end in a commit that the runner writes itself.
func (k Kind) IsChore() bool { return k == Onboard || k == Teach }

// MergesBase reports whether jobs of this kind merge the base into the card's branch.
func (k Kind) MergesBase() bool { return k == Resolve || k == Restack }

// Judges reports whether jobs of this kind are about one head of the pull request.
func (k Kind) Judges() bool { return kinds[k].role == judgement }

// Begins reports whether jobs of this kind are a card's main work, which an edit
// of its text makes void.
func (k Kind) Begins() bool { return kinds[k].role == mainWork }

// Talks reports whether the coder of such a job can ask people, and be steered by them.
func (k Kind) Talks() bool {
	return k.NeedsCoder() && !k.IsChore() && (k.Begins() || kinds[k].role == round)
}

// IsSideWork reports whether jobs of this kind leave their card where it is, if they have one.
func (k Kind) IsSideWork() bool { return kinds[k].role == sideWork || k.IsOneOff() }

// IsOneOff reports whether jobs of this kind are about Order.Topic, and belong to no card.
func (k Kind) IsOneOff() bool { return kinds[k].role == oneOff }

// IsInquiry reports whether jobs of this kind are one-offs that only read, and end in words.
func (k Kind) IsInquiry() bool { return k.IsOneOff() && !k.Pushes() }

// Fixes reports whether jobs of this kind answer Order.Feedback with a commit.
func (k Kind) Fixes() bool { return k == Fix || k == OneOffFix }

// SpendsDailyRun reports whether jobs of this kind count against a repository's daily
// runs. Inquiries have a limit of their own.
func (k Kind) SpendsDailyRun() bool { return k.NeedsCoder() && !k.IsInquiry() }

// Purpose completes the sentence "Waiting for a free runner to …".
func (k Kind) Purpose() string { return kinds[k].purpose }
