package board

import (
	"fmt"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// BaseState is all that Drover has seen of a repository's base.
type BaseState struct {
	// Trial is the latest preflight that a runner has reported, or nil.
	Trial *BaseTrial
	// Red are the bases on which CI is known to fail.
	Red []rule.RedBase
}

// BaseTrial is how setup and gate fared on one commit of the policy's base. It is stored as JSON.
type BaseTrial struct {
	Branch   string          `json:"branch"`
	Runner   string          `json:"runner"`
	Commands job.Fingerprint `json:"commands"`
	Gate     job.Gate        `json:"gate"`
	// At is when its job was claimed.
	At time.Time `json:"-"`
}

// Under drops a trial that says nothing of this policy, because it had another base or other commands.
func (b BaseState) Under(rules policy.Policy) BaseState {
	if trial := b.Trial; trial != nil && (trial.Commands != rules.Commands().Fingerprint() || rules.Base != "" && rules.Base != trial.Branch) {
		b.Trial = nil
	}
	return b
}

// Failures say in a sentence each why the base counts as red.
func (b BaseState) Failures() []string {
	failures := b.CIFailures()
	if b.Trial != nil && b.Trial.Gate.Verdict == job.Failed {
		failures = append(failures, b.Trial.String())
	}
	return failures
}

// CIFailures are those that GitHub's checks have shown.
func (b BaseState) CIFailures() (failures []string) {
	for _, red := range b.Red {
		failures = append(failures, fmt.Sprintf("CI fails on `%s` at %s: %s.", red.Branch, red.Commit.Short(), prose.Quoted(red.Checks)))
	}
	return failures
}

// String names the commit, because the base may have moved since.
func (t BaseTrial) String() string {
	where := fmt.Sprintf("on `%s` at %s, on runner `%s`", t.Branch, t.Gate.Base.Short(), t.Runner)
	command := markdown.Command(markdown.Cut(t.Gate.Command, maxShownReason))
	switch t.Gate.Verdict {
	case job.Passed:
		return fmt.Sprintf("%s passed %s.", command, where)
	case job.Failed:
		return fmt.Sprintf("%s failed %s.", command, where)
	case job.GateOff, job.GateNotFound:
		return fmt.Sprintf("There was no gate to run %s.", where)
	default:
		return fmt.Sprintf("The preflight gave no verdict %s.", where)
	}
}
