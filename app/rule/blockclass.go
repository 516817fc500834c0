package rule

import (
	"maps"
	"slices"
)

// BlockClass says why a card is blocked. It is stored, and the API shows it.
type BlockClass string

// The classes. Each has a row in blockClasses, and one in docs/lifecycle.md.
const (
	BlockTransient      BlockClass = "transient"
	BlockSpec           BlockClass = "spec"
	BlockApproval       BlockClass = "approval"
	BlockDependency     BlockClass = "dependency"
	BlockCycle          BlockClass = "cycle"
	BlockPolicy         BlockClass = "policy"
	BlockPreflight      BlockClass = "preflight"
	BlockInstallation   BlockClass = "installation"
	BlockGitHub         BlockClass = "github"
	BlockAuth           BlockClass = "auth"
	BlockClosed         BlockClass = "closed-unmerged"
	BlockCI             BlockClass = "ci"
	BlockMergedState    BlockClass = "merged-state"
	BlockMerge          BlockClass = "merge"
	BlockQuestion       BlockClass = "question"
	BlockNoDiff         BlockClass = "no-diff"
	BlockTimeout        BlockClass = "timeout"
	BlockTooWide        BlockClass = "too-wide"
	BlockCoder          BlockClass = "coder"
	BlockSetup          BlockClass = "setup"
	BlockLimit          BlockClass = "limit"
	BlockUnpublishable  BlockClass = "unpublishable"
	BlockInfrastructure BlockClass = "infrastructure"
	BlockConflict       BlockClass = "conflict"
	BlockStranded       BlockClass = "stranded-work"
	BlockBudget         BlockClass = "budget"
	BlockManual         BlockClass = "manual"
	BlockRestored       BlockClass = "restored"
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
	// liftedWithCause is for a block that its rule sets afresh on every pass.
	liftedWithCause lift = iota
	// liftedByTime needs no person.
	liftedByTime
	// liftedByRetryOrWork is sticky, and also ends when a person does the work.
	liftedByRetryOrWork
	// liftedByRetry is sticky, whoever does the work.
	liftedByRetry
	// liftedByLaterRetry is a person's word, or stands in for one that may be lost.
	// No failure replaces it, and no command that may be older lifts it.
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
