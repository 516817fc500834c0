package rule

import (
	"maps"
	"slices"
)

// BlockClass says why a card is blocked. It is stored, and the API shows it.
type BlockClass string

// The classes. Each has a row in blockClasses, and the reference shows its comment.
const (
	// BlockTransient is a fault of the runner, the network or the model's provider.
	BlockTransient BlockClass = "transient"
	// BlockSpec means the issue lacks a part that the policy requires, or names a base or a coder that does not exist.
	BlockSpec BlockClass = "spec"
	// BlockApproval means someone untrusted has set the label, edited the text or opened the pull request. It takes a fresh
	// approval.
	BlockApproval BlockClass = "approval"
	// BlockDependency means a blocker cannot be read, or was closed unfinished. Change the dependencies.
	BlockDependency BlockClass = "dependency"
	// BlockCycle means the dependencies form a circle, whose path the card shows. Remove one of them.
	BlockCycle BlockClass = "cycle"
	// BlockPolicy means the repository's policy, or the account's defaults, are invalid.
	BlockPolicy BlockClass = "policy"
	// BlockPreflight means setup or the gate fails on the clean base, on every runner. `/drover retry` tries them again at
	// once.
	BlockPreflight BlockClass = "preflight"
	// BlockInstallation means the App is suspended, the repository is archived, or its account is not served.
	BlockInstallation BlockClass = "installation"
	// BlockGitHub means GitHub refuses a call that the card needs.
	BlockGitHub BlockClass = "github"
	// BlockAuth means the coder is logged out on its runner.
	BlockAuth BlockClass = "auth"
	// BlockNoRunner means no runner that could take the job has been online for a while. Work resumes when one is.
	BlockNoRunner BlockClass = "no-runner"
	// BlockClosed means the pull request was closed without a merge. Reopen it, or comment `/drover retry`.
	BlockClosed BlockClass = "closed-unmerged"
	// BlockCI means checks are overdue, hidden from the App, or still red after their round. It takes a new head, or
	// `/drover retry`.
	BlockCI BlockClass = "ci"
	// BlockMergedState means the gate is red once the base is merged in. It takes a new head, or `/drover retry`.
	BlockMergedState BlockClass = "merged-state"
	// BlockMerge means GitHub keeps refusing the merge, or holds it without a reason. Merge it yourself, or comment `/drover
	// retry`.
	BlockMerge BlockClass = "merge"
	// BlockQuestion means the coder has asked a question. Any trusted reply answers it.
	BlockQuestion BlockClass = "question"
	// BlockNoDiff means the coder changed nothing, and no higher tier is online.
	BlockNoDiff BlockClass = "no-diff"
	// BlockTimeout means the coder ran out of time, and no higher tier is online.
	BlockTimeout BlockClass = "timeout"
	// BlockTooWide means coders keep running out of time. The `plan` label has the issue split.
	BlockTooWide BlockClass = "too-wide"
	// BlockCoder means the coder would not start, died, refused or answered with an error.
	BlockCoder BlockClass = "coder"
	// BlockSetup means setup or one of the services has failed. A change to the policy's commands lifts it too.
	BlockSetup BlockClass = "setup"
	// BlockLimit means the job used more memory, processes or disk than its runner allows.
	BlockLimit BlockClass = "limit"
	// BlockUnpublishable means the push was refused or too large, or the work has a known secret, a nested repository, a
	// change in a submodule or a new LFS object.
	BlockUnpublishable BlockClass = "unpublishable"
	// BlockInfrastructure means transient faults keep coming back, or runner after runner has fallen silent.
	BlockInfrastructure BlockClass = "infrastructure"
	// BlockConflict means the coder could not settle a conflict with the base.
	BlockConflict BlockClass = "conflict"
	// BlockStranded means work that could not be pushed is kept on a runner. The card gives its path.
	BlockStranded BlockClass = "stranded-work"
	// BlockBudget means the card has used up one of its budgets.
	BlockBudget BlockClass = "budget"
	// BlockManual means someone has said `/drover block`.
	BlockManual BlockClass = "manual"
	// BlockRestored means the store lacks part of the card's history, as after a restore from a backup.
	BlockRestored BlockClass = "restored"
)

