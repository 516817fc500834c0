package board

import (
	"strconv"

	"github.com/drover/drover/app/policy"
)

// The labels that Drover sets. They only display state.
const (
	labelInProgress = "drover:in-progress"
	labelInReview   = "drover:in-review"
	labelBlocked    = "drover:blocked"
)

// LabelDefinition is a label as a repository offers it.
type LabelDefinition struct{ Name, Color, Description string }

// LabelDefinitions lists the labels that people and Drover use, most needed first.
// The one that starts work is first.
func LabelDefinitions(p policy.Policy) []LabelDefinition {
	labels := []LabelDefinition{
		{p.Labels.Ready, "0e8a16", "Drover may build this issue"},
		{p.Labels.Backlog, "c5def5", "On Drover's board, and not to be built yet"},
		{p.Labels.MergeHold, "b60205", "Drover does not merge this pull request"},
		{labelInProgress, "fbca04", "Set by Drover: a coder is working on it"},
		{labelInReview, "5319e7", "Set by Drover: its pull request is open"},
		{labelBlocked, "d73a4a", "Set by Drover: its status comment says why"},
	}
	for priority := 0; priority <= lowestPriority; priority++ {
		labels = append(labels, LabelDefinition{p.Labels.PriorityPrefix + strconv.Itoa(priority), "d4c5f9", "Drover builds lower numbers first; 2 is the default"})
	}
	for _, size := range sizes {
		labels = append(labels, LabelDefinition{p.Labels.SizePrefix + string(size), "bfd4f2", "Picks the coder's tier, and how many files the issue may list"})
	}
	return append(labels,
		LabelDefinition{p.Labels.Foundation, "006b75", "Issues that depend on this one always wait for its merge"},
		LabelDefinition{p.Labels.Task, "1d76db", "Drover answers with a deliverable, not a pull request"},
		LabelDefinition{p.Labels.Plan, "0052cc", "Drover breaks this idea down into epics and features"},
		LabelDefinition{p.Labels.Epic, "3e4b9e", "Approving it readies its sub-issues, and it closes with the last"},
	)
}
