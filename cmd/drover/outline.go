package main

import (
	"strings"

	"github.com/drover/drover/app/job"
)

// outline shows all that approving it would file.
func (s *screen) outline(outline job.Outline) {
	s.line("\nOutline:\n%s", outline.Summary)
	section(s, "Objections", outline.Objections, func(objection string) { s.row(objection) })
	for _, decision := range outline.Decisions {
		s.line("\nDecision: %s\n%s", decision.Title, decision.Context)
		s.row("Options:", strings.Join(decision.Options, "; "))
		s.row("Chosen:", decision.Chosen)
		s.row("Because:", decision.Because)
		for _, consequence := range decision.Consequences {
			s.row("Consequence:", consequence)
		}
	}
	for _, epic := range outline.Epics {
		s.line("\nEpic: %s\n%s", epic.Title, epic.Summary)
		for _, milestone := range epic.Milestones {
			s.line("\nMilestone: %s\n%s", milestone.Title, milestone.Summary)
			for _, feature := range milestone.Features {
				s.feature(feature)
			}
		}
	}
}

func (s *screen) feature(feature job.Feature) {
	s.line("\nFeature %s: %s\n%s", feature.ID, feature.Title, feature.Spec)
	for _, criterion := range feature.Criteria {
		s.row("Criterion:", criterion)
	}
	for _, file := range feature.Files {
		s.row("File:", file.Path)
	}
	for _, other := range feature.DependsOn {
		s.row("After:", other)
	}
}
