package board

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/spec"
)

// opening is the intent to open one issue of a plan, and then that issue.
type opening struct {
	SentAt time.Time `json:"sent_at,omitzero"`
	forge.OpenedIssue
}

// part is an issue that a plan is to open.
type part struct {
	id, parent  forge.PartID
	title, body string
	dependsOn   []forge.PartID
	holdsOthers bool
}

func partsOf(outline job.Outline) (parts []part) {
	group := func(id, parent forge.PartID, what string, heading job.Heading) {
		parts = append(parts, part{id: id, parent: parent, title: what + heading.Title, body: markdown.IssueBody(heading.Summary), holdsOthers: true})
	}
	for e, epic := range outline.Epics {
		epicID := forge.PartID(fmt.Sprint("epic", e+1))
		group(epicID, "", "Epic: ", epic.Heading)
		for m, milestone := range epic.Milestones {
			milestoneID := forge.PartID(fmt.Sprint(epicID, "-milestone", m+1))
			group(milestoneID, epicID, "Milestone: ", milestone.Heading)
			for _, feature := range milestone.Features {
				next := part{id: "feature-" + forge.PartID(feature.ID), parent: milestoneID, title: feature.Title, body: feature.Text()}
				for _, other := range feature.DependsOn {
					next.dependsOn = append(next.dependsOn, "feature-"+forge.PartID(other))
				}
				parts = append(parts, next)
			}
		}
	}
	return parts
}

const plannedMark = "<!-- drover:part-of-"

// partOf starts the body of each planned sub-issue of an issue.
func partOf(parent int) string { return fmt.Sprint(plannedMark, parent, " ") }

// IsPlannedUnder reports whether a body is marked as that of a planned sub-issue of parent.
func IsPlannedUnder(body string, parent int) bool { return strings.HasPrefix(body, partOf(parent)) }

// fileIssues opens the outline's issues, each once its parent and its blockers
// have their numbers.
func fileIssues(s approved) step {
	parts := partsOf(s.card.Planning.Outline)
	filed := func(id forge.PartID) forge.OpenedIssue {
		if id == "" {
			return forge.OpenedIssue{Number: s.card.Number, ID: s.Issue.ID}
		}
		return s.card.Planning.Openings[id].OpenedIssue
	}
	unfiled := func(id forge.PartID) bool { return filed(id).Number == 0 }
	var filing rule.Step
	for _, part := range parts {
		if !unfiled(part.id) || unfiled(part.parent) || slices.ContainsFunc(part.dependsOn, unfiled) {
			continue
		}
		intent, sending := s.file(part.issue(filed, s.policy.Labels, s.card))
		s.card.setOpening(part.id, intent)
		filing = sending.After(filing)
	}
	if slices.ContainsFunc(parts, func(p part) bool { return unfiled(p.id) }) {
		waiting := rule.Wait("Waiting for GitHub to open the plan's %d issues.", len(parts))
		return step{Step: waiting.After(filing), Lane: InProgress}.remembering(s.card)
	}
	var next step
	if !s.card.Announced {
		// No webhook that Drover heeds tells of its own issues. Children go first, so
		// that their parents find them.
		for _, part := range slices.Backward(parts) {
			next.Nudges = append(next.Nudges, Nudge{Card: Key{Repo: s.card.Repo, Number: filed(part.id).Number}})
		}
	}
	s.card.Announced = true
	return next.remembering(s.card)
}

// issue is the write that opens the part. Its parent and its blockers are filed already.
func (p part) issue(filed func(forge.PartID) forge.OpenedIssue, names policy.Labels, plan Card) forge.OpenIssue {
	parent := filed(p.parent)
	var body strings.Builder
	body.WriteString(partOf(parent.Number) + string(p.id) + " -->\n")
	body.WriteString(plan.origin().Line() + "\n")
	for _, other := range p.dependsOn {
		fmt.Fprintf(&body, "Depends on #%d\n\n", filed(other).Number)
	}
	labels := append(forge.Labels{names.Backlog}, plan.labels()...)
	if p.holdsOthers {
		labels = append(labels, names.Epic)
	}
	return forge.OpenIssue{Part: p.id, Title: spec.VisibleLine(p.title), Body: body.String() + p.body, Labels: labels, Parent: parent.ID}
}

// file opens an issue as a Filing's pass does. The card keeps the intent itself, so that
// the issues are opened in the outline's order, and no more once the plan is stopped.
func (s situation) file(write forge.OpenIssue) (opening, rule.Step) {
	var opened forge.OpenedIssue
	var found bool
	sentAt, sending := s.sendOnce(s.card.Planning.Openings[write.Part].SentAt, write, func() (bool, error) {
		opened, found = write.FindIn(s.lookup.OwnIssues())
		return found, nil
	})
	if found {
		return opening{OpenedIssue: opened}, sending
	}
	return opening{SentAt: sentAt}, sending
}

func (c *Card) setOpening(id forge.PartID, intent opening) {
	planning := *c.Planning
	planning.Openings = map[forge.PartID]opening{}
	maps.Copy(planning.Openings, c.Planning.Openings)
	planning.Openings[id] = intent
	c.Planning = &planning
}
