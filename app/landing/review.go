package landing

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// reviewCheck is the name of the review gate's check run.
const reviewCheck = "Drover review"

// reviewHead is the review gate. Only a verdict on this very head lets the
// pull request on, so a review that failed to run is never a clean one.
func reviewHead(s State, in view) (State, rule.Step) {
	verdict := s.Evidence.Review
	switch queued := in.Pull.Queue.Commit; {
	case !in.Policy.Review.Gate:
		return s, pass
	case verdict == nil && in.isStacked() && s.Build.wasReviewed(in.Pull.Head):
		return s, pass // It is reviewed again once it is on its base.
	case verdict == nil:
		return s, rule.Run(job.Order{Kind: job.Review, Author: s.Coder, Feedback: job.Feedback{Findings: s.Build.Findings}})
	case len(verdict.serious()) > 0 && s.Evidence.Fixed:
		return s, rule.Blocked(rule.Block{Class: rule.BlockCI, Reason: "The review's findings stand on a commit that has had its round."}, pushOrRetry)
	case len(verdict.serious()) > 0:
		return s, rule.Run(job.Order{Kind: job.Fix, Feedback: job.Feedback{Findings: verdict.serious()}})
	case queued != "" && queued != s.Evidence.Reported:
		// A merge queue wants every required check on its own commit too.
		s.Evidence.Reported = queued
		return s, rule.Step{Once: []forge.Write{verdict.check(queued)}}
	}
	return s, pass
}

// TakeReview records what the review gate found, and returns the check run that
// must be posted once.
func (s *State) TakeReview(order job.Order, result job.Result) forge.PostCheck {
	verdict := ReviewVerdict{Summary: result.Summary, Findings: result.Findings}
	s.changeBuild(func(build *Build) {
		build.Findings = verdict.serious()
		if len(build.Findings) == 0 {
			build.Reviewed = order.Head
		}
	})
	if order.Head == s.Evidence.Head {
		s.Evidence.Review = &verdict
	}
	return verdict.check(order.Head)
}

// ReviewVerdict is what the review gate found.
type ReviewVerdict struct {
	Summary  string        `json:"summary,omitempty"`
	Findings []job.Finding `json:"findings,omitempty"`
}

func (v ReviewVerdict) serious() (findings []job.Finding) {
	for _, finding := range v.Findings {
		if finding.Serious() {
			findings = append(findings, finding)
		}
	}
	return findings
}

func (v ReviewVerdict) title() string {
	if serious := len(v.serious()); serious > 0 {
		return prose.Counted(serious, "serious finding")
	}
	return "No serious findings"
}

func (v ReviewVerdict) check(commit job.SHA) forge.PostCheck {
	var rows []string
	for _, finding := range v.Findings {
		row := fmt.Sprintf("%s: %s", finding.Severity, finding.Message)
		if finding.Path != "" {
			row += fmt.Sprintf(" (`%s:%d`)", finding.Path, max(finding.Line, 1))
		}
		rows = append(rows, row)
	}
	var summary prose.Page
	summary.Paragraph("%s", markdown.Paragraphs(cmp.Or(v.Summary, v.title())))
	summary.List(rows)
	return forge.PostCheck{
		Name: reviewCheck, Commit: commit, Passed: len(v.serious()) == 0, Title: v.title(), Summary: summary.String(),
		Annotations: slices.DeleteFunc(slices.Clone(v.Findings), func(finding job.Finding) bool { return finding.Path == "" }),
	}
}