// blockClasses is all that Drover knows of each class. Its rows name no fields,
// so that one which lacks a property does not compile.
var blockClasses = map[BlockClass]blockRow{
	BlockTransient: {liftedByTime, MendOnCard, quiet, onHint, notSetback},

	BlockSpec:         {liftedWithCause, MendOnIssue, quiet, onHint, notSetback},
	BlockApproval:     {liftedWithCause, MendOnIssue, alerting, onHint, notSetback},
	BlockDependency:   {liftedWithCause, MendOnIssue, alerting, onHint, notSetback},
	BlockCycle:        {liftedWithCause, MendOnIssue, alerting, onHint, notSetback},
	BlockPolicy:       {liftedWithCause, MendInRepository, quiet, onBasePush, notSetback},
	BlockPreflight:    {liftedWithCause, MendInRepository, quiet, onHint, notSetback},
	BlockInstallation: {liftedWithCause, MendInRepository, quiet, onHint, notSetback},
	BlockGitHub:       {liftedWithCause, MendInRepository, quiet, onHint, notSetback},
	BlockAuth:         {liftedWithCause, MendOnRunner, quiet, onHint, notSetback},
	BlockNoRunner:     {liftedWithCause, MendOnRunner, quiet, onHint, notSetback},
	BlockClosed:       {liftedWithCause, MendOnCard, alerting, onHint, notSetback},
	BlockCI:           {liftedWithCause, MendOnCard, alerting, onPoll, setback},
	BlockMergedState:  {liftedWithCause, MendOnCard, alerting, onPoll, setback},
	BlockMerge:        {liftedWithCause, MendOnCard, alerting, onHint, notSetback},
	// The question's own comment mentions the approver.
	BlockQuestion: {liftedWithCause, MendOnCard, quiet, onHint, notSetback},

	BlockNoDiff:         {liftedByRetryOrWork, MendOnCard, alerting, onHint, setback},
	BlockTimeout:        {liftedByRetryOrWork, MendOnCard, alerting, onHint, setback},
	BlockTooWide:        {liftedByRetryOrWork, MendOnCard, alerting, onHint, setback},
	BlockCoder:          {liftedByRetryOrWork, MendOnCard, alerting, onHint, setback},
	BlockSetup:          {liftedByRetryOrWork, MendOnCard, alerting, onHint, setback},
	BlockLimit:          {liftedByRetryOrWork, MendOnCard, alerting, onHint, setback},
	BlockUnpublishable:  {liftedByRetryOrWork, MendOnCard, alerting, onHint, setback},
	BlockInfrastructure: {liftedByRetryOrWork, MendOnCard, alerting, onHint, setback},
	BlockConflict:       {liftedByRetryOrWork, MendOnCard, alerting, onHint, setback},
	BlockStranded:       {liftedByRetryOrWork, MendOnCard, alerting, onHint, setback},

	BlockBudget: {liftedByRetry, MendOnCard, alerting, onHint, setback},

	BlockManual:   {liftedByLaterRetry, MendOnCard, quiet, onHint, notSetback},
	BlockRestored: {liftedByLaterRetry, MendOnCard, alerting, onHint, notSetback},
}

type blockRow struct {
	lift    lift
	mend    MendPlace
	alert   alertUse
	recheck recheck
	retro   retroUse
}

// lift says what ends a block.
type lift int

const (
	// liftedWithCause is for blocks that end by themselves once their cause is mended, because a rule sets them afresh on
	// every pass.
	liftedWithCause lift = iota
	// liftedByTime is for blocks that need no person. Drover tries again after a pause.
	liftedByTime
	// liftedByRetryOrWork is for blocks that stay until `/drover retry`, `/drover fix` or a fresh approval. They also end
	// when a person does the work.
	liftedByRetryOrWork
	// liftedByRetry is for blocks that stay until `/drover retry` or a fresh approval, whoever does the work.
	liftedByRetry
	// liftedByLaterRetry is for a person's word to stop, or one that may be lost. No failure replaces such a block. Only a
	// retry or an approval that surely came later lifts it.
	liftedByLaterRetry
)

// MendPlace is where a person deals with the cause of a block.
type MendPlace int

// The places. A retry is the way on only for MendOnCard.
const (
	MendOnCard MendPlace = iota
	MendOnIssue
	MendInRepository
	MendOnRunner
)

// alertUse says whether a comment mentions the approver. None does when the block
// will pass, when it answers what someone has just done, or when it holds a whole
// repository and would mention them on every card.
type alertUse int

const (
	alerting alertUse = iota
	quiet
)

// recheck says when a blocked card gets a pass, besides a hint about the card itself.
type recheck int

const (
	onHint recheck = iota
	// onPoll is for a cause that can end without a hint, as a check can.
	onPoll
	onBasePush
)

// retroUse says whether the retro counts a block against the work. It does not count
// one that tells of the issue's text, of other cards or of people's wishes.
type retroUse int

const (
	notSetback retroUse = iota
	setback
)

// BlockClasses lists, by name, the classes of which something is true.
func BlockClasses(where func(BlockClass) bool) []BlockClass {
	all := slices.Sorted(maps.Keys(blockClasses))
	return slices.DeleteFunc(all, func(class BlockClass) bool { return !where(class) })
}

// IsKnown reports whether the class has a row.
func (c BlockClass) IsKnown() bool {
	_, known := blockClasses[c]
	return known
}

// NeedsPerson is false for a block that passes by itself.
func (c BlockClass) NeedsPerson() bool { return blockClasses[c].lift != liftedByTime }

// IsHold reports whether the block is a person's word, or stands in for one that may be lost.
func (c BlockClass) IsHold() bool { return blockClasses[c].lift == liftedByLaterRetry }

// OutlastsWork reports whether the block stays when a person does what a coder could not.
func (c BlockClass) OutlastsWork() bool { return c.IsHold() || blockClasses[c].lift == liftedByRetry }

// MendPlace is where a person deals with the cause.
func (c BlockClass) MendPlace() MendPlace { return blockClasses[c].mend }

// Alerts reports whether a comment mentions the approver.
func (c BlockClass) Alerts() bool { return blockClasses[c].alert == alerting }

// IsPolled reports whether the cause can end without a hint.
func (c BlockClass) IsPolled() bool { return blockClasses[c].recheck == onPoll }

// FollowsBase reports whether a push to the base can end the cause.
func (c BlockClass) FollowsBase() bool { return blockClasses[c].recheck == onBasePush }

// IsSetback reports whether the retro counts the block against the work.
func (c BlockClass) IsSetback() bool { return blockClasses[c].retro == setback }
