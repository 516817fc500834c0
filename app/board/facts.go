package board

import (
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/train"
)

// Facts is all that one pass has read about a card.
type Facts struct {
	Repo Repo
	// ReadAt is when the reading began: GitHub's answers may be that old.
	ReadAt time.Time
	// Skew is how far GitHub's clock is ahead of the service's.
	Skew time.Duration
	// Issue is nil when the repository is not Active or the issue is gone.
	Issue *forge.Issue
	// Pull is the pull request from the card's branch: a merged one if there is
	// one, else the open one, else the newest.
	Pull *forge.Pull
	// Base is the branch that work is merged into, and Branch the card's own.
	Base, Branch forge.Ref
	// ChosenBase is the choice by which Base was read. It is empty for the policy's base.
	ChosenBase string
	// HasStacked is true when a pull request is open into Branch.
	HasStacked bool
	// Protection is the base's classic branch protection. Its rulesets are looked up.
	Protection forge.BranchRules
	// Template is the pull request template that GitHub offers, which may be the
	// account's default. It is read only while the card has no pull request.
	Template string
	// Console is where browsers reach the service, if that is known.
	Console string
	// PolicyProblems are set when the policy in hand is the last valid one.
	PolicyProblems []string

	// Job is the card's open job.
	Job *Job
	// Requests have not been dealt with yet, and come oldest first.
	Requests []Request
	// Lines has the other cards that are on their way into each base.
	Lines map[string]train.Line
	// RedBases are the branches into which nothing is to be merged.
	RedBases map[string]RedBase

	Answers
}
