package board

import (
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/landing"
)

// A rule looks at one concern, and returns the step that it wants. Rules are asked
// in the order of these lists, and the first step that settles the card wins.
//
// A rule's argument says what it may count on. So a rule that needs an approval
// or a pull request does not compile in a list that comes before there is one.

// endingRules come first for every card. After them its issue can be read, and is open.
var endingRules = []func(situation) step{
	holdUnserved,
	finish,
	holdUnreachable,
	retractChore,
	cancelClosed,
}

// refineRules take over while someone wants the issue filled in, which needs no approval.
var refineRules = []func(situation) step{
	awaitDraftVerdict,
	holdOnBadPolicy,
	requireChoices,
	awaitPerson,
	awaitDraftRetry,
	startDraft,
}

// startRules say whether work may go on.
var startRules = []func(situation) step{
	requireApproval,
	awaitPerson,
	holdOnBadPolicy,
	requireChoices,
}

// approved is the situation of a card whose approval stands.
type approved struct {
	situation
	approval Approval
}

// buildRules take a feature or a chore as far as its pull request.
var buildRules = []func(approved) step{
	blockClosedPull,
	requireTrustedPull,
	describePull,
	screenWork,
	publishCommit,
	followJob,
	awaitAnswer,
	awaitRetry,
	requireReady,
	followStack,
	awaitBlockers,
	startBuild,
	openPull,
}

// adoptedRules take the place of buildRules for someone else's pull request.
var adoptedRules = []func(approved) step{
	holdAbandoned,
	requireCardsBase,
	screenWork,
	publishCommit,
	followJob,
	awaitAnswer,
	awaitRetry,
	awaitPusher,
}

var taskRules = []func(approved) step{
	awaitVerdict,
	awaitAssignee,
	followJob,
	awaitAnswer,
	awaitRetry,
	requireReady,
	awaitBlockers,
	startTask,
}

var planRules = []func(approved) step{
	screenWork,
	publishCommit,
	followJob,
	awaitAnswer,
	awaitRetry,
	awaitBlockers,
	startPlan,
	awaitAcceptance,
	proposeDecisions,
	fileIssues,
	awaitChildren,
}

var epicRules = []func(approved) step{
	awaitBlockers,
	readyChildren,
	awaitChildren,
}

// rules are those that do the work of a kind of card.
func (k Kind) rules() []func(approved) step {
	switch k {
	case Feature, Chore:
		return buildRules
	case Adopted:
		return adoptedRules
	case Task:
		return taskRules
	case Plan:
		return planRules
	case Epic:
		return epicRules
	}
	return nil
}

// proposed is the situation of an approved card whose build has an open pull request.
type proposed struct {
	approved
	build landing.Build
	pull  forge.Pull
}

// pullRules follow buildRules. Package landing has the rules of the pull request itself.
var pullRules = []func(proposed) step{
	adviseOnBuild,
	landPull,
	awaitMergeOfBlockers,
	screenMerge,
}

func (d *decider) followRules() {
	if follow(d, endingRules, d.current) {
		return
	}
	if d.card.Refinement != nil {
		follow(d, refineRules, d.current)
		return
	}
	if follow(d, startRules, d.current) || follow(d, d.card.Kind.rules(), d.approved) {
		return
	}
	follow(d, pullRules, d.proposed)
}

// follow applies each rule's step, and reports whether one has settled the card
// or lacks a fact. Each rule sees what the steps before it have done.
func follow[View any](d *decider, rules []func(View) step, view func() View) (ended bool) {
	for _, next := range rules {
		settled := d.apply(next(view()))
		if settled || d.lookup.isMissingFacts() {
			return true
		}
	}
	return false
}

func (d *decider) current() situation { return d.situation }

func (d *decider) approved() approved {
	return approved{situation: d.situation, approval: *d.card.Approval}
}

func (d *decider) proposed() proposed {
	return proposed{approved: d.approved(), build: *d.card.Build, pull: *d.Pull}
}
