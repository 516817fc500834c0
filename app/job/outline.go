package job

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Limits on an Outline.
const (
	// MaxFeatures is the most features of an outline.
	//
	//drover:limit planning
	MaxFeatures   = 40
	MaxObjections = 10
	// maxDecisions is the most decision records of an outline.
	//
	//drover:limit planning
	maxDecisions = 10
	maxHeading   = 200
)

// Outline is how an idea is to be built.
type Outline struct {
	Summary    string     `json:"summary" doc:"The plan in short."`
	Decisions  []Decision `json:"decisions" doc:"Its decision records."`
	Epics      []Epic     `json:"epics" doc:"Its epics, with their milestones and features."`
	Objections []string   `json:"objections,omitempty" doc:"Those that the antagonist still had after the last round."`
}

// Decision is what one decision record says.
type Decision struct {
	Title        string   `json:"title" doc:"What is decided."`
	Context      string   `json:"context" doc:"Why it has to be decided."`
	Options      []string `json:"options" doc:"The options, with the chosen one among them."`
	Chosen       string   `json:"chosen" doc:"The option that was chosen."`
	Because      string   `json:"because" doc:"Why it was chosen."`
	Consequences []string `json:"consequences" doc:"What follows from the choice."`
}

// Heading names and explains an epic or a milestone.
type Heading struct {
	Title   string `json:"title" doc:"The title of its issue."`
	Summary string `json:"summary" doc:"What it is for."`
}

// Epic is what a person approves as one.
type Epic struct {
	Heading
	Milestones []Milestone `json:"milestones" doc:"Its milestones."`
}

// Milestone is a step of an epic that is worth having by itself.
type Milestone struct {
	Heading
	Features []Feature `json:"features" doc:"Its features."`
}

// Feature is one pull request's worth of work.
type Feature struct {
	ID    FeatureID `json:"id" doc:"Its name within the outline."`
	Title string    `json:"title" doc:"The title of its issue."`
	Draft
	DependsOn []FeatureID `json:"depends_on" doc:"The ids of features that come earlier in the outline, so there is no circle."`
}

// FeatureID names a feature within its outline.
type FeatureID string

var featureID = regexp.MustCompile(`^[A-Za-z0-9_.]+(-[A-Za-z0-9_.]+)*$`)

// Features lists them all, in order.
func (o Outline) Features() (features []*Feature) {
	for _, epic := range o.Epics {
		for _, milestone := range epic.Milestones {
			for i := range milestone.Features {
				features = append(features, &milestone.Features[i])
			}
		}
	}
	return features
}

// Problems lists all that keeps the outline from being filed.
func (o Outline) Problems(maxFiles int) []string {
	var found findings
	found.text("The summary", o.Summary)
	found.unless(len(o.Decisions) <= maxDecisions, "There are more than %d decisions.", maxDecisions)
	for i, decision := range o.Decisions {
		what := fmt.Sprint("Decision ", i+1)
		found.title(what, decision.Title)
		found.text(what+"'s context", decision.Context)
		found.text(what+"'s because", decision.Because)
		found.unless(len(decision.Options) > 1 && slices.Contains(decision.Options, decision.Chosen),
			"%s needs two options or more, of which chosen repeats one word for word.", what)
	}
	found.unless(len(o.Epics) > 0, "There is no epic.")
	for e, epic := range o.Epics {
		found.heading(fmt.Sprint("Epic ", e+1), epic.Heading, len(epic.Milestones))
		for m, milestone := range epic.Milestones {
			found.heading(fmt.Sprintf("Milestone %d of epic %d", m+1, e+1), milestone.Heading, len(milestone.Features))
		}
	}
	features := o.Features()
	if len(features) > MaxFeatures {
		return append(found, fmt.Sprintf("There are more than %d features.", MaxFeatures))
	}
	earlier := map[FeatureID]bool{}
	for _, feature := range features {
		what := fmt.Sprintf("Feature %.40q", feature.ID)
		found.unless(len(feature.ID) <= 40 && featureID.MatchString(string(feature.ID)) && !earlier[feature.ID], "%s needs an id of its own, such as f1.", what)
		found.title(what, feature.Title)
		for _, problem := range feature.Problems(maxFiles) {
			found = append(found, what+": "+problem)
		}
		for _, other := range feature.DependsOn {
			found.unless(earlier[other], "%s depends on %.40q, which is no earlier feature.", what, other)
		}
		earlier[feature.ID] = true
	}
	return found
}

type findings []string

func (f *findings) unless(holds bool, format string, args ...any) {
	if !holds {
		*f = append(*f, fmt.Sprintf(format, args...))
	}
}

func (f *findings) title(what, title string) {
	f.unless(strings.TrimSpace(title) != "" && utf8.RuneCountInString(title) <= maxHeading, "%s needs a title of at most %d characters.", what, maxHeading)
}

func (f *findings) text(what, text string) {
	f.unless(strings.TrimSpace(text) != "" && len(text) <= maxDraft, "%s must be a text of at most %d bytes.", what, maxDraft)
}

func (f *findings) heading(what string, heading Heading, parts int) {
	f.title(what, heading.Title)
	f.text(what+"'s summary", heading.Summary)
	f.unless(parts > 0, "%s is empty.", what)
}
